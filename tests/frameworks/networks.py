"""Networks as a user would write them, some with a planted fault."""

import numpy as np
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
