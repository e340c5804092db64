"""Small inputs that stand for huge ones are refused within a cap on memory. bench/limits.py times them."""

import resource
import subprocess

import pytest
from support.bombs import BOMBS, MEMORY_CAP


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


@pytest.mark.parametrize("bomb", BOMBS, ids=lambda bomb: bomb.__name__)
def test_it_is_refused_with_its_cause(instar_release, tmp_path, bomb):
    arguments, code, cause = bomb(tmp_path)
    done = subprocess.run(
        [instar_release.path, *arguments],
        cwd=tmp_path,
        env=instar_release.environment(),
        preexec_fn=cap_memory,
        capture_output=True,
        text=True,
    )
    assert done.returncode == code and cause in done.stdout + done.stderr, done


def test_a_few_doublings_still_run(instar_release):
    item = {"compose": ["duplicate_rows"] * 8, "cases": 1}
    config = {"dataset": "lenses", "subject": {"builtin": "id3"}, "testing": {"metamorphic": [item]}}
    assert instar_release.config("metamorphic", config, code=0).statuses == ["PASS"]


def test_a_column_of_ids_gets_a_note(instar_release, tmp_path):
    (tmp_path / "a.csv").write_text("x,text,y\n" + "".join(f"1,t{row},{row % 2}\n" for row in range(1500)))
    assert "'text' has 1500 different texts" in instar_release("inspect", "a.csv", code=0).out
