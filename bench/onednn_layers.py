"""Runs each layer through oneDNN for bench/kernels.py, which reads the times in oneDNN's own log."""

import sys
from functools import partial
from pathlib import Path
from typing import Callable

import torch

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
from instar.adapters.pytorch import models as pytorch_models

BATCH, TRIALS = 32, 41
Passes = tuple[Callable[[], object], Callable[[], object]]


def convolution(layer: torch.nn.Conv2d, x: torch.Tensor, delta: torch.Tensor, is_first: bool) -> Passes:
    geometry = layer.stride, layer.padding, layer.dilation, False, layer.output_padding, 1
    wanted = [not is_first, True, True]
    backward = torch.ops.aten.convolution_backward
    return partial(layer, x), partial(backward, delta, x, layer.weight, layer.bias.shape, *geometry, wanted)


def dense(layer: torch.nn.Linear, x: torch.Tensor, delta: torch.Tensor, is_first: bool) -> Passes:
    x, delta, aten = x.to_mkldnn(), delta.to_mkldnn(), torch.ops.aten
    return (
        partial(aten.mkldnn_linear, x, layer.weight, layer.bias),
        partial(aten.mkldnn_linear_backward, x, delta, layer.weight, [not is_first, True, True]),
    )


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    for model in sys.argv[1:]:
        x, is_first = torch.randn(BATCH, 1, 32, 32), True
        for layer in pytorch_models.build(model):
            y = layer(x)
            passes_of = {torch.nn.Conv2d: convolution, torch.nn.Linear: dense}.get(type(layer))
            if passes_of:
                for call in passes_of(layer, x, torch.randn_like(y), is_first):
                    print("pass", flush=True)
                    for _ in range(TRIALS):
                        print("trial", flush=True)
                        with torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON):
                            call()
                is_first = False
            x = y


if __name__ == "__main__":
    main()
