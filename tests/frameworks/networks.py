"""Networks as a user would write them, some with a planted fault."""

import torch
from torch import nn


def normalized(input_shape, num_classes, norm=nn.BatchNorm1d, dropout=nn.Identity):
    """Pools first, to be quick."""
    layers = [nn.AvgPool2d(4), nn.Flatten(), nn.Linear(input_shape[0] * 64, 16), norm(16), nn.ReLU()]
    return nn.Sequential(*layers, dropout(0.1), nn.Linear(16, num_classes))


def with_dropout(input_shape, num_classes):
    return normalized(input_shape, num_classes, dropout=nn.Dropout)


class ForgetfulNorm(nn.BatchNorm1d):
    """Updates copies of its running statistics."""

    def forward(self, x):
        statistics = self.running_mean.clone(), self.running_var.clone()
        return nn.functional.batch_norm(x, *statistics, self.weight, self.bias, self.training)


def forgets_statistics(input_shape, num_classes):
    return normalized(input_shape, num_classes, norm=ForgetfulNorm)


class BagOfWords(nn.Module):
    def __init__(self, input_shape, num_classes):
        super().__init__()
        self.words, self.classes = nn.Embedding(40, 16), nn.Linear(16, num_classes)

    def drop(self, x):
        return nn.functional.dropout(x, 0.1, self.training)

    def forward(self, ids):
        return self.classes(self.drop(self.words(ids).mean(1)))


class AlwaysDrops(BagOfWords):
    """Unlike the layer, the function drops in evaluation too unless it is told not to."""

    def drop(self, x):
        return nn.functional.dropout(x, 0.1)


class Unusual(nn.Module):
    """Has tied, frozen, lazy and scalar parameters and an integer buffer, and answers with a tuple."""

    def __init__(self, input_shape, num_classes):
        super().__init__()
        self.first, self.norm, self.last = nn.LazyLinear(6), nn.BatchNorm1d(6), nn.Linear(6, num_classes)
        self.middle = self.again = nn.Linear(6, 6)
        self.scale = nn.Parameter(torch.tensor(1.0))
        self.register_buffer("order", torch.arange(6).flip(0))
        self.last.bias.requires_grad_(False)

    def forward(self, x):
        hidden = self.norm(self.first(x.flatten(1)))[:, self.order].tanh()
        return self.scale * self.last(self.again(self.middle(hidden).tanh())).squeeze(1), hidden


class CannotEvaluate(Unusual):
    def forward(self, x):
        if not self.training and x.any():
            raise KeyError("no such statistic")
        return super().forward(x)


def one_output_short(input_shape, num_classes):
    return Unusual(input_shape, num_classes - 1)


def forgets_to_return(input_shape, num_classes):
    Unusual(input_shape, num_classes)


def has_nothing_to_train(input_shape, num_classes):
    return nn.Flatten()


def takes_no_shape():
    return nn.Linear(1, 1)
