"""The ways in which a model is put to use, by the names that src/tabular/usage.h gives them.

Each returns the answer for the test rows. Instar compares it with that of the plain way.
"""

from __future__ import annotations

import contextlib
import copy
import importlib
import pickle
import random
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from instar.adapters.tabular import forms, new_process
from instar.adapters.tabular.forms import copy_of, np
from instar.adapters.tabular.loading import settings_of
from instar.adapters.tabular.missing_flags import gaps_showing_through
from instar.adapters.tabular.randomness import find_unseeded_step
from instar.adapters.tabular.replies import Answer, Declined
from instar.adapters.tabular.run import Run, ask
from instar.adapters.tabular.spoiling import spoiling_candidates
from instar.adapters.tabular.task import REGRESSION, TRANSFORM
from instar.adapters.tabular.transforming import methods_to_ask
from instar.adapters.tabular.watching import Watcher
from instar.worker.failures import Failure, summary


@contextlib.contextmanager
def may_refuse(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Declined(f"{what}: {summary(error)}") from None


def plain(run: Run) -> Answer:
    return run.ask(run.fitted())


def with_new_values(run: Run) -> Answer:
    run.keeps_new_values = True
    return plain(run)


def among_other_calls(run: Run) -> Answer:
    run.model_use = "keep"  # If these calls change the model, no later run is judged.
    model, rows = run.fitted(), run.test_rows()
    others = type(rows)(rows.tocsr()[::-1]) if hasattr(rows, "tocsr") else rows[::-1]
    others = others.reset_index(drop=True) if hasattr(rows, "iloc") else others
    run.ask(model, others)
    run.ask(model, rows)
    # Through the model's own methods, so this also checks the single pass that other runs make.
    answer = ask(model, run.subject.kind, rows)
    run.ask(model, others)
    return answer


def scattered_index(count: int) -> list[int]:
    """As train_test_split leaves it: out of order, and partly beyond the number of rows."""
    return random.Random(count).sample(range(1, 4 * count // 3 + 2), count)


def shuffled_index(count: int) -> list[int]:
    return random.Random(count).sample(range(count), count)


def with_test_index(make_index: Callable[[int], list[int]]) -> Callable[[Run], Answer]:
    return lambda run: run.ask(run.fitted(), run.test_rows().set_axis(make_index(run.task.test.count)))


def train_index(run: Run) -> Answer:
    rows = run.train_rows().set_axis(scattered_index(run.task.train.count))
    return run.ask(run.fit(run.new_model(), rows))


def series_target(run: Run) -> Answer:
    index = shuffled_index(run.task.train.count)
    target = importlib.import_module("pandas").Series(run.target(), index) if run.task.has_labels() else None
    with may_refuse("it refuses a Series as its target"):
        model = run.fit(run.new_model(), run.train_rows().set_axis(index), target)
    return run.ask(model)


def in_order_of(usual: Any, rows: Any) -> Any:
    """A transformer may keep the order that it is given, as long as each column keeps its name."""
    names, usual_names = (list(getattr(each, "columns", ())) for each in (rows, usual))
    is_reordered = names != usual_names and len(names) == len(set(names)) and set(names) == set(usual_names)
    return rows[usual_names] if is_reordered else rows


def with_test_columns(change: Callable[[Any], Any]) -> Callable[[Run], Answer]:
    def usage(run: Run) -> Answer:
        model = run.fitted()
        with may_refuse("it refuses such columns"):
            answer = run.ask(model, change(run.test_rows()))
        if run.subject.kind == TRANSFORM:
            answer.predicted = in_order_of(run.ask(model).predicted, answer.predicted)
        return answer

    return usage


def rotated(rows: Any) -> Any:
    """Each place keeps its dtype, or a model that goes by position would only crash."""
    order = np.arange(rows.shape[1])
    for dtype in set(rows.dtypes):
        alike = np.flatnonzero([each == dtype for each in rows.dtypes])
        order[alike] = np.roll(alike, 1)
    return rows.iloc[:, order]


def with_integer_columns(run: Run) -> Answer:
    rows = run.test_rows()
    floats = {name: column.to_numpy() for name, column in rows.items() if column.dtype == float}
    whole = [name for name, cells in floats.items() if np.all((cells % 1 == 0) & (abs(cells) < 2**53))]
    if not 0 < len(whole) < len(floats):
        raise Declined("it needs a column of whole floats, and another of numbers")
    return with_test_columns(lambda rows: rows.astype(dict.fromkeys(whole, np.int64)))(run)


def pickled(run: Run) -> Answer:
    model = run.fitted()
    with may_refuse("it cannot be pickled"):
        saved = pickle.dumps(model)
    return run.ask(pickle.loads(saved))


def in_new_process(run: Run) -> Answer:
    model = run.fitted()
    with may_refuse("it cannot be pickled"):
        saved, holds_own_code = new_process.save(model)
    if not holds_own_code:
        raise Declined("it holds no state of your own code, so `pickle` says it all")
    return new_process.ask_there(saved, run.subject.maker.file, run.subject.kind, run.test_rows())


def without_tolerance(run: Run) -> Answer:
    """No solver in a `transform` stops early."""
    parts: dict[int, Any] = {}  # Copying lists every object of the model, fitted clones too.
    with may_refuse("it cannot be copied"):
        model = copy.deepcopy(run.fitted(), parts)
    transformers = (each for each in parts.values() if hasattr(type(each), "transform"))
    solvers = [each for each in transformers if isinstance(getattr(each, "__dict__", {}).get("tol"), float)]
    if not solvers:
        raise Declined("it has no transformer with a tolerance")
    for solver in solvers:
        solver.tol = 0.0
    return run.ask(model)


def is_unchanged(given: Any, before: Any) -> bool:
    if hasattr(given, "equals"):
        return bool(given.equals(before) and given.axes[-1].equals(before.axes[-1]))
    if hasattr(given, "toarray"):
        given, before = given.toarray(), before.toarray()
    is_array = hasattr(given, "tolist")
    return repr(given.tolist() if is_array else given) == repr(before.tolist() if is_array else before)


def watching_inputs(run: Run) -> Answer:
    def compare(given: Any, fresh: Any, what: str, method: str) -> None:
        if fresh is not None and not is_unchanged(given, fresh):
            raise Failure(f"changed the {what} that {method} was given")

    def call(method: str) -> None:
        rows = run.test_rows()
        getattr(model, method)(rows)
        compare(rows, run.test_rows(), "X", method)

    model = run.fitted()
    if not run.subject.maker.is_trained:
        (rows, target), fresh = run.subject.latest_inputs, run.train_rows()
        compare(rows, fresh, "X", "fit")
        compare(target, run.target_for(fresh), "y", "fit")
    for name in methods_to_ask(model) if run.subject.kind == TRANSFORM else ["predict"]:
        call(name)
    answer = run.ask(model)
    if answer.are_probabilities and answer.scores is not None:
        call("predict_proba")
    return answer


def on_other_rows(run: Run, merges_categories: bool = True) -> Run:
    """Larger numbers and targets, one category fewer, and each row with another's label."""
    task = run.task
    if run.subject.kind == REGRESSION:
        run = run.on(classes=tuple(str(3 * float(text) + 1) for text in task.classes))
    if not np or run.subject.form.nominal == "codes":
        return run.on(labels=task.labels[::-1])
    cells = forms.matrix(task.train, task.columns)[::-1].copy()
    for own, column in zip(cells.T, task.columns):
        if not column.nominal:
            own[:] = 3 * own + 1
        elif merges_categories and len(column.values) > 2:
            own[own == 0] = 1
    return run.on(train=forms.rows_of(cells))


def starts_warm(model: Any) -> bool:
    settings = {**getattr(model, "__dict__", {}), **settings_of(model)}
    return any("warm_start" in name and value is True for name, value in settings.items())


def refit(earlier: Callable[[Run], Run]) -> Callable[[Run], Answer]:
    def usage(run: Run) -> Answer:
        model = run.new_model()
        if starts_warm(model):
            raise Declined("it has warm_start, so a second fit goes on from the first")
        with may_refuse("it refuses the rows of the first fit"):
            earlier(run).fit(model)
        run.new_model()  # Leaves the global generators as a first fit finds them.
        with may_refuse("it refuses a second fit"):
            run.fit(model)
        return run.ask(model)

    return usage


def refit_after_other_rows(run: Run) -> Answer:
    """What a fit leaves behind may crash a second one on more categories, so the same ones are tried too."""
    try:
        return refit(on_other_rows)(run)
    except Declined:
        return refit(lambda same: on_other_rows(same, merges_categories=False))(run)


def beside_second_instance(run: Run) -> Answer:
    model, other = run.fit(run.new_model()), on_other_rows(run)
    with may_refuse("it refuses the rows of the other instance"):
        other.ask(other.fit(other.new_model()), other.train_rows())
    return run.ask(model)


def integer_target(run: Run) -> Answer:
    with may_refuse("it refuses integers as its target"):
        model = run.fit(run.new_model(), target=forms.vector([int(value) for value in run.target()]))
    return run.ask(model)


def other_global_seed(run: Run) -> Answer:
    return run.ask(run.fit(run.new_model(seed_shift=1)))


def reseeded(run: Run) -> Answer:
    """Each random_state gets a value that follows the rows, so that each such run has another."""
    shift = 1 + zlib.crc32(run.task.train.cells.tobytes()) % 1000
    model = run.new_model(shift)
    seeds = {
        name: value + shift
        for name, value in settings_of(model).items()
        if name.endswith("random_state") and isinstance(value, int)
    }
    if seeds:
        model.set_params(**seeds)
    return run.ask(run.fit(model))


def tracing_randomness(run: Run) -> Answer:
    answer, step = find_unseeded_step(run.new_model, lambda model: run.ask(run.fit(model)))
    answer.extras["hint"] = step
    return answer


def watching_inner_models(run: Run, shows_gaps: bool = False) -> Answer:
    if not np:
        raise Declined("that needs NumPy")
    model, rows = run.new_model(), run.test_rows()
    watcher = Watcher(model)
    with watcher.watching(is_serving=False):
        run.fit(model)
    gaps = gaps_showing_through(run.task) if shows_gaps else contextlib.nullcontext()
    with gaps, watcher.watching(is_serving=True):
        answer = Answer(model.predict(copy_of(rows)))
    answer.extras = watcher.arrays()
    return answer


USAGES: dict[str, Callable[[Run], Answer]] = {
    "": plain,
    "with new values": with_new_values,
    "among other calls": among_other_calls,
    "shuffled test index": with_test_index(shuffled_index),
    "scattered test index": with_test_index(scattered_index),
    "scattered training index": train_index,
    "target as a series": series_target,
    "reversed columns": with_test_columns(lambda rows: rows.iloc[:, ::-1]),
    "rotated columns": with_test_columns(rotated),
    "renamed columns": with_test_columns(lambda rows: rows.add_prefix("other_")),
    "integer columns": with_integer_columns,
    "pickled": pickled,
    "in a new process": in_new_process,
    "without tolerance": without_tolerance,
    "watching inputs": watching_inputs,
    "after the same rows": refit(lambda run: run),
    "after other rows": refit_after_other_rows,
    "beside a second instance": beside_second_instance,
    "integer target": integer_target,
    "other global seed": other_global_seed,
    "reseeded": reseeded,
    "tracing randomness": tracing_randomness,
    "watching inner models": watching_inner_models,
    "watching with gaps showing": lambda run: watching_inner_models(run, shows_gaps=True),
    "spoiling candidates": spoiling_candidates,
}
