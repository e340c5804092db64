"""Ctrl-C, kill -9, and output that cannot be written."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.long_runs import wait_until

# It leaves the ids of itself and of a child, and neither heeds SIGTERM.
STUBBORN = 'trap "" TERM; sleep 100 & echo $$ $! > ids.part; mv ids.part ids; wait'


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def start(instar, *arguments, **variables):
    return subprocess.Popen(
        [instar.path, *arguments],
        cwd=instar.folder,
        env=instar.environment(**variables),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


@pytest.fixture
def held(instar, tmp_path):
    """A run whose subject hangs, the subject's processes, and the run's TMPDIR."""
    (scratch := tmp_path / "tmp").mkdir()
    command = ["sh", "-c", STUBBORN, "{train}", "{test}", "{out}"]
    with start(instar, "check", "lenses", "-j1", "--", *command, TMPDIR=scratch) as process:
        wait_until((tmp_path / "ids").exists, process)
        ids = list(map(int, (tmp_path / "ids").read_text().split()))
        assert all(map(is_alive, ids)) and os.listdir(scratch)
        yield process, ids, scratch
        process.kill()


def test_after_kill_9_no_subject_and_no_scratch_folder_is_left(held):
    process, ids, scratch = held
    os.killpg(process.pid, signal.SIGKILL)
    deadline = time.monotonic() + 60
    while any(map(is_alive, ids)) or os.listdir(scratch):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_resume_removes_only_scratch_folders_whose_owner_is_dead(instar, held):
    _, _, scratch = held
    in_use = os.listdir(scratch)
    (mark,) = (scratch / in_use[0]).glob(".locked-on-*")
    for folder, file in {"instar-dead00": mark.name, "instar-users0": "notes"}.items():
        (scratch / folder).mkdir()
        (scratch / folder / file).touch()
    flags = ["--builtin", "id3", "--only", "shuffle_rows", "--resume", "-o", "other"]
    instar("check", "lenses", *flags, code=0, TMPDIR=scratch)
    assert sorted(os.listdir(scratch)) == sorted([*in_use, "instar-users0"])


def test_ctrl_c_leaves_a_long_id3_training_behind(instar_release, tmp_path):
    """Such a training has a thread of its own, and one that ran to its end would be in the journal."""
    columns = range(40)
    block = "".join(
        ",".join(str(hash((row, column)) % 2) for column in columns) + "\n" for row in range(5000)
    )
    (tmp_path / "a.csv").write_text(block * 30)
    flags = ["--builtin", "id3", "--rows", "0", "--splits", "1", "--header", "false", "-j1"]
    with start(instar_release, "check", "a.csv", *flags) as process:
        while len(os.listdir(f"/proc/{process.pid}/task")) < 2:
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 128 + signal.SIGINT
    assert not list(tmp_path.glob("reports/*.journal"))


@pytest.mark.parametrize("arguments", [["inspect", "iris", "--json"], ["list"], ["--version"]])
def test_output_that_is_lost_is_no_success(instar, arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([instar.path, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 3 and "cannot write to the standard output" in done.stderr
