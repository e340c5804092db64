"""Answers the requests that src/aggregation/subject.h describes."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import inspect
import os
import random
import sys
import warnings
from typing import Any

import numpy as np

from instar.adapters.aggregator.forms import Form, possible_forms
from instar.adapters.aggregator.layers import flatten
from instar.adapters.user_code import check_params, find_member, import_file, read_settings
from instar.worker.channel import Channel
from instar.worker.failures import Failure, Mistake
from instar.worker.protocol import Message


def load(name: str, params: dict[str, Any]) -> Any:
    place, _, member = name.rpartition(":")
    sys.path.insert(0, os.getcwd())
    module = import_file(place) if place.endswith(".py") else importlib.import_module(place)
    found = find_member(module, member, place)
    if isinstance(found, type):
        check_params(found, member, params)
        found = found(**params)
    elif params:
        try:
            inspect.signature(found).bind_partial(**params)
        except TypeError as error:
            raise Mistake(f"{member}: {error}; check `params`") from None
        found = functools.partial(found, **params)
    if not (callable(found) or hasattr(found, "aggregate_fit") or hasattr(found, "aggregate_train")):
        raise Mistake(f"the aggregator must be a function or a Flower strategy, not a {type(found).__name__}")
    return found


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)


def next_draws() -> list[float]:
    """They tell whether anything was drawn since the generators were seeded."""
    draws = [random.random(), np.random.random()]
    return [*draws, sys.modules["torch"].rand(1).item()] if "torch" in sys.modules else draws


class AggregatorAdapter:
    function: Any
    seed: int
    form: Form

    def aggregate(self, form: Form, request: Message) -> list[bytes]:
        sizes = np.frombuffer(request.blocks[0]).astype(np.int64)
        updates = np.frombuffer(request.blocks[1]).reshape(len(sizes), -1).copy()
        width = updates.shape[1]
        function = self.function
        # An object may remember earlier rounds, as momentum does, so each call gets it as it was.
        with contextlib.suppress(Exception):
            function = copy.deepcopy(function)
        if request.name == "second":
            form.call(function, -updates, sizes.copy())
        seed_generators(self.seed)
        undisturbed = next_draws()
        seed_generators(self.seed)
        result, arguments = form.call(function, updates, sizes)
        drew = next_draws()[: len(undisturbed)] != undisturbed
        if result is None:
            raise Failure("returned None in place of an aggregate")
        aggregate = flatten(result)
        if len(aggregate) != width:
            raise Failure(f"returned {len(aggregate)} number(s), but an update has {width}")
        # One NaN stands for arguments of which nothing is left.
        left = b"" if arguments is None else flatten(arguments).tobytes() or flatten(np.nan).tobytes()
        return [aggregate.tobytes(), left, b"yes" * drew]

    def find_form(self, request: Message) -> Form:
        """If the function takes none, what it raised on the likeliest is the reason."""
        errors = []
        for form in possible_forms(self.function):
            try:
                self.aggregate(form, request)
                return form
            except Exception as error:
                errors.append(error)
        raise errors[0]

    def handle(self, request: Message) -> list[bytes]:
        if request.name != "load":
            return self.aggregate(self.form, request)
        name, params, seed = request.arguments
        warnings.simplefilter("ignore", RuntimeWarning)  # Outliers overflow on purpose.
        self.function, self.seed = load(name, read_settings(params)), int(seed)
        self.form = self.find_form(request)
        return [self.form.words.encode(), b"yes" * self.form.has_sizes]

    def close(self) -> None:
        """Python exits in the usual way."""


def make_adapter(channel: Channel) -> AggregatorAdapter:
    return AggregatorAdapter()
