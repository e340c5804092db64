"""The user's attack or defense. Its first argument is what it changes; it asks for the rest by name."""

from __future__ import annotations

import inspect
from inspect import Parameter
from typing import Any

import numpy as np

from instar.adapters.seeding import seed_generators
from instar.adapters.user_code import check_params
from instar.worker.failures import Failure, Mistake

FOR_ALL = ("rng", "round", "weights", "layers", "state")


class Function:
    def __init__(self, function: Any, name: str, kind: str, params: dict[str, Any]) -> None:
        if isinstance(function, type) or not callable(function):
            raise Mistake(f"{name} must be a function; its argument `state` keeps values between rounds")
        self.function, self.params = function, params
        self.state: dict[Any, Any] = {}
        declared = list(inspect.signature(function).parameters.values())
        if not declared or declared[0].kind in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD):
            raise Mistake(f"{name} needs a first argument, for the update{'s' * (kind == 'defense')}")
        first, *others = declared
        self.takes_all = kind == "defense" and first.name != "update"
        own = (
            ("sizes", "ids") if self.takes_all else ("client", "honest") if kind == "attack" else ("client",)
        )
        offered = (*own, *FOR_ALL)
        arguments = [each for each in others if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        self.wanted = [each.name for each in arguments if each.name in offered]
        for key in params:
            if key in (first.name, *self.wanted):
                raise Mistake(f"{name}: Instar passes '{key}' itself, so give your parameter another name")
        required = {each.name: None for each in arguments if each.default is each.empty}
        check_params(function, name, {**required, **params}, n_positional=1)
        for key in required:
            if key not in (*params, *offered):
                raise Mistake(f"{name} needs '{key}' under `params`; Instar passes only {', '.join(offered)}")

    def call(
        self, updates: np.ndarray, shapes: list[tuple[int, ...]], seed: int, **offered: Any
    ) -> np.ndarray:
        """The result must have one of `shapes`."""
        offered.update(rng=np.random.default_rng(seed), state=self.state)
        seed_generators(seed)
        result = self.function(updates, **{key: offered[key] for key in self.wanted}, **self.params)
        wanted = " or ".join(map(str, shapes))
        try:
            array = np.asarray(result.detach().cpu() if hasattr(result, "detach") else result)
        except ValueError:  # Its parts differ in length.
            array = np.array(None)
        if array.dtype.kind not in "iuf":
            found = "None" if result is None else f"a {type(result).__name__} of other things"
            raise Failure(f"returned {found}, not real numbers of shape {wanted}")
        if array.shape not in shapes:
            raise Failure(f"returned an array of shape {array.shape}, not {wanted}")
        return array.astype(np.float64)
