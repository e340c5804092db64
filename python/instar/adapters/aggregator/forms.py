"""The forms in which aggregation functions take a round."""

from __future__ import annotations

import inspect
import re
import sys
from typing import Any, Callable, NamedTuple

import numpy as np

from instar.adapters.aggregator import flower
from instar.adapters.aggregator.layers import as_layers, as_named_layers
from instar.worker.failures import Mistake

FLOWERS_NAMES = ("results", "records")  # Of a first parameter that holds the sizes too.


class Form(NamedTuple):
    words: str
    call: Callable[[Any, Any, Any], tuple[Any, Any]]  # Gives the result, and what is left of the arguments.
    has_sizes: bool = True


# How one update is given; None keeps them all in one matrix.
LAYOUTS: dict[str, Callable[[Any], Any] | None] = {
    "one {} with a row for each client": None,
    "a list with one {} for each client": lambda update: update,
    "a list of {}s for each client": as_layers,
    "a dict of {}s for each client": as_named_layers,
}


def plain_form(words: str, convert: Callable[[Any], Any], noun: str, has_sizes: bool) -> Form:
    layout = LAYOUTS[words]

    def call(function: Any, updates: Any, sizes: Any) -> tuple[Any, Any]:
        if layout:
            updates, sizes = [layout(convert(update)) for update in updates], sizes.tolist()
        else:
            updates, sizes = convert(updates), convert(sizes)
        return function(updates, sizes) if has_sizes else function(updates), (sizes, updates)

    return Form(
        words.format(noun) + (", and their sizes" if has_sizes else ", and no sizes"), call, has_sizes
    )


def call_with_pairs(function: Any, updates: Any, sizes: Any) -> tuple[Any, Any]:
    results = [(as_layers(update), int(size)) for update, size in zip(updates, sizes)]
    return function(results), ([size for _, size in results], [layers for layers, _ in results])


def positional_parameters(function: Any) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Compiled code may have no signature.
        return []
    return [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]


def takes_sizes(parameters: list[inspect.Parameter]) -> bool:
    """A second parameter with a default of its own, such as `f=1`, is a setting."""
    if len(parameters) < 2:
        return not parameters
    return parameters[1].default is inspect.Parameter.empty or parameters[1].default is None


def check_nothing_is_missing(parameters: list[inspect.Parameter]) -> None:
    is_flowers = parameters and parameters[0].name in FLOWERS_NAMES
    missing = [each.name for each in parameters[1 if is_flowers else 2 :] if each.default is each.empty]
    if missing and (len(parameters) > 2 or not re.search("size|weights|counts", missing[0])):
        raise Mistake(
            f"the function also needs {', '.join(missing)}; use functools.partial, or a config's params"
        )


def possible_forms(function: Any) -> list[Form]:
    """The likeliest comes first."""
    if hasattr(function, "aggregate_train"):
        return [Form("Flower's messages", flower.call_aggregate_train)]
    if hasattr(function, "aggregate_fit"):
        return [Form("Flower's FitRes", flower.call_aggregate_fit)]
    parameters = positional_parameters(function)
    check_nothing_is_missing(parameters)
    has_sizes = takes_sizes(parameters)
    kinds: dict[str, Callable[[Any], Any]] = {"array": np.asarray}
    if "torch" in sys.modules:
        kinds["tensor"] = sys.modules["torch"].as_tensor
    forms = [plain_form(words, kinds[noun], noun, has_sizes) for noun in kinds for words in LAYOUTS]
    if has_sizes:
        return forms
    flowers = [Form("a pair of layers and size for each client", call_with_pairs)]
    if "flwr" in sys.modules:
        flowers.append(Form("Flower's FitRes", flower.call_with_fit_results))
        flowers.append(Form("Flower's records", flower.call_with_records))
    return flowers + forms if parameters[0].name in FLOWERS_NAMES else forms + flowers
