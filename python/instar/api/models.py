"""instar.check"""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable, Mapping
from typing import Any

from instar.adapters.tabular.transforming import is_unsupervised
from instar.api.process import as_list, refuse_unknown
from instar.api.result import Result
from instar.api.shipping import name_of
from instar.api.tables import Table
from instar.api.workspace import Item, Workspace

CONFIG_KEYS = ("task", "rows", "budget", "profile", "splits", "timeout")
OWN_OPTIONS = (*CONFIG_KEYS, "trained", "extra", "require", "known_failures", "thorough")


def check_model(model: Any, y: Any, trained: bool, task: str | None) -> str | None:
    """Returns the task, if it follows from the arguments."""
    if isinstance(model, (str, os.PathLike)) or not (callable(model) or hasattr(model, "fit") or trained):
        raise ValueError(
            f"model must be an estimator, a class or a function that makes one, not {model!r:.60}"
        )
    predicts = hasattr(model, "predict")
    if trained and (inspect.isclass(model) or not (predicts or hasattr(model, "transform"))):
        raise ValueError("with trained=True, model must be a fitted object with predict or transform")
    predicts = predicts and not is_unsupervised(model)
    if y is None and not trained and (task not in (None, "transform") or task is None and predicts):
        raise ValueError("y is missing; give the labels, or trained=True, or task='transform'")
    return task or ("transform" if y is None and not predicts else None)


def write_config(
    workspace: Workspace, model: Any, X: Any, y: Any, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Takes the OWN_OPTIONS of `options`."""
    trained = bool(options.get("trained"))
    task = check_model(model, y, trained, options.get("task"))
    table = workspace.table = Table(X, y)
    known = options.get("known_failures") or {}
    if not isinstance(known, Mapping):
        raise ValueError("known_failures must be a dict of a relation's name and the reason")
    extra = [each for each in as_list(options.get("extra")) if each not in list(known)]
    extra += [{"relation": relation, "known_failure": reason} for relation, reason in known.items()]
    keys = {**{key: options.get(key) for key in CONFIG_KEYS}, "task": task}
    if trained and y is None:
        keys["label"] = ""
    return {
        **table.write(workspace.folder / "X"),
        **{key: value for key, value in keys.items() if value is not None},
        "subject": {"trained" if trained else "python": workspace.ship(model, table.layout)},
        "testing": {
            "extra": workspace.items(extra),
            "require": as_list(options.get("require")),
            "thorough": bool(options.get("thorough")),
        },
    }


def open_workspace(model: Any, options: Mapping[str, Any]) -> Workspace:
    refuse_unknown(options, OWN_OPTIONS)
    return Workspace(name_of(model), **{key: options[key] for key in options if key not in OWN_OPTIONS})


def check(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    trained: bool = False,
    extra: Iterable[Item] = (),
    task: str | None = None,
    only: str | Iterable[str] | None = None,
    skip: str | Iterable[str] | None = None,
    require: str | Iterable[str] | None = None,
    traits: str | Iterable[str] | None = None,
    known_failures: Mapping[Any, str] | None = None,
    rows: int | None = None,
    budget: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    strict: bool = False,
    output: str | os.PathLike[str] | None = None,
    **more: Any,
) -> Result:
    """Runs the default suite on a classifier, a regressor or a transformer, in other processes.

    Args:
        model: An estimator, a class, or a function that makes one. It is copied, and never changed.
        X: A DataFrame, an array or a sparse matrix. The model gets its rows in the same form.
        y: One label or target for each row. A transformer or a trained model needs none.
        trained: The model is fitted already, and gets only the relations that need no training.
        extra: Further relations, such as `invariant("gender")`.
        task: "classification", "regression" or "transform", if the model does not say.
        only, skip: Patterns for the relations to check, or to leave out.
        require: Advisory relations that are to count.
        traits: The intended traits. Any other then fails.
        known_failures: Relations that are violated, each with the reason. One fails once it holds.
        rows: The size of the sample to test on; 2,000 by default, and 0 for all.
        budget: Seconds after which no further case starts.
        seed: For splits, cases and an unset `random_state`.
        jobs: The number of workers; by default one for each CPU.
        strict: WARN and INCONCLUSIVE fail too.
        output: A folder for the reports and counterexamples. Without it, no file is left.
        more: `thorough`, `profile`, `splits` and `timeout`, as the flags of `instar check`.

    Raises:
        ValueError: For bad usage or data. A model that fails is a result, and raises nothing.
    """
    options: dict[str, Any] = dict(
        trained=trained, extra=extra, task=task, only=only, skip=skip, require=require
    )
    options.update(traits=traits, known_failures=known_failures, rows=rows, budget=budget, seed=seed)
    options.update(jobs=jobs, strict=strict, output=output, **more)
    with open_workspace(model, options) as workspace:
        return workspace.run(write_config(workspace, model, X, y, options))
