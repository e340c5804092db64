"""Instar, a metamorphic tester for machine-learning code.

Every worker imports this, so each name's module is loaded only when the name is used.
"""

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from instar.api.aggregator import check_aggregator as check_aggregator
    from instar.api.configs import run as run
    from instar.api.federated import check_federated as check_federated
    from instar.api.models import check as check
    from instar.api.pytest_cases import parametrize as parametrize
    from instar.api.relations import relation as relation
    from instar.api.result import Outcome as Outcome
    from instar.api.result import Result as Result
    from instar.api.rules import invariant as invariant
    from instar.api.rules import monotonic as monotonic

_MODULES = {
    "Outcome": "result",
    "Result": "result",
    "check": "models",
    "check_aggregator": "aggregator",
    "check_federated": "federated",
    "invariant": "rules",
    "monotonic": "rules",
    "parametrize": "pytest_cases",
    "relation": "relations",
    "run": "configs",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'instar' has no attribute '{name}'")
    return getattr(importlib.import_module(f"instar.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
