"""The torchvision networks that FLTest names, untrained, and fitted to small images as it fits them."""

from __future__ import annotations

from torch import nn
from torchvision.models import get_model

from instar.worker.failures import Mistake

BUILDERS = {"MobileNetV3": "mobilenet_v3_small", "EfficientNetB0": "efficientnet_b0"}


def build(name: str, input_shape: tuple[int, ...], outputs: int) -> nn.Module:
    if len(input_shape) != 3:
        raise Mistake(f"it takes images of (channels, height, width), and a row has the shape {input_shape}")
    network: nn.Module = get_model(BUILDERS.get(name, name), weights=None, num_classes=outputs)
    path, first = next(item for item in network.named_modules() if isinstance(item[1], nn.Conv2d))
    channels = input_shape[0]
    if name.startswith("ResNet"):  # Its usual start would shrink 32 pixels to 8.
        network.conv1 = nn.Conv2d(channels, first.out_channels, 3, padding=1, bias=False)
        network.maxpool = nn.Identity()
    elif channels != first.in_channels:
        parent, _, place = path.rpartition(".")
        geometry = first.kernel_size, first.stride, first.padding
        layer = nn.Conv2d(channels, first.out_channels, *geometry, bias=first.bias is not None)
        setattr(network.get_submodule(parent), place, layer)
    return network
