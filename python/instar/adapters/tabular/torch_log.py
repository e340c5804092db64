"""Records how a model trains by PyTorch: its gradients, and its network's mode and layers."""

from __future__ import annotations

import re
import sys
from types import FrameType
from typing import Any

from instar.adapters.tabular.loss_graph import describe_loss, nodes_behind
from instar.adapters.tabular.optimizer_log import BACKWARD, OptimizerLog

TORCH_FUNCTIONS = ("backward", "step", "clip_grad_norm_", "clip_grad_value_")
STEP, STEP_IN_EVAL_MODE, VALIDATION = "s", "e", "v"


class GradientLog:
    """Counts the steps of the first loss's parameters, and those that began with old gradients."""

    def __init__(self) -> None:
        self.values: list[tuple[Any, Any]] = []
        self.found_old: list[bool] = []
        self.n_steps = self.n_uncleared = self.n_by_optimizer = 0
        self.has_stepped = False  # An optimizer has, since the last backward pass.

    def see_backward(self, loss: Any) -> None:
        if not self.values:
            leaves = (node.variable for node in nodes_behind(loss) if hasattr(node, "variable"))
            self.values = [(each, each.detach().clone()) for each in leaves]
        # A parameter that never moves may be a frozen one, whose gradient nobody needs to clear.
        moved = [each for each, value in self.values if not each.detach().equal(value)]
        if moved:
            self.n_steps += 1
            self.n_by_optimizer += self.has_stepped
            self.n_uncleared += bool(self.found_old) and all(self.found_old)
            self.values = [(each, each.detach().clone()) for each in moved]
            self.found_old = []
        self.has_stepped = False
        self.found_old.append(any(each.grad is not None and bool(each.grad.any()) for each, _ in self.values))


def differs_in_training(layer: Any) -> bool:
    is_dropout = type(layer).__module__ == "torch.nn.modules.dropout" and layer.p > 0
    return is_dropout or getattr(layer, "running_mean", None) is not None


class ModeLog:
    """Follows the first network that has dropout or batch normalization, with a letter for each call."""

    def __init__(self) -> None:
        self.network: Any = None
        self.calls: list[str] = []

    def see_forward(self, network: Any) -> None:
        if self.network is None and any(map(differs_in_training, network.modules())):
            self.network = network
        if network is self.network:
            self.calls.append(STEP if any(each.training for each in network.modules()) else VALIDATION)

    def see_backward(self) -> None:
        if self.calls[-1:] == [VALIDATION]:
            self.calls[-1] = STEP_IN_EVAL_MODE

    def counts(self) -> list[int]:
        """Its steps, and those that a validation left in eval mode.

        A last phase in that mode can be meant, so it must begin after the first of several equal epochs.
        """
        calls = "".join(self.calls).strip(VALIDATION)
        epochs, n_in_eval_mode = re.split(f"{VALIDATION}+", calls), calls.count(STEP_IN_EVAL_MODE)
        first, later = epochs[0], epochs[1:]
        is_left = set(first) == {STEP} and len(later) > 1 and set(later) == {STEP_IN_EVAL_MODE * len(first)}
        return [calls.count(STEP) + n_in_eval_mode, n_in_eval_mode if is_left else 0]


def listed_layers(network: Any) -> list[Any]:
    """Those in its plain lists and dicts that it has not registered too."""
    registered = list(network.modules())
    held = [each for layer in registered for name, each in vars(layer).items() if name != "_modules"]
    parts = [
        each.values() if isinstance(each, dict) else each
        for each in held
        if type(each) in (list, tuple, dict)
    ]
    layers = [each for part in parts for each in part if isinstance(each, sys.modules["torch"].nn.Module)]
    return [each for each in layers if each not in registered]


class HiddenLayerLog:
    """Follows the layers that the first network hides from its `parameters()`."""

    def __init__(self) -> None:
        self.layers: list[tuple[Any, list[Any]]] | None = None

    def see_forward(self, network: Any) -> None:
        if self.layers is None:
            self.layers = [
                (layer, [each.detach().clone() for each in layer.parameters()])
                for layer in listed_layers(network)
            ]

    def counts(self) -> list[int]:
        def is_left_behind(layer: Any, values: list[Any]) -> bool:
            now = list(layer.parameters())
            is_still = all(each.detach().equal(value) for each, value in zip(now, values))
            return layer.training and is_still and any(each.grad is not None for each in now)

        return [] if self.layers is None else [sum(is_left_behind(*each) for each in self.layers)]


class TorchLog:
    def __init__(self) -> None:
        self.gradients, self.modes, self.optimizer = GradientLog(), ModeLog(), OptimizerLog()
        self.hidden = HiddenLayerLog()
        self.first_loss: dict[str, list[int]] = {}

    def see(self, frame: FrameType) -> None:
        name, module, own = frame.f_code.co_name, frame.f_globals.get("__name__"), frame.f_locals
        if name == "backward" and module == "torch._tensor":
            self.see_backward(own["self"])
        elif name == "step" and hasattr(own.get("self"), "param_groups"):
            self.gradients.has_stepped = True
            self.optimizer.see_step(own["self"])
        elif name == "step" and module == "torch.optim.lr_scheduler":
            self.optimizer.see_scheduler(own["self"])
        elif module == "torch.nn.utils.clip_grad":
            self.optimizer.see_clipping(own.get("max_norm", own.get("clip_value")))

    def see_forward(self, network: Any, rows: Any) -> None:
        if "torch" in sys.modules and isinstance(network, sys.modules["torch"].nn.Module):
            self.modes.see_forward(network)
            self.hidden.see_forward(network)
            self.optimizer.see_forward(rows)

    def see_backward(self, loss: Any) -> None:
        self.optimizer.calls.append(BACKWARD)
        self.gradients.see_backward(loss)
        self.modes.see_backward()
        self.first_loss = self.first_loss or describe_loss(loss)

    def arrays(self) -> dict[str, Any]:
        steps = [self.gradients.n_steps, self.gradients.n_uncleared, self.gradients.n_by_optimizer]
        own = {"steps": steps, "modes": self.modes.counts(), "hidden": self.hidden.counts()}
        return {**own, **self.first_loss, **self.optimizer.arrays()}
