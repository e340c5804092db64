"""The journal: what survives a kill, Ctrl-C, damage or a full disk, and when it must not be used."""

import random
import shutil
import signal
import sys
import venv

import pytest
from support.long_runs import (
    CHECK,
    CLASSIFIER,
    MODEL_RELATIONS,
    MUTATION,
    OWN_TRAINER,
    SIMULATOR,
    SWEEP,
    evidence,
    record_ends,
)

METAMORPHIC, MUTATE = ["metamorphic", "config.yaml"], ["mutate", "config.yaml"]
COMMANDS = {
    "classifier": (METAMORPHIC, CLASSIFIER),
    "check": (CHECK, {}),
    "federated": (METAMORPHIC, {**OWN_TRAINER, **SWEEP}),
    "run": (["run", "config.yaml"], {**OWN_TRAINER, "num_rounds": [1, 2, 3, 4]}),
    "diff": (
        ["diff", "config.yaml"],
        {**OWN_TRAINER, "num_rounds": [1, 2], "testing": {"differential": {"mode": "determinism"}}},
    ),
    "mutate": (MUTATE, MUTATION),
}


def resumed(arguments, *flags):
    return [arguments[0], "--resume", *flags, *arguments[1:]]


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_run_killed_at_several_points_resumes_to_the_same_report_and_redoes_nothing(project, kind):
    arguments, config = COMMANDS[kind]
    project.configure(config)
    whole = project.run(arguments)
    expected = evidence(whole.report)
    assert not project.journal and "journal" not in whole.err
    unmutated = kind == "mutate"  # It is built again each time.
    n_runs, n_done = len(project.calls) - unmutated, 0
    for point in (0, n_runs // 2, n_runs - 1):
        project.kill_after(resumed(arguments), point - n_done + unmutated)
        assert project.n_journaled == (n_done := point)
    last = project.run(resumed(arguments, "-j", "2"))
    assert len(project.calls) == 1 + unmutated
    assert f"resuming after {n_done} finished runs." in last.err
    assert evidence(last.report) == expected
    assert not project.journal


def test_a_run_killed_while_shrinking_keeps_its_cases_and_its_failure(project):
    project.configure(CLASSIFIER)
    expected = evidence(project.run(METAMORPHIC, code=1, FAULTY=1).report)
    n_runs = len(project.calls)
    project.kill_after(METAMORPHIC, n_runs - 2, FAULTY=1)
    n_kept = project.n_journaled
    assert evidence(project.run(resumed(METAMORPHIC), code=1, FAULTY=1).report) == expected
    assert n_kept >= 12 and len(project.calls) == n_runs - n_kept


def test_a_source_run_is_never_taken_for_its_own_rerun(project):
    project.configure(CLASSIFIER)
    project.kill_after(METAMORPHIC, CLASSIFIER["splits"])
    changed = project.run(resumed(METAMORPHIC), code=1, GREATEST=1)
    assert "nondeterministic" in changed.out


@pytest.mark.parametrize(
    ("kind", "n_calls"), [("classifier", 6), ("run", 2), ("federated", 2), ("mutate", 3)]
)
def test_ctrl_c_reports_what_finished_and_keeps_it(project, kind, n_calls):
    arguments, config = COMMANDS[kind]
    relations = [{"relation": "rerun", "cases": 2}, {"relation": "shuffle_rows", "cases": 6}]
    sweeps = [{"relation": "rounds_monotonic", "values": values} for values in ([4, 5], [1, 2])]
    listed = {"classifier": relations, "federated": sweeps}.get(kind)
    project.configure(
        {**config, "testing": {"metamorphic": listed, "skip": ["learns"]}} if listed else config
    )
    with project.held(arguments, n_calls) as process:
        process.send_signal(signal.SIGINT)
        cut = project.finish(process, 130)
    assert "--resume" in cut.err
    if kind == "mutate":
        assert len(cut.report["mutants"]) == 2 and cut.statuses == ["ERROR"]
    elif kind == "run":
        assert [run["status"] for run in cut.report["runs"]] == ["failed", "failed", "success", "success"]
    else:
        assert {"PASS", "ERROR"} == set(cut.statuses)
    assert f"after {n_calls - (kind == 'mutate')} finished" in project.run(resumed(arguments)).err


def test_resume_without_a_journal_starts_afresh_and_no_resume_ignores_one(project):
    project.configure(CLASSIFIER)
    assert "there is no journal to resume; starting afresh" in project.run(resumed(METAMORPHIC)).err
    n_runs = len(project.calls)
    project.kill_after(METAMORPHIC, 3)
    assert "replacing the journal" in project.run(METAMORPHIC).err
    assert len(project.calls) == n_runs


def append(path, text="\n"):
    with open(path, "a") as file:
        file.write(text)


def assert_refused(project, arguments, *parts, **variables):
    before = project.journal.read_bytes()
    refusal = project.run(resumed(arguments), code=2, **variables).err
    assert f"cannot resume, since this has changed: {', '.join(parts)};" in refusal
    assert project.journal.read_bytes() == before and not project.calls


def assert_edit_refused(project, arguments, name, *parts, **variables):
    path = project.folder / name
    before = path.read_bytes() if path.exists() else None
    append(path, "1,1,x\n" if name.endswith(".csv") else "\n")
    assert_refused(project, arguments, *parts, **variables)
    path.unlink() if before is None else path.write_bytes(before)


def test_resume_refuses_each_change_and_goes_on_once_it_is_undone(project):
    project.configure(CLASSIFIER)
    (project.folder / "lib").mkdir()
    project.kill_after(METAMORPHIC, 3)
    assert_edit_refused(project, METAMORPHIC, "config.yaml", "the config", "the subject's config.yaml")
    assert_edit_refused(project, METAMORPHIC, "rows.csv", "the file rows.csv")
    assert_edit_refused(project, METAMORPHIC, "learner", "the file ./learner", "the subject's learner")
    assert_edit_refused(project, METAMORPHIC, "lib/new.sh", "the subject's lib/new.sh")
    assert_refused(project, [*METAMORPHIC, "--seed", "5"], "--seed")
    assert_refused(project, [*METAMORPHIC, "--only", "shuffle_rows"], "--only")
    append(project.folder / "training.log")
    assert "after 3 finished" in project.run(resumed(METAMORPHIC, "--strict", "-v"), code=1).err


def test_resume_refuses_other_flags_of_check_and_mutate(project):
    project.kill_after(CHECK, 2)
    assert_refused(project, ["check", "--label", "b", *CHECK[1:]], "the config", "--label")
    project.journal.unlink()
    project.configure(MUTATION)
    project.kill_after(MUTATE, 2)
    assert_refused(project, [*MUTATE, "--first-kill"], "--first-kill")
    assert_edit_refused(project, MUTATE, "switches.c", "the file switches.c", "the subject's switches.c")


def test_resume_refuses_another_build_or_format(project, tmp_path):
    project.configure(CLASSIFIER)
    project.kill_after(METAMORPHIC, 3)
    built, project.instar.tree = project.instar.tree, tmp_path
    shutil.copy(built / "instar", tmp_path)
    append(tmp_path / "instar")
    assert_refused(project, METAMORPHIC, "Instar's build")
    project.instar.tree = built
    project.journal.write_bytes(project.journal.read_bytes().replace(b"journal 1", b"journal 2", 1))
    assert "another version of Instar" in project.run(resumed(METAMORPHIC), code=2).err


MODEL = """import subprocess
from parts.choice import choose

class Model:
    def fit(self, x, y):
        subprocess.run(["./gate", "true"])
        self.label = choose(y)

    def predict(self, x):
        return [self.label] * len(x)
"""


def test_resume_refuses_changed_python_modules_packages_and_interpreters(project, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    record = next((tmp_path / "venv").glob("lib/*/site-packages")) / "trees-1.0.dist-info" / "RECORD"
    files = {project.folder / "model.py": MODEL, project.folder / "parts/choice.py": "choose = min\n"}
    for path, text in {**files, tmp_path / "elsewhere/far.py": "", record: ""}.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    python = {"INSTAR_PYTHON": tmp_path / "venv/bin/python", "PYTHONPATH": tmp_path / "elsewhere"}
    project.configure({**CLASSIFIER, "subject": {"python": "model.py:Model"}})
    with project.held(METAMORPHIC, 4, **python):
        pass
    for name, part in {
        "parts/choice.py": "the subject's parts/choice.py",
        "../elsewhere/far.py": f"the subject's {tmp_path}/elsewhere/far.py",
        str(record): "the Python package trees",
    }.items():
        assert_edit_refused(project, METAMORPHIC, name, part, **python)
    other = project.run(resumed(METAMORPHIC), code=2, **{**python, "INSTAR_PYTHON": sys.executable})
    assert "the Python package" in other.err
    assert "resuming after" in project.run(resumed(METAMORPHIC), **python).err


def journal_of_a_whole_run(project, arguments):
    """With a folder in the report's place, so that the run cannot end well."""
    whole = project.run(arguments)
    expected = whole.report
    path = project.folder / whole.out.rsplit("Report: ", 1)[1].splitlines()[0]
    path.unlink()
    path.mkdir()
    assert "--resume" in project.run(arguments, code=3).err
    path.rmdir()
    return expected, project.journal, project.journal.read_bytes()


def test_a_torn_or_damaged_journal_loses_only_the_runs_from_there_on(project):
    project.configure(CLASSIFIER)
    expected, path, sound = journal_of_a_whole_run(project, METAMORPHIC)
    n_runs, ends, draw = len(project.calls), record_ends(sound), random.Random(1)

    def flipped(at):
        return sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]

    cases = [
        (sound, len(sound)),
        (sound + bytes(100), len(sound)),
        (sound[: ends[3]] + sound[ends[4] :], ends[3]),
    ]
    cases += [(sound[:at], at) for at in (5, ends[0] - 1, ends[2] + 9, ends[-1] - 1)]
    cases += [(flipped(at), at) for at in (0, 60, ends[1], ends[1] + 15, ends[1] + 16, ends[5] + 24)]
    cases += [(flipped(at), at) for at in draw.sample(range(ends[0], len(sound)), 2)]
    for contents, n_sound_bytes in cases:
        path.write_bytes(contents)
        assert evidence(project.run(resumed(METAMORPHIC)).report) == evidence(expected)
        assert len(project.calls) == n_runs - sum(end <= n_sound_bytes for end in ends[1:])


def test_the_simulators_models_come_back_bit_for_bit(project):
    project.configure({**SIMULATOR, **MODEL_RELATIONS})
    expected, path, sound = journal_of_a_whole_run(project, METAMORPHIC)
    path.write_bytes(sound[: record_ends(sound)[2] + 1000])
    again = project.run(resumed(METAMORPHIC))
    assert "after 2 finished runs; the rest was cut short" in again.err
    assert evidence(again.report) == evidence(expected)


def test_a_full_disk_keeps_the_runs_that_fitted(project):
    project.configure({**SIMULATOR, **MODEL_RELATIONS})
    expected, _, sound = journal_of_a_whole_run(project, METAMORPHIC)
    room = ["prlimit", f"--fsize={record_ends(sound)[1] + 1000}"]
    full = project.run(METAMORPHIC, launcher=room)
    assert "File too large; runs that finish from now on cannot be resumed" in full.err
    assert evidence(full.report) == evidence(expected)

    project.configure(CLASSIFIER)
    expected, _, sound = journal_of_a_whole_run(project, METAMORPHIC)
    n_runs = len(project.calls)
    project.run(METAMORPHIC, code=3, launcher=["prlimit", f"--fsize={record_ends(sound)[3] + 30}"])
    assert evidence(project.run(resumed(METAMORPHIC)).report) == evidence(expected)
    assert len(project.calls) == n_runs - 3


def test_runs_that_failed_are_done_again(project):
    (project.folder / "train.sh").write_text(
        'grep -q \'"num_rounds": 2\' "$1" && [ "$DISK" = full ] && exit 1\n'
        'grep -q \'"num_rounds": 3\' "$1" && [ "$DISK" = full ] && : > "$2" && exit 0\n'
        + (project.folder / "train.sh").read_text()
    )
    arguments, config = COMMANDS["run"]
    project.configure(config)
    assert "--resume" in project.run(arguments, code=3, DISK="full").err
    project.run(resumed(arguments))
    assert len(project.calls) == 2


def test_a_second_process_leaves_the_first_ones_journal_alone(project):
    project.configure(CLASSIFIER)
    with project.held(METAMORPHIC, 3):
        before = project.journal.read_bytes()
        assert "another Instar process" in project.run(resumed(METAMORPHIC), code=2).err
        assert "another Instar process" in project.run(METAMORPHIC).err
        assert project.journal.read_bytes() == before
    assert "after 3 finished" in project.run(resumed(METAMORPHIC)).err
