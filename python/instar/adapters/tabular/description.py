"""What Instar is told of a model: its final estimator's class and settings. See learner_traits in C."""

from __future__ import annotations

import inspect
import math
from typing import Any

from instar.adapters.tabular.forms import np
from instar.adapters.tabular.loading import Maker, class_name, settings_of
from instar.adapters.tabular.pipelines import Step, steps_of


def plain(value: Any) -> Any:
    """The value in a form that JSON can hold."""
    if np and isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value) or isinstance(value, int) and abs(value) >> 63:
        return str(value)
    return value if value is None or isinstance(value, (bool, int, float, str)) else repr(value)


def class_defaults(kind: type[Any]) -> dict[str, Any]:
    """Includes those of its base classes, to which XGBoost's classes pass on their **kwargs."""
    defaults: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        constructor = vars(base).get("__init__")
        if inspect.isfunction(constructor):
            defaults.update(
                (name, each.default) for name, each in inspect.signature(constructor).parameters.items()
            )
    return defaults


def is_default(name: str, value: Any, default: Any) -> bool:
    value, default = plain(value), plain(default)
    # For these, 1 is a count and 1.0 is a fraction.
    if name in ("max_features", "max_samples") and type(value) is not type(default):
        return False
    return bool(value == default)


def changed_settings(maker: Maker, final: Step, settings: dict[str, Any]) -> list[str]:
    """A setting that the class does not declare counts as changed. A seed that Instar gave does not."""
    defaults = class_defaults(type(final.estimator))
    return sorted(
        name
        for name, value in settings.items()
        if "__" not in name
        and not (name in defaults and is_default(name, value, defaults[name]))
        and not maker.gave_seed(final.prefix + name, value)
    )


def describe_model(maker: Maker) -> dict[str, Any]:
    *earlier_steps, final = steps_of(maker.example)
    own_settings = settings_of(final.estimator)
    settings = own_settings or ({} if final.prefix else maker.arguments())
    # Class weights in any step name the labels, so Instar must not rename them.
    other_class_weights = {
        name: value
        for name, value in settings_of(maker.example).items()
        if name.endswith("class_weight") and not name.startswith(final.prefix)
    }
    description = {
        "class_name": class_name(final.estimator),
        "settings": {name: plain(value) for name, value in {**settings, **other_class_weights}.items()},
        "has_earlier_steps": bool(earlier_steps),
    }
    # Without get_params, the settings are known only if Instar called the class itself.
    if own_settings or maker.target is type(final.estimator):
        description["changed_settings"] = changed_settings(maker, final, settings)
    return description
