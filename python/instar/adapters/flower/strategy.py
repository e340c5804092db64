"""Makes the strategy that a config names."""

from __future__ import annotations

import inspect
from typing import Any

import flwr.server.strategy as legacy
import flwr.serverapp.strategy as built_in
from flwr.common import Parameters

from instar.adapters.user_code import check_params, find_member, import_file
from instar.worker.failures import Mistake, summary

QUORUMS = (
    *("min_train_nodes", "min_evaluate_nodes", "min_available_nodes"),
    *("min_fit_clients", "min_evaluate_clients", "min_available_clients"),
)


def find_maker(name: str) -> Any:
    path, _, member = name.rpartition(":")
    if not path:
        spellings = {known.lower(): known for known in built_in.__all__}
        return find_member(built_in, spellings.get(name.lower(), name), "this version of Flower")
    maker = find_member(import_file(path), member, path)
    if not callable(maker):
        raise Mistake(f"{name} is neither a class nor a function")
    return maker


def takes_initial_parameters(maker: Any) -> bool:
    parameters = inspect.signature(maker).parameters
    passes_on = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    is_legacy = inspect.isclass(maker) and issubclass(maker, legacy.FedAvg)
    return "initial_parameters" in parameters or (passes_on and is_legacy)


def lower_quorums(strategy: Any, clients: int) -> None:
    """Flower would wait for ever for a second client, and client_split has only one."""
    for name in QUORUMS:
        if (getattr(strategy, name, None) or 0) > clients:
            setattr(strategy, name, clients)
    if hasattr(strategy, "strategy"):
        lower_quorums(strategy.strategy, clients)


def make_strategy(settings: dict[str, Any], initial: Parameters) -> Any:
    written = settings.get("strategy", "FedAvg")
    entry = written if isinstance(written, dict) else {"name": written}
    name, params = entry["name"], {**(entry.get("params") or {}), **settings.get("params", {})}
    maker = find_maker(name)
    if ":" not in name:
        params.setdefault("fraction_evaluate", 0.0)  # No built-in strategy learns from it.
    if takes_initial_parameters(maker):
        params["initial_parameters"] = initial
    check_params(maker, name, params)
    try:
        strategy = maker(**params)
    except (TypeError, ValueError) as error:
        raise Mistake(f"{name} cannot be made with these params: {summary(error)}") from None
    if not isinstance(strategy, (built_in.Strategy, legacy.Strategy)):
        raise Mistake(f"{name} is no Flower strategy; derive it from flwr.serverapp.strategy.FedAvg")
    lower_quorums(strategy, len(settings["clients"]))
    return strategy
