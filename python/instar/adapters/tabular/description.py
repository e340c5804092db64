"""What Instar is told of a model: its final estimator's class and settings. See learner_traits in C."""

from __future__ import annotations

import inspect
import math
from typing import Any

from instar.adapters.tabular.forms import np
from instar.adapters.tabular.loading import Maker, class_name, settings_of
from instar.adapters.tabular.pipelines import Step, steps_of
from instar.adapters.tabular.task import CLASSIFICATION, REGRESSION, TRANSFORM
from instar.adapters.tabular.transforming import estimator_type, is_unsupervised
from instar.adapters.user_code import is_own_code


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


def task_by_tags(model: Any) -> str:
    """Empty if the model does not say."""
    if not hasattr(model, "predict") or is_unsupervised(model):
        return TRANSFORM
    return {"classifier": CLASSIFICATION, "regressor": REGRESSION}.get(estimator_type(model), "")


def library_class(estimator: Any) -> str:
    """Its class, or the library's class of which it changes no method but the constructor. Else empty."""
    kinds = type(estimator).__mro__
    own = (member for kind in filter(is_own_code, kinds) for member in vars(kind).items())
    if any(
        name != "__init__"
        and (callable(member) or hasattr(member, "__get__"))
        and name[:4] != "set_"
        and name not in ("__dict__", "__weakref__")
        for name, member in own
    ):
        return ""
    return class_name(next(kind for kind in kinds if not is_own_code(kind)))


def parts_of(step: Any) -> list[Any]:
    """The step, and the steps inside it if it is a ColumnTransformer or a FeatureUnion."""
    settings = settings_of(step)
    inner = [each[1] for each in settings.get("transformers", settings.get("transformer_list", []))]
    estimators = [each for each in [*inner, settings.get("remainder")] if hasattr(each, "fit")]
    return [step, *(part for each in estimators for _, own in steps_of(each) for part in parts_of(own))]


def describe_step(step: Any) -> dict[str, Any]:
    settings = {name: plain(value) for name, value in settings_of(step).items() if "__" not in name}
    return {"class_name": library_class(step), "settings": settings}


def describe_inside(model: Any) -> list[dict[str, Any]]:
    """The steps in order, with pipelines and searches opened. The last gives the answers."""
    *earlier_steps, (_, final) = steps_of(model)
    earlier = [describe_step(part) for _, step in earlier_steps for part in parts_of(step)]
    is_search = library_class(final).startswith("sklearn.model_selection.") and hasattr(final, "estimator")
    return [*earlier, describe_step(final), *(describe_inside(final.estimator) if is_search else [])]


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
        "class_name": class_name(type(final.estimator)),
        "settings": {name: plain(value) for name, value in {**settings, **other_class_weights}.items()},
        "has_earlier_steps": bool(earlier_steps),
        "steps": describe_inside(maker.example),
    }
    # Without get_params, the settings are known only if Instar called the class itself.
    if own_settings or maker.target is type(final.estimator):
        description["changed_settings"] = changed_settings(maker, final, settings)
    return description
