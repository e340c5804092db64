"""Instar's own models in PyTorch."""

from __future__ import annotations

import math

from torch import nn


def build(name: str, shape: tuple[int, ...] = (1, 32, 32), classes: int = 10) -> nn.Sequential:
    features = math.prod(shape)
    if name == "MLP":
        return nn.Sequential(nn.Flatten(), nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, classes))
    if name == "Linear":
        return nn.Sequential(nn.Flatten(), nn.Linear(features, classes))
    if name == "LeNet":
        return nn.Sequential(
            *(nn.Conv2d(shape[0], 6, 5), nn.ReLU(), nn.AvgPool2d(2)),
            *(nn.Conv2d(6, 16, 5), nn.ReLU(), nn.AvgPool2d(2), nn.Flatten()),
            *(nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, classes)),
        )
    layers = []
    for inputs, stride in [(shape[0], 2), (12, 2), (12, 1), (12, 1)]:
        layers += [nn.Conv2d(inputs, 12, 5, stride, padding=2), nn.Sigmoid()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(768, classes))
