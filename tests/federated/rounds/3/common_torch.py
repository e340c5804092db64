"""The federated simulation with a PyTorch model."""

import common
import numpy as np
import torch
from torch import nn


class TorchFederation(common.Federation):
    def features(self, x):
        return torch.from_numpy(common.pool(x)).float()

    def build(self):
        return nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, self.classes))

    def initial_weights(self):
        torch.manual_seed(self.spec["seed"])
        self.model = self.build()
        self.shapes = {name: tuple(t.shape) for name, t in self.shared().items()}
        return self.dump()

    def shared(self):
        return {name: t for name, t in self.model.state_dict().items() if t.is_floating_point()}

    def dump(self):
        return np.concatenate([t.numpy().ravel() for t in self.shared().values()]).astype(np.float64)

    def load(self, w):
        self.model.load_state_dict({k: torch.tensor(v) for k, v in self.named(w).items()}, strict=False)

    def optimizer(self):
        momentum = self.params.get("momentum", 0.0)
        return torch.optim.SGD(self.model.parameters(), lr=self.learning_rate(), momentum=momentum)

    def loss(self, x, y):
        return nn.functional.cross_entropy(self.model(x), y)

    def step(self, optimizer, x, y):
        optimizer.zero_grad()
        self.loss(x, y).backward()
        optimizer.step()

    def begin_training(self):
        self.load(self.w)
        self.model.train()

    def train(self, client):
        torch.manual_seed(int(self.rng(common.EXTRA, client).integers(2**31)))
        self.begin_training()
        optimizer = self.optimizer()
        for x, y in self.batches(client):
            self.step(optimizer, x, torch.from_numpy(y))
        return self.dump()

    def begin_evaluation(self):
        self.model.eval()

    def logits(self, w, x):
        self.load(w)
        self.begin_evaluation()
        with torch.no_grad():
            return self.model(x).double().numpy()


class BatchNormNet(TorchFederation):
    def build(self):
        return nn.Sequential(
            nn.Unflatten(1, (1, 8, 8)),
            nn.Conv2d(1, 6, 3, bias=False),
            nn.BatchNorm2d(6),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(216, self.classes),
        )
