"""The installed wheel, on a system that has only Python. Its environment is never activated."""

import json
import shutil

from support.manual import example
from support.programs import ROOT

INSTAR, PYTHON = "/opt/venv/bin/instar", "/opt/venv/bin/python"
IN_PYTHON = """
import numpy as np
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

import instar

X, y = load_iris(return_X_y=True, as_frame=True)

class CentersEachBatch(GaussianNB):
    def fit(self, X, y):
        return super().fit(np.asarray(X) - np.asarray(X).mean(axis=0), y)

    def predict(self, X):
        return super().predict(np.asarray(X) - np.asarray(X).mean(axis=0))
"""


def report_of(bare, output):
    return json.loads((bare.folder / output.rsplit("Report: ", 1)[1].splitlines()[0]).read_text())


def test_the_readmes_first_example_passes(bare):
    output = bare(PYTHON, "-c", example("../README.md", "python"))
    assert "PASS] held:" in output and "FAIL=0" in output
    assert "ERROR" not in output and "not a pass" not in output


def test_the_command_checks_a_table_with_its_own_python(bare):
    shutil.copy(ROOT / "data/iris.csv", bare.folder / "data.csv")
    check = ["check", "data.csv", "--label", "species", "--sklearn", "sklearn.naive_bayes.GaussianNB", "-j1"]
    assert report_of(bare, bare(INSTAR, *check))["outcomes"]
    assert "needs the Python module" in bare(INSTAR, *check, code=3, INSTAR_PYTHON="/python/bin/python")


def test_a_configs_python3_is_the_environments(bare):
    shutil.copytree(ROOT / "examples/own_fedavg", bare.folder / "own")
    output = bare(INSTAR, "metamorphic", "own/fedavg.yaml", "--only", "client_order")
    assert {outcome["status"] for outcome in report_of(bare, output)["outcomes"]} == {"PASS"}


def test_the_simulator_gives_the_same_numbers_as_the_checkouts_build(bare, instar_release):
    shutil.copy(ROOT / "examples/federated/digits.yaml", bare.folder)
    theirs = report_of(bare, bare(PYTHON, "-m", "instar", "metamorphic", "digits.yaml"))
    assert theirs["outcomes"] == instar_release("metamorphic", "digits.yaml", code=0).outcomes


def test_the_api_passes_a_model_and_fails_a_faulty_one(bare):
    script = """
instar.check(GaussianNB(), X, y, only="batch", jobs=1).assert_ok()
print("exit code", instar.check(CentersEachBatch(), X, y, only="batch", jobs=1).exit_code)
"""
    assert "exit code 1" in bare(PYTHON, "-c", IN_PYTHON + script)


def test_pytest_finds_the_plugin(bare):
    test = """
@instar.parametrize(CentersEachBatch(), X, y, jobs=1)
def test_model(case):
    case.assert_ok()
"""
    (bare.folder / "test_model.py").write_text(IN_PYTHON + test)
    output = bare(PYTHON, "-m", "pytest", "-k", "batch", code=1)
    assert "plugins: instar" in output and "FAILED test_model.py::test_model[batch]" in output


def test_a_download_names_the_library_that_it_lacks(bare):
    output = bare(INSTAR, "fetch", "mnist", code=2, INSTAR_DATA_MIRROR="file:///home/mirror")
    assert "needs libcurl" in output and "To supply it by hand" in output
