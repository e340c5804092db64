"""A small network with batch normalization, for own_model.yaml."""

from __future__ import annotations

from torch import nn


def make(input_shape: tuple[int, ...], num_classes: int) -> nn.Module:
    channels, height, width = input_shape
    return nn.Sequential(
        nn.Conv2d(channels, 8, kernel_size=4, stride=4),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(8 * (height // 4) * (width // 4), num_classes),
    )
