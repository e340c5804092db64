"""Unusual but correct PyTorch programs."""

import common
import torch
from common_torch import TorchFederation
from torch import nn


class FrozenHead(TorchFederation):
    def build(self):
        return nn.Sequential(
            nn.Flatten(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, self.classes, bias=False)
        )

    def setup(self):
        head = self.model[-1].weight
        nn.init.orthogonal_(head, gain=self.params.get("head_gain", 2.0))
        head.requires_grad_(False)
        self.weights = self.flatten(self.state())


def frozen_head(spec):
    return FrozenHead(spec).run()


class SharpnessAware(TorchFederation):
    def build(self):
        return nn.Sequential(
            nn.Conv2d(1, 4, 3, padding=1),
            nn.GroupNorm(2, 4),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(256, self.classes),
        )

    def step(self, optimizer, x, y):
        parameters = list(self.model.parameters())
        gradients = torch.autograd.grad(self.loss(x, y), parameters)
        scale = self.params.get("rho", 0.05) / (torch.cat([g.reshape(-1) for g in gradients]).norm() + 1e-12)
        saved = [p.detach().clone() for p in parameters]
        with torch.no_grad():
            for p, g in zip(parameters, gradients, strict=True):
                p.add_(scale * g)
        optimizer.zero_grad()
        self.loss(x, y).backward()
        with torch.no_grad():
            for p, value in zip(parameters, saved, strict=True):
                p.copy_(value)
        optimizer.step()


def sharpness_aware(spec):
    return SharpnessAware(spec).run()


class MixupClients(TorchFederation):
    def train(self, client):
        self.mixer = self.rng(common.OTHER, self.round, client.index)
        return super().train(client)

    def loss(self, x, y):
        alpha = self.params.get("mixup_alpha", 0.2)
        share = float(self.mixer.beta(alpha, alpha)) if alpha > 0 else 1.0
        partner = torch.as_tensor(self.mixer.permutation(len(y)))
        target = nn.functional.one_hot(y, self.classes).float()
        return nn.functional.cross_entropy(
            self.model(share * x + (1 - share) * x[partner]),
            share * target + (1 - share) * target[partner],
            label_smoothing=self.params.get("label_smoothing", 0.05),
        )


def mixup_clients(spec):
    return MixupClients(spec).run()
