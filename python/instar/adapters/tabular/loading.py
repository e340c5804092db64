"""Finds the class that a config names, and makes fresh models of it."""

from __future__ import annotations

import copy
import importlib
import importlib.util
import inspect
import os
import pickle
import sys
from types import ModuleType
from typing import Any

from instar.adapters.tabular.layout import Layout
from instar.adapters.tabular.task import all_integers
from instar.adapters.user_code import check_params, find_file, find_member, import_file, read_settings
from instar.worker.failures import Mistake, install_advice, summary

FRAMEWORKS = ("sklearn", "xgboost", "lightgbm", "catboost", "imblearn")


def import_named(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        missing = error.name or ""
        if missing in FRAMEWORKS or not f"{name}.".startswith(f"{missing}."):
            raise
        advice = "" if "." in missing else f", or {install_advice(missing)}"
        raise Mistake(f"there is no Python module '{missing}'; check its spelling{advice}") from None


def comes_from(package: str, thing: Any) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(thing).__mro__)


def accepts(function: Any, keyword: str) -> bool:
    try:
        return keyword in inspect.signature(function).parameters
    except (ValueError, TypeError):  # Compiled code may have no signature.
        return False


class Maker:
    """Makes models from a class or a function, or by copying an unfitted model."""

    is_trained = False
    layout: Layout | None = None  # Only a model from the Python API has one.

    def __init__(self, kind: str, name: str, params: dict[str, Any], seed: int) -> None:
        self.name, self.is_own_file = name, kind == "python"
        where, _, member = name.rpartition(":" if self.is_own_file else ".")
        self.file = find_file(where) if self.is_own_file else ""
        self.module = import_file(where) if self.is_own_file else import_named(where)
        self.target = find_member(self.module, member, where)
        self.layout = vars(self.module).get("__layout__")
        self.is_model = hasattr(self.target, "fit") and not inspect.isclass(self.target)
        if not self.is_model and not callable(self.target):
            raise Mistake(f"{name} is neither a class, a function nor a model")
        self.params = {key: None if value == "None" else value for key, value in params.items()}
        self.later_params: dict[str, Any] = {}
        self.seed, self.seeded_target = seed, False
        self.seeded_settings: set[str] = set()
        if self.is_model:
            self.params, self.later_params = {}, self.params
        else:
            check_params(self.target, name, self.params)
            seeding = inspect.signature(self.target).parameters.get("random_state")
            if seeding and seeding.default is None and self.params.get("random_state") is None:
                self.params["random_state"] = seed
                self.seeded_target = True
        self.example = self.make()
        for method in ("fit", "transform" if hasattr(self.example, "transform") else "predict"):
            if not hasattr(self.example, method):
                raise Mistake(f"{name} has no {method} method; a learner needs fit(X, y) and predict(X)")
        for key, value in settings_of(self.example).items():
            if key.rpartition("__")[2] == "random_state" and value is None:
                self.later_params[key] = seed
                self.seeded_settings.add(key)
        first, self.example = self.example, self.make()
        if first is self.example:  # A function that hands out one model stands for that model.
            self.target, self.is_model = first, True

    def arguments(self) -> dict[str, Any]:
        """The params, over the defaults of the class or function."""
        declared = {} if self.is_model else inspect.signature(self.target).parameters
        defaults = {name: each.default for name, each in declared.items() if each.default is not each.empty}
        return {**defaults, **self.params}

    def gave_seed(self, setting: str, value: Any) -> bool:
        """Whether the setting is a random_state that Instar set, and not the user."""
        passed_on = self.seeded_target and setting.endswith("random_state") and value == self.seed
        return passed_on or setting in self.seeded_settings

    def number_class_weights(self) -> None:
        """A config's keys are text, but these must match labels that are integers."""
        for params in (self.params, self.later_params):
            for key, value in params.items():
                if key.endswith("class_weight") and isinstance(value, dict) and all_integers(tuple(value)):
                    params[key] = {int(label): weight for label, weight in value.items()}

    def make(self) -> Any:
        model = copy.deepcopy(self.target) if self.is_model else self.target(**copy.deepcopy(self.params))
        if self.later_params:
            model.set_params(**self.later_params)
        return model


class SavedModel(Maker):
    """A trained model, which is loaded afresh where another would be fitted."""

    is_trained = is_model = True

    def __init__(self, name: str, seed: int) -> None:
        self.name, self.seed, self.file, self.is_own_file = name, seed, "", False
        self.params, self.later_params, self.seeded_settings, self.seeded_target = {}, {}, set(), False
        if not os.path.isfile(os.path.expanduser(name)):
            raise Mistake(f"there is no saved model '{name}' in {os.getcwd()}")
        sys.path.insert(0, os.path.dirname(os.path.abspath(os.path.expanduser(name))))
        try:
            self.target = self.example = self.make()
        except ModuleNotFoundError:
            raise
        except Exception as error:
            raise Mistake(f"'{name}' is no model that joblib or pickle can load: {summary(error)}") from None

    def make(self) -> Any:
        loader = importlib.import_module("joblib") if importlib.util.find_spec("joblib") else pickle
        with open(os.path.expanduser(self.name), "rb") as saved:
            return loader.load(saved)


class TrainedObject(SavedModel):
    """One that a Python file holds, as in "shipped.py:model"."""

    def __init__(self, name: str, seed: int) -> None:
        where, _, member = name.rpartition(":")
        module = import_file(where)
        self.name, self.seed, self.file, self.is_own_file = name, seed, find_file(where), False
        self.params, self.later_params, self.seeded_settings, self.seeded_target = {}, {}, set(), False
        self.layout = vars(module).get("__layout__")
        self.target = find_member(module, member, where)
        self.example = self.make()

    def make(self) -> Any:
        return copy.deepcopy(self.target)


def make_maker(kind: str, name: str, params: str, seed: str) -> Maker:
    sys.path.insert(0, os.getcwd())
    if kind != "trained":
        return Maker(kind, name, read_settings(params), int(seed))
    is_object = name.rpartition(":")[0].endswith(".py") and not os.path.isfile(name)
    return (TrainedObject if is_object else SavedModel)(name, int(seed))


def settings_of(model: Any) -> dict[str, Any]:
    """Empty if they are not known, as when a constructor keeps an argument under another name."""
    try:
        return dict(model.get_params()) if hasattr(model, "set_params") else {}
    except AttributeError:
        return {}


def class_name(kind: type[Any]) -> str:
    """As it is imported: sklearn.svm.SVC, not sklearn.svm._classes.SVC."""
    parts = kind.__module__.split(".")
    for length in range(1, len(parts)):
        package = ".".join(parts[:length])
        if getattr(sys.modules.get(package), kind.__name__, None) is kind:
            return f"{package}.{kind.__name__}"
    return f"{kind.__module__}.{kind.__name__}"
