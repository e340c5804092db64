"""What format version 1 (commit ad911d9) promised.

`v1/` holds that commit's header and library example, some configs, and under `saved/` what its program wrote
for them. Only absolute paths were edited, to relative ones. Never write these files again."""

import json
import shutil
import subprocess

import pytest
from support.programs import RELEASE, ROOT, environment
from support.reports import validator

V1 = ROOT / "tests/release/v1"
COUNTEREXAMPLES = sorted(str(path.parent.relative_to(V1)) for path in V1.glob("saved/*/*/case.json"))
REPORTS = sorted(path.name for path in V1.glob("saved/*.json"))
# Words for people, and times.
MAY_CHANGE = {"detail", "message", "notes", "timestamp", "duration_seconds", "total_duration"}


@pytest.fixture(autouse=True)
def users_folder(tmp_path):
    shutil.copytree(V1, tmp_path, dirs_exist_ok=True)


def assert_holds(new, old, place):
    """`new` may have more keys than `old`, and nothing else may differ."""
    if isinstance(old, dict):
        for key in old.keys() - MAY_CHANGE:
            assert_holds(new[key], old[key], f"{place}.{key}")
        assert old.keys() <= new.keys(), place
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for index, pair in enumerate(zip(new, old)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert new == old, place


def test_nothing_saved_is_missing():
    assert (len(COUNTEREXAMPLES), len(REPORTS)) == (5, 6)


@pytest.mark.parametrize("folder", COUNTEREXAMPLES)
def test_a_saved_counterexample_fails_until_the_subject_is_mended(instar, tmp_path, folder):
    assert instar("replay", folder, code=1).statuses == ["FAIL"]
    if "python" in json.loads((tmp_path / folder / "case.json").read_text())["subject"]:
        (tmp_path / "mended").touch()
        assert instar("replay", folder, code=0).statuses == ["PASS"]


@pytest.mark.parametrize("name", REPORTS)
def test_a_saved_report_meets_the_schema_and_its_config_gives_the_same_results(instar_release, name):
    """The federated reports hold each run's model_sha256."""
    old = json.loads((V1 / "saved" / name).read_text())
    validator("report").validate(old)
    stem, _, command = name.removesuffix(".json").rpartition("_")
    assert_holds(instar_release(command, f"{stem}.yaml", "-o", "saved").report, old, name)


def test_a_program_built_against_the_header_runs_on_todays_library(tmp_path):
    program = tmp_path / "own_learner"
    link = [f"-L{RELEASE}", "-l:libinstar.so.0", f"-Wl,-rpath,{RELEASE}"]
    subprocess.run(["cc", "-Iinclude", "-o", program, "own_learner.c", *link], cwd=tmp_path, check=True)
    for arguments, code, status in [([], 0, "PASS"), (["bug"], 1, "FAIL")]:
        done = subprocess.run(
            [program, *arguments], cwd=tmp_path, env=environment(), capture_output=True, text=True
        )
        assert done.returncode == code
        assert f"{status}] metamorphic: permute_attributes" in done.stdout
