"""Outside subjects as a user meets them. tests/unit/classifier has each fault and form on its own."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.programs import ROOT, plant_other_instars

ONE_RELATION = {
    "splits": 2,
    "testing": {"metamorphic": [{"relation": "test_subset", "cases": 4}], "skip": ["learns"]},
}

# Starts a grandchild that ignores SIGTERM, leaves a temporary file, and hangs for a bounded time.
STUBBORN = """
import subprocess, tempfile

class Stubborn:
    def fit(self, X, y):
        tempfile.mkstemp()
        subprocess.run(["sh", "-c", "trap '' TERM; echo $$ $PPID >> pids; exec sleep 60"])

    def predict(self, X):
        return []

if __name__ == "__main__":
    Stubborn().fit(None, None)
"""


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def bare_python(tmp_path):
    """An interpreter that has no packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    return "bare/bin/python"


@pytest.mark.parametrize(
    "subject",
    [["--python", "stubborn.py:Stubborn"], ["--", sys.executable, "stubborn.py"]],
    ids=["worker", "command"],
)
def test_ctrl_c_leaves_no_process_or_file(instar, tmp_path, subject):
    (tmp_path / "stubborn.py").write_text(STUBBORN)
    scratch, pids = tmp_path / "scratch", tmp_path / "pids"
    scratch.mkdir()
    with subprocess.Popen(
        [instar.path, "check", "lenses", "-j", "2", *subject],
        cwd=tmp_path,
        env=instar.environment(TMPDIR=scratch),
    ) as running:
        wait_until(lambda: pids.exists() and pids.read_text())
        assert list(scratch.rglob("tmp*"))
        running.send_signal(signal.SIGINT)
        assert running.wait(timeout=30) == 128 + signal.SIGINT
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))
    assert not list(scratch.iterdir())
    assert not list(tmp_path.rglob("__pycache__"))


def test_a_class_in_plain_python_needs_no_package(instar, tmp_path, bare_python):
    (tmp_path / "my models").mkdir()
    shutil.copy(ROOT / "examples/id3/id3.py", tmp_path / "my models")
    config = {"dataset": "lenses", "subject": {"python": "my models/id3.py:ID3"}, **ONE_RELATION}
    assert instar.config("metamorphic", config, INSTAR_PYTHON=bare_python).statuses == ["PASS"]


@pytest.mark.parametrize(
    ("subject", "variables", "advice"),
    [
        (["--sklearn", "sklearn.svm.SVC"], {}, "bare/bin/python -m pip install scikit-learn"),
        (["--python", "model.py:Model"], {}, "bare/bin/python -m pip install numpy"),
        (["--sklearn", "sklearn.svm.SVC"], {"INSTAR_PYTHON": "absent"}, "set INSTAR_PYTHON"),
        (["--weka", "weka.classifiers.trees.J48"], {"PATH": "/absent"}, "apt-get install weka"),
    ],
)
def test_what_is_missing_comes_with_its_install_command(
    instar, tmp_path, bare_python, subject, variables, advice
):
    (tmp_path / "model.py").write_text("import numpy\n")
    result = instar("check", "iris", *subject, code=3, **{"INSTAR_PYTHON": bare_python, **variables})
    assert advice in result.outcomes[0]["detail"]


def test_the_embedded_package_wins_over_any_other_instar(instar, tmp_path):
    python_path = plant_other_instars(tmp_path)
    shutil.copy(ROOT / "examples/id3/id3.py", tmp_path)
    config = {"dataset": "lenses", "subject": {"python": "id3.py:ID3"}, **ONE_RELATION}
    assert instar.config("metamorphic", config, PYTHONPATH=python_path).statuses == ["PASS"]


def test_one_worker_serves_every_case_of_a_job(instar, tmp_path):
    (tmp_path / "model.py").write_text(
        "import os\n"
        "class Model:\n"
        "    def fit(self, X, y):\n"
        "        self.label = y[0]\n"
        "        print(os.getpid(), file=open('pids', 'a'))\n"
        "    def predict(self, X):\n"
        "        return [self.label] * len(X)\n"
    )
    config = {"dataset": "iris", "subject": {"python": "model.py:Model"}, **ONE_RELATION}
    instar.config("metamorphic", config, "-j", "1", code=0)
    pids = (tmp_path / "pids").read_text().split()
    assert len(pids) > 4 and len(set(pids)) == 1


CATEGORIES = """
from collections import Counter

class Model:
    def fit(self, X, y):
        self.label = Counter(y).most_common()[0][0]
        [[USE for cell in row] for row in X.tolist()]

    def predict(self, X):
        return [self.label] * len(X)
"""


def check_categories(instar, use, code):
    rows = "".join(f"{'' if i % 3 == 0 else 'ab'[i % 2]},{'cd'[i % 2]},{'xxy'[i % 3]}\n" for i in range(24))
    (instar.folder / "t.csv").write_text("one,two,class\n" + rows)
    (instar.folder / "model.py").write_text(CATEGORIES.replace("USE", use))
    config = {"dataset": "t.csv", "subject": {"python": "model.py:Model"}, **ONE_RELATION}
    return instar.config("metamorphic", config, code=code)


def test_a_crash_on_a_missing_category_is_not_hidden_by_one_hot_columns(instar):
    result = check_categories(instar, "cell if isinstance(cell, float) else cell.lower()", code=3)
    assert "'NoneType' object has no attribute 'lower'" in result.outcomes[0]["detail"]


def test_the_report_says_when_and_why_categories_were_encoded(instar):
    note = check_categories(instar, "float(cell)", code=0).report["notes"][-2]
    assert "got categories as one-hot columns" in note and "Error: " in note
