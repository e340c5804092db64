"""Reads the rows that XGBoost and LightGBM are given, through their estimators or their `train`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from instar.adapters.tabular.loading import comes_from

TRAINERS = ("lightgbm.engine", "xgboost.training")


@dataclass
class Stopping:
    """The sets on which a booster validates itself as it trains, and those of them that can stop it."""

    sets: list[Any]
    deciding: slice


def deciding_sets(is_xgboost: bool, rounds: Any, callbacks: Any) -> slice:
    """XGBoost stops on its last set, and LightGBM on any that is not its training set."""
    if is_xgboost:
        return slice(-1, None) if rounds else slice(0)
    return (
        slice(None)
        if rounds or any(hasattr(each, "stopping_rounds") for each in callbacks or ())
        else slice(0)
    )


def stopping_in_fit(model: Any, arguments: dict[str, Any]) -> Stopping:
    pairs, rows = arguments.get("eval_set"), arguments.get("eval_X")
    pairs = pairs if isinstance(pairs, list) else [pairs]
    sets = [pair[0] for pair in pairs if isinstance(pair, tuple) and pair]
    if rows is not None:
        sets = list(rows) if isinstance(rows, tuple) else [rows]
    is_xgboost = comes_from("xgboost", model)
    if not is_xgboost and not comes_from("lightgbm", model):
        return Stopping(sets, slice(0))
    rounds = getattr(model, "early_stopping_rounds", None)
    return Stopping(sets, deciding_sets(is_xgboost, rounds, arguments.get("callbacks")))


def read_train_call(arguments: dict[str, Any]) -> tuple[Any, Any, Any, Stopping]:
    """The rows, targets and weights. LightGBM frees them as it starts, so this must come before."""
    if "dtrain" in arguments:
        data, sets = arguments["dtrain"], [each for each, _ in arguments["evals"] or ()]
        deciding = deciding_sets(True, arguments["early_stopping_rounds"], None)
        return data, data.get_label(), data.get_weight(), Stopping(sets, deciding)
    data, sets = arguments["train_set"], arguments["valid_sets"] or []
    rows = [each.data for each in (sets if isinstance(sets, (list, tuple)) else [sets])]
    deciding = deciding_sets(False, arguments["params"].get("early_stopping_rounds"), arguments["callbacks"])
    return data.data, data.label, data.weight, Stopping(rows, deciding)
