"""PyTorch federated programs with one bug each, and their fixed twins."""

import common_torch
import torch
from torch import nn


class MomentumCrossesClients(common_torch.TorchFederation):
    def setup(self):
        self.sgd = super().optimizer()

    def optimizer(self):
        return self.sgd


def momentum_crosses_clients(spec):
    return MomentumCrossesClients(spec).run()


def momentum_crosses_clients_fixed(spec):
    return common_torch.TorchFederation(spec).run()


class BatchNormLeftBehind(common_torch.BatchNormNet):
    def server_step(self, aggregate):
        w = self.w.copy()
        old, new = self.named(w), self.named(aggregate)
        for name, _ in self.model.named_parameters():
            old[name][...] = new[name]
        return w


def batch_norm_left_behind(spec):
    return BatchNormLeftBehind(spec).run()


def batch_norm_left_behind_fixed(spec):
    return common_torch.BatchNormNet(spec).run()


class DropoutNet(common_torch.TorchFederation):
    def build(self):
        dropout = nn.Dropout(self.params.get("dropout", 0.2))
        return nn.Sequential(nn.Linear(64, 48), nn.ReLU(), dropout, nn.Linear(48, self.classes))


class DropoutOnInTest(DropoutNet):
    def begin_evaluation(self):
        pass


def dropout_on_in_test(spec):
    return DropoutOnInTest(spec).run()


def dropout_on_in_test_fixed(spec):
    return DropoutNet(spec).run()


class SoftmaxTwice(common_torch.TorchFederation):
    def loss(self, x, y):
        return nn.functional.cross_entropy(torch.softmax(self.model(x), dim=1), y)


def softmax_twice(spec):
    return SoftmaxTwice(spec).run()


def softmax_twice_fixed(spec):
    return common_torch.TorchFederation(spec).run()


class BroadcastOncePerRound(common_torch.TorchFederation):
    def collect(self, clients):
        self.load(self.w)
        return super().collect(clients)

    def begin_training(self):
        self.model.train()


def broadcast_once_per_round(spec):
    return BroadcastOncePerRound(spec).run()


def broadcast_once_per_round_fixed(spec):
    return common_torch.TorchFederation(spec).run()
