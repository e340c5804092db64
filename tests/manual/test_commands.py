"""Runs the commands of each page's indented blocks, in order, in one shell."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.manual import PAGES, commands, example
from support.programs import RELEASE, ROOT, environment

NOT_RUN = {
    r"scripts/test\b": "it is what runs this test",
    r"bench/|venv/bin/activate": "timings and surveys stay out of the tests",
    r"^sbatch ": "it needs a Slurm cluster",
}
# The commands that the manual shows because they find a fault.
FAILING = (
    r"instar replay|lda_constant|kernel=linear|lazy\.IBk|NaiveBayes|"
    r"flower_strategy|--invariant|aggregator/plain"
)

# With every operator, a mutation analysis takes minutes.
ONE_OPERATOR = r"sed -i '/operators:/d; s/^mutation:/&\n  operators: [{}]/' examples/*/*.yaml"

# What a page takes its reader to have done.
BEFORE = {
    "README.md": "echo 'from sklearn.tree import DecisionTreeClassifier as MyTree' > model.py",
    "classifiers.md": "echo 'from examples.id3.id3 import ID3 as MyTree' > model.py;"
    "cc -o learner examples/id3/*.c -lm; scripts/demo; cp -r $ROOT/reports .",
    "pipelines.md": "echo 'from sklearn.linear_model import RidgeClassifier as make_model' > model.py",
    "library.md": "cmake --install build --prefix ~/.local",
    "mutation.md": ONE_OPERATOR.format("ZIL"),
    "own-federated-code.md": ONE_OPERATOR.format("LCR"),
}
SHELL = """
    scripts/demo() { "$ROOT/scripts/demo"; }
    # Each further job would import the subject's packages again, beside the other tests.
    instar() { command instar "$1" $([[ $1 =~ check|mutate ]] && echo -j1) "${@:2}"; }
    sudo() { "$@" --simulate; }
"""
MPI_ON_LOOPBACK = {
    **{"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1},
    **{"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"},
}


@pytest.fixture
def desk(tmp_path):
    """The checkout's files that the manual names, and those that stand for the reader's own."""
    for folder in ("examples", "tests/classifier/blobs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "build").symlink_to(RELEASE)
    (tmp_path / "data.csv").write_text((ROOT / "data/lenses.csv").read_text().replace("type", "species"))
    shutil.copy("/usr/share/doc/weka/examples/iris.arff", tmp_path / "data.arff")
    (tmp_path / "sweep.yaml").write_text(example("federated.md", "yaml", 0))
    (tmp_path / "compare.yaml").write_text(example("federated.md", "yaml", 1))
    return tmp_path


def as_run(command):
    if "frameworks.yaml" in command:  # NVFlare is slow to start, and has a test of its own.
        return f"sed -i '/framework: nvflare/d' examples/federated/frameworks.yaml; {command}"
    return command


def to_run(page):
    return [line for line in commands(page) if not any(re.search(pattern, line) for pattern in NOT_RUN)]


@pytest.mark.parametrize("page", [page for page in PAGES if to_run(page)], ids=lambda page: page.name)
def test_each_command_ends_as_the_page_says(page, desk):
    lines = to_run(page)
    script = [SHELL, BEFORE.get(page.name, ""), *(f"{as_run(line)}\necho $? >> codes" for line in lines)]
    path = f"{RELEASE}:{Path(sys.executable).parent}:{environment()['PATH']}"
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        cwd=desk,
        env=environment(ROOT=ROOT, HOME=desk, PATH=path, OPENBLAS_NUM_THREADS=1, **MPI_ON_LOOPBACK),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    codes = map(int, (desk / "codes").read_text().split())
    expected = [(line, 1 if re.search(FAILING, line) else 0) for line in lines]
    assert list(zip(lines, codes)) == expected, done.stdout
    if page.name == "README.md":
        for line in example("../README.md", "text").splitlines():
            assert line in done.stdout
