"""instar.parametrize, in runs of pytest itself."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

TEST_FILE = """
import os
import numpy as np
import instar

y = np.arange(90) % 3
X = np.random.default_rng(0).normal(size=(90, 3)) + 3 * np.eye(3)[y]

class Model:
    def fit(self, X, y):
        with open("fits", "a") as log:
            print(os.getpid(), file=log)
        self.classes = np.unique(y)
        self.means = np.array([X[y == label].mean(axis=0) for label in self.classes])
        return self

    def predict(self, X):
        return self.classes[((({rows})[:, None] - self.means) ** 2).sum(axis=2).argmin(axis=1)]

@instar.parametrize(Model, X, y, jobs=1, {options})
def test_model(case):
    case.assert_ok()
"""
BY_BATCH = "X - X.mean(axis=0)"


def run_pytest(*arguments, rows="X", options="", text=None):
    """Returns the exit code, and what became of each item."""
    Path("test_it.py").write_text(text or TEST_FILE.format(rows=rows, options=options))
    command = [sys.executable, "-m", "pytest", "-p", "instar_pytest", "--junitxml=out.xml", *arguments]
    done = subprocess.run(command, env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    items = {
        each.get("name").removeprefix("test_model[").removesuffix("]"): (
            each[0].get("type", each[0].tag) if len(each) else "passed"
        )
        for each in ElementTree.parse("out.xml").iter("testcase")
    }
    return done.returncode, items


def fitting_processes():
    return Path("fits").read_text().split()


def test_each_relation_is_an_item_and_xdists_workers_share_one_check():
    code, items = run_pytest("-p", "xdist", "-n2", options="extra=[instar.invariant(0)]")
    assert code == 1 and [name for name in items if items[name] == "failure"] == ["invariant-0"]
    assert items["batch"] == items["learns"] == items["permute_attributes"] == "passed"
    assert items["probabilities"] == "pytest.skip"
    assert len(set(fitting_processes())) == 1


def test_collecting_trains_nothing_and_k_trains_only_for_what_it_selects():
    assert run_pytest("--collect-only", "-q")[0] == 0 and not Path("fits").exists()
    assert run_pytest("-k", "pickle") == (0, {"pickle": "passed"})
    assert len(fitting_processes()) < 30
    assert run_pytest("-k", "probabilities") == (0, {"probabilities": "pytest.skip"})


def test_x_stops_at_the_first_failure_and_a_known_one_is_an_xfail():
    options = "only=['test_subset', 'batch', 'pickle'], known_failures={'batch': 'it centres'}"
    assert run_pytest("-x", rows=BY_BATCH, options=options) == (1, {"test_subset": "failure"})
    found = run_pytest("-k", "not subset", rows=BY_BATCH, options=options)
    assert found == (0, {"pickle": "passed", "batch": "pytest.xfail"})


def test_a_check_that_shows_nothing_is_no_pass():
    assert run_pytest("-k", "pickle", rows="X * 0") == (1, {"pickle": "failure"})


def test_the_plugin_imports_nothing_of_instars():
    text = "import sys\ndef test_light():\n    assert not {'instar', 'numpy'} & set(sys.modules)"
    assert run_pytest(text=text) == (0, {"test_light": "passed"})
