"""PyTorch programs with one bug each, and their twins without it."""

import torch
from common_torch import TorchFederation
from torch import nn


class ClientsTrainInSequence(TorchFederation):
    def run_round(self):
        self.load(self.weights)
        return super().run_round()

    def train(self, client):
        self.model.train()
        optimizer, y = self.optimizer(), torch.as_tensor(self.labels(client))
        for batch in self.batches(client):
            self.step(optimizer, client.x[batch], y[batch])
        return self.flatten(self.state())


def clients_train_in_sequence(spec):
    return ClientsTrainInSequence(spec).run()


def clients_train_in_sequence_fixed(spec):
    return TorchFederation(spec).run()


class SoftmaxBeforeLoss(TorchFederation):
    def loss(self, x, y):
        return nn.functional.cross_entropy(self.model(x).softmax(dim=1), y)


def softmax_before_loss(spec):
    return SoftmaxBeforeLoss(spec).run()


def softmax_before_loss_fixed(spec):
    return TorchFederation(spec).run()


class BatchNormNet(TorchFederation):
    def build(self):
        return nn.Sequential(
            nn.Conv2d(1, 8, 3, padding=1),
            nn.BatchNorm2d(8),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(512, self.classes),
        )


class BatchNormBuffersDropped(BatchNormNet):
    def server_step(self, average):
        state, merged = self.named(self.weights), self.named(average)
        for name, _ in self.model.named_parameters():
            state[name] = merged[name]
        return self.flatten(state)


def batch_norm_buffers_dropped(spec):
    return BatchNormBuffersDropped(spec).run()


def batch_norm_buffers_dropped_fixed(spec):
    return BatchNormNet(spec).run()


class DropoutNet(TorchFederation):
    def build(self):
        dropout = nn.Dropout(self.params.get("dropout", 0.2))
        return nn.Sequential(nn.Flatten(), nn.Linear(64, 64), nn.ReLU(), dropout, nn.Linear(64, self.classes))


class DropoutLeftOn(DropoutNet):
    def logits(self, w, x):
        self.load(w)
        with torch.no_grad():
            return self.model(x).double().numpy()


def dropout_left_on(spec):
    return DropoutLeftOn(spec).run()


def dropout_left_on_fixed(spec):
    return DropoutNet(spec).run()


class LocalMomentum(TorchFederation):
    def optimizer(self):
        return torch.optim.SGD(
            self.model.parameters(), lr=self.rate(), momentum=self.params.get("momentum", 0.9)
        )


class SharedMomentum(LocalMomentum):
    def setup(self):
        self.sgd = super().optimizer()

    def optimizer(self):
        return self.sgd


def shared_momentum(spec):
    return SharedMomentum(spec).run()


def shared_momentum_fixed(spec):
    return LocalMomentum(spec).run()
