"""instar.check and instar.run, called as a user would. The models here reach the workers by value."""

import gc
import importlib
import inspect
import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from support.manual import example
from support.programs import RELEASE, ROOT

import instar

y = np.arange(90) % 3
X = np.random.default_rng(0).normal(size=(90, 3)) + 3 * np.eye(3)[y]


class Centroids:
    def fit(self, X, y):
        self.classes = np.unique(y)
        self.means = np.array([np.asarray(X)[y == label].mean(axis=0) for label in self.classes])
        return self

    def predict(self, X):
        return self.classes[((np.asarray(X)[:, None] - self.means) ** 2).sum(axis=2).argmin(axis=1)]


class CentresEachBatch(Centroids):
    def predict(self, X):
        return super().predict(X - X.mean(axis=0))


def statuses(result):
    return {each.relation: each.status for each in result.outcomes}


def check(model, X=X, y=y, **options):
    return instar.check(model, X, y, jobs=1, **options)


def test_it_gives_the_programs_verdicts_and_leaves_nothing_behind(instar_release, tmp_path):
    def state():
        return (
            *(random.getstate(), np.random.get_state()[1].tolist(), gc.get_freeze_count(), os.getcwd()),
            *(dict(os.environ), list(sys.path), signal.getsignal(signal.SIGINT), X.tolist()),
            *(cloudpickle.list_registry_pickle_by_value(), vars(model).copy(), Centroids.__module__),
        )

    model = Centroids()
    before = state()
    result = check(model)
    assert state() == before
    assert [path.name for path in tmp_path.rglob("*")] == ["tmp"]
    assert result and result.ok and result.exit_code == 0 and result.assert_ok() is None
    assert statuses(result)["pickle"] == statuses(result)["new_process"] == "PASS"

    pd.DataFrame(X).assign(y=y).to_csv("table.csv", index=False)
    source = inspect.getsource(Centroids)
    Path("model.py").write_text(f"import numpy as np\n{source}")
    by_program = instar_release("check", "table.csv", "--header=true", "--python=model.py:Centroids", "-j1")
    assert statuses(result) == {each["relation"]: each["status"] for each in by_program.outcomes}


def test_a_failure_shows_itself_and_gives_its_counterexample_as_frames():
    frame = pd.DataFrame(X, columns=["a", "<b>", "c"]).astype({"c": "float32"})
    result = check(CentresEachBatch, frame, pd.Series(y, name="kind"), only="batch")
    assert not result and result.exit_code == 1 and result.report["summary"]["FAIL"] == 1
    with pytest.raises(AssertionError, match="depends on the other rows of its batch") as raised:
        result.assert_ok()
    assert os.environ["TMPDIR"] not in str(raised.value)
    assert "FAIL" in result._repr_html_() and "<b>" not in result._repr_html_()
    found = result.outcomes[0].counterexample
    assert "Shrunk" in repr(found)
    train = found.source.train
    assert len(found.followup.test) < len(found.source.test) == len(found.source.predicted)
    assert len(train) < 10 and len(train.merge(frame.assign(kind=y))) == len(train)
    assert train.dtypes.to_dict().items() <= frame.assign(kind=y).dtypes.to_dict().items()


def test_a_counterexamples_frames_have_texts_that_look_like_formulas_as_they_are():
    frame, labels = pd.DataFrame(X, columns=["=a", "'-b", "-1"]), np.array(["=p", "'+q", "-2e3"])[y]
    train = (
        check(CentresEachBatch, frame, pd.Series(labels, name="@"), only="batch")
        .outcomes[0]
        .counterexample.source.train
    )
    assert list(train)[-1] == "@" and set(train) <= {*frame, "@"} and set(train["@"]) <= set(labels)


def test_with_an_output_folder_the_counterexample_replays(instar_release):
    result = check(CentresEachBatch, only="batch", output="kept")
    command = result.text.partition("Run it again: instar ")[2].splitlines()[0]
    assert "batch" in instar_release(*command.split(), code=1).out


def test_one_error_is_told_once():
    class Broken(Centroids):
        def fit(self, X, y):
            raise RuntimeError("out of order")

    result = check(Broken)
    assert result.exit_code == 3 and result.report["summary"]["ERROR"] > 10
    assert result.text.count("ERROR]") == 2 and "out of order" in result.text


def test_a_closure_keeps_its_variables_and_the_callers_folder():
    Path("sign.txt").write_text("-1")
    name = "sign.txt"

    class Signed(Centroids):
        def predict(self, X):
            return super().predict(X * int(Path(name).read_text()) ** 2)

    result = check(lambda: Signed(), only=["learns", "new_process"])
    assert statuses(result) == {"learns": "PASS", "new_process": "PASS"}


REGISTRY = {}


class KeepsItsModelInAGlobal:
    def fit(self, X, y):
        self.key = len(REGISTRY)
        REGISTRY[self.key] = Centroids().fit(X, y)
        return self

    def predict(self, X):
        return REGISTRY[self.key].predict(X)


def test_a_new_process_does_not_inherit_the_globals_of_a_class_that_came_by_value():
    result = check(KeepsItsModelInAGlobal, only=["pickle", "new_process"])
    assert statuses(result) == {"pickle": "PASS", "new_process": "FAIL"}


