"""Unusual but correct federated programs in PyTorch."""

import common_torch
import torch
from torch import nn


class SharpnessAware(common_torch.TorchFederation):
    def step(self, optimizer, x, y):
        weights = list(self.model.parameters())
        grads = torch.autograd.grad(self.loss(x, y), weights)
        scale = self.params.get("rho", 0.05) / (torch.cat([g.ravel() for g in grads]).norm() + 1e-12)
        moved = {n: p + scale * g for (n, p), g in zip(self.model.named_parameters(), grads, strict=True)}
        optimizer.zero_grad()
        nn.functional.cross_entropy(torch.func.functional_call(self.model, moved, (x,)), y).backward()
        optimizer.step()


def sharpness_aware(spec):
    return SharpnessAware(spec).run()


class BatchNormMixup(common_torch.BatchNormNet):
    def loss(self, x, y):
        alpha = self.params.get("alpha", 0.2)
        share = torch.distributions.Beta(alpha, alpha).sample() if alpha > 0 else 1.0
        other = torch.randperm(len(y))
        logits = self.model(share * x + (1 - share) * x[other])
        entropy = nn.functional.cross_entropy
        return share * entropy(logits, y) + (1 - share) * entropy(logits, y[other])


def batch_norm_mixup(spec):
    return BatchNormMixup(spec).run()


class FrozenSimplexHead(common_torch.TorchFederation):
    def build(self):
        width = max(32, self.classes)
        head = nn.Linear(width, self.classes, bias=False).requires_grad_(False)
        basis = torch.linalg.qr(torch.randn(width, self.classes)).Q
        centring = torch.eye(self.classes) - 1 / self.classes
        head.weight.copy_(self.params.get("head_scale", 1.5) * centring @ basis.T)
        return nn.Sequential(nn.Linear(64, width), nn.Tanh(), head)


def frozen_simplex_head(spec):
    return FrozenSimplexHead(spec).run()
