"""Reads how a PyTorch loss was computed from autograd's graph of it."""

from __future__ import annotations

from typing import Any

# Steps of autograd that expect logits, and the step that would already have made probabilities of them.
SQUASHED_BY = {"LogSoftmax": "Softmax", "BinaryCrossEntropyWithLogits": "Sigmoid"}
RESHAPES = ("View", "UnsafeView", "ReshapeAlias", "Squeeze", "Unsqueeze", "Select", "ToCopy")
DIFFERENCE_LOSSES = ("MseLoss", "HuberLoss", "SmoothL1Loss")


def nodes_behind(loss: Any) -> set[Any]:
    nodes, pending = set(), [loss.grad_fn]
    while pending:
        if (node := pending.pop()) is not None and node not in nodes:
            nodes.add(node)
            pending += [each for each, _ in node.next_functions]
    return nodes


def kind_of(node: Any) -> str:
    return type(node).__name__.partition("Backward")[0]


def gets_probabilities(node: Any) -> bool:
    given = node.next_functions[0][0]
    while kind_of(given) in RESHAPES:
        given = given.next_functions[0][0]
    return kind_of(given) == SQUASHED_BY[kind_of(node)]


def inputs_of(node: Any) -> list[Any]:
    """Those that have gradients."""
    return [each for each, _ in node.next_functions if each is not None]


def shape_of(node: Any) -> tuple[int, ...]:
    return tuple(node._input_metadata[0].shape) if hasattr(node, "_input_metadata") else ()


def differences_in(nodes: set[Any]) -> list[Any]:
    """The steps that take a constant from an output, for a loss that is the mean size of what is left."""
    found = [node for node in nodes if kind_of(node) in DIFFERENCE_LOSSES]
    for total in (node for node in nodes if kind_of(node) in ("Mean", "Sum") and shape_of(node) == ()):
        size = inputs_of(total)[0]
        if kind_of(size) in ("Pow", "Abs") and kind_of(inputs_of(size)[0]) == "Sub":
            found.append(inputs_of(size)[0])
    return [node for node in found if len(inputs_of(node)) == 1]


def count_broadcast(difference: Any, nodes: set[Any]) -> int:
    """n if n outputs each meet n targets, and enter the loss in no other way; else 0."""
    path = [difference, *inputs_of(difference)]
    while kind_of(path[-1]) in (*RESHAPES, "Expand"):
        path += inputs_of(path[-1])
    shapes = [shape_of(node) for node in path]
    count = max(shapes[-1], default=0)
    is_spread = count > 2 and shapes[-1] in ((count,), (count, 1)) and (count, count) in shapes
    n_uses = sum(each in path[1:] for node in nodes for each in inputs_of(node))
    return count if is_spread and n_uses == len(path) - 1 else 0


def describe_loss(loss: Any) -> dict[str, list[int]]:
    nodes = nodes_behind(loss)
    return {
        "squashed": sorted(gets_probabilities(node) for node in nodes if kind_of(node) in SQUASHED_BY),
        "broadcast": sorted(count_broadcast(node, nodes) for node in differences_in(nodes)),
    }