def test_a_module_beside_the_caller_is_imported_and_one_loaded_by_its_path_is_sent(monkeypatch):
    Path("lib").mkdir()
    Path("lib/my_models.py").write_text("import numpy as np\n" + inspect.getsource(Centroids))
    with monkeypatch.context() as while_on_path:
        while_on_path.syspath_prepend("lib")
        model = importlib.import_module("my_models").Centroids
        assert check(model, only="learns").ok
    try:
        assert check(model, only="learns").ok
    finally:
        del sys.modules["my_models"]


def test_rules_on_a_trained_model_without_labels():
    class Scorer:
        classes_ = np.array([False, True])

        def predict_proba(self, X):
            good = 1 / (1 + np.exp(X[:, 2] - X[:, 0]))
            return np.column_stack([1 - good, good])

        def predict(self, X):
            return self.predict_proba(X)[:, 1] > 0.5

    rules = [instar.invariant(1), instar.invariant(2), instar.monotonic(0, True), instar.monotonic(2, True)]
    rules.append(instar.monotonic(2, label=True, expect="non_increasing"))
    result = check(Scorer(), y=None, trained=True, extra=rules, only=["invariant", "monotonic"])
    assert [each.status for each in result.outcomes] == ["PASS", "FAIL", "PASS", "FAIL", "PASS"]
    assert "skill" not in result.report


def test_a_known_failure_takes_the_place_of_the_default_relation():
    known = {"batch": "it centres", "pickle": "mended since"}
    result = check(CentresEachBatch, only=list(known), known_failures=known)
    assert [(each.relation, each.status, each.known_failure) for each in result.outcomes] == [
        ("batch", "WARN", "it centres"),
        ("pickle", "FAIL", "mended since"),
    ]


def test_a_crash_is_a_result():
    class Crashes(Centroids):
        def fit(self, X, y):
            os.kill(os.getpid(), signal.SIGKILL)

    result = check(Crashes, only="batch")
    assert result.exit_code == 3 and "signal 9" in result.text


NOTEBOOK = """
import linecache, numpy as np, instar
cell = '''
class Mine:
    def fit(self, X, y):
        np.polynomial.Polynomial.fit(X, y, 1)  # The line to show.
    def predict(self, X): ...
'''
linecache.cache["<cell 1>"] = (len(cell), None, cell.splitlines(True), "<cell 1>")
exec(compile(cell, "<cell 1>", "exec"))
print(instar.check(Mine, np.eye(12), np.arange(12) % 2, only="batch", jobs=1))
"""


def test_the_traceback_has_the_line_of_a_notebooks_cell():
    printed = subprocess.check_output([sys.executable, "-c", NOTEBOOK], text=True)
    assert 'File "<cell 1>", line 4, in fit' in printed and "# The line to show." in printed


def test_an_interrupt_ends_the_workers_and_reaches_the_caller(tmp_path):
    class Hangs(Centroids):
        def fit(self, X, y):
            Path("pid.part").write_text(str(os.getpid()))
            os.rename("pid.part", "pid")
            time.sleep(100)

    def interrupt():
        while not (tmp_path / "pid").exists():
            if has_ended.wait(0.02):
                return
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    has_ended, former = threading.Event(), signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            check(Hangs)
    finally:
        has_ended.set()
        signal.signal(signal.SIGINT, former)
    assert not Path("/proc", Path("pid").read_text()).exists()
    assert not list((tmp_path / "tmp").iterdir())


class HoldsALock(Centroids):
    def __init__(self):
        self.lock = threading.Lock()


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ({"y": y[1:]}, "X has 90 rows, but y has 89"),
        ({"y": None}, "y is missing"),
        ({"y": np.eye(3)[y]}, "one label for each row"),
        ({"y": y * 0}, "nothing to learn"),
        ({"X": X.reshape(90, 3, 1)}, "rows and columns"),
        ({"X": "table.csv"}, "must be a DataFrame"),
        ({"X": np.where(X > 4, np.inf, X)}, "column 0 holds an infinite number"),
        ({"X": pd.DataFrame(X, columns=list("aab"))}, "the same name"),
        ({"X": pd.DataFrame({"tags": [[1]] * 90})}, "column 'tags' must hold"),
        ({"model": "model.py:Mine"}, "must be an estimator"),
        ({"model": HoldsALock()}, "cannot be sent to a worker"),
        ({"trained": True}, "must be a fitted object"),
        ({"onyl": "batch"}, "no option 'onyl'"),
        ({"only": []}, "only is empty"),
        ({"only": "bach"}, "matches no relation"),
        ({"task": "clustering"}, "^[^/]*clustering"),
        ({"extra": [instar.invariant("age")]}, "^the table has no column 'age'"),
        ({"extra": [len]}, "is no relation"),
    ],
)
def test_bad_usage_is_a_value_error(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        check(**{"model": Centroids, **arguments})


def test_run_takes_a_config_and_options():
    result = instar.run(ROOT / "examples/lenses.yaml", only="permute_labels", seed=7, jobs=1)
    assert statuses(result) == {"permute_labels": "PASS"} and result.report["seed"] == 7
    with pytest.raises(ValueError, match="absent.yaml"):
        instar.run("absent.yaml")


def test_the_first_example_of_the_manual_passes(monkeypatch):
    monkeypatch.setattr("instar.check", lambda *given, real=instar.check: real(*given, jobs=1))
    monkeypatch.setenv("INSTAR_PROGRAM", str(RELEASE / "instar"))
    names = {}
    exec(example("python.md", "python"), names)
    assert statuses(names["result"])["learns"] == "PASS"
