"""The federated loop of `common` with a PyTorch model."""

import common
import numpy as np
import torch
from torch import nn


class TorchFederation(common.Federation):
    def features(self, x):
        return nn.functional.avg_pool2d(torch.tensor(np.asarray(x), dtype=torch.float32), 4)

    def build(self):
        return nn.Sequential(nn.Flatten(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, self.classes))

    def initial_weights(self):
        torch.manual_seed(int(self.spec["seed"]))
        self.model = self.build()
        for module in self.model.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)
        return self.flatten(self.state())

    def state(self):
        return {k: v for k, v in self.model.state_dict().items() if v.is_floating_point()}

    def flatten(self, state):
        return torch.cat([v.reshape(-1) for v in state.values()]).double().numpy()

    def named(self, w):
        layers, start = {}, 0
        for name, value in self.state().items():
            layers[name] = torch.tensor(w[start : start + value.numel()], dtype=value.dtype).view(value.shape)
            start += value.numel()
        return layers

    def load(self, w):
        self.model.load_state_dict(self.named(w), strict=False)

    def optimizer(self):
        return torch.optim.SGD(self.model.parameters(), lr=self.rate())

    def loss(self, x, y):
        return nn.functional.cross_entropy(self.model(x), y)

    def step(self, optimizer, x, y):
        optimizer.zero_grad()
        self.loss(x, y).backward()
        optimizer.step()

    def train(self, client):
        self.load(self.weights)
        self.model.train()
        optimizer, y = self.optimizer(), torch.as_tensor(self.labels(client))
        for batch in self.batches(client):
            self.step(optimizer, client.x[batch], y[batch])
        return self.flatten(self.state())

    def logits(self, w, x):
        self.load(w)
        self.model.eval()
        with torch.no_grad():
            return self.model(x).double().numpy()
