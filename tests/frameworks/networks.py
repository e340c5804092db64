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
