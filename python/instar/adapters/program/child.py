"""Runs a program in a forked child, so that nothing it changes outlasts it."""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from instar.adapters.program.interpreter import exit_code, shut_down, start_afresh
from instar.adapters.program.preloading import Import, ImportRecorder
from instar.worker.channel import Channel
from instar.worker.failures import Failure, Mistake, describe_failure
from instar.worker.protocol import MISTAKE


class Report(NamedTuple):
    error: Mistake | Failure | None
    imports: list[Import]


def be_child(program: Callable[[], None], path: str, run_folder: str, report_path: str) -> int:
    """Returns the exit code."""
    pid, code = os.getpid(), 0
    error: Mistake | Failure | None = None
    start_afresh(path, run_folder)
    recorder = ImportRecorder()
    try:
        program()
    except SystemExit as request:
        code = exit_code(request)
    except BaseException as raised:
        kind, text = describe_failure(raised)
        error, code = Mistake(text) if kind == MISTAKE else Failure(text), 1
    if os.getpid() == pid:  # The program may have forked too.
        with open(report_path, "wb") as file:
            pickle.dump(Report(error, recorder.installed()), file)
    shut_down()
    return code


def end_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def wait_for(pid: int) -> int:
    """Returns the exit code, or minus a signal. Whatever the child has started ends with it."""

    def end_both(*_: object) -> NoReturn:
        end_group(pid)
        os._exit(1)

    with contextlib.suppress(OSError):  # The child does the same, and may have been first.
        os.setpgid(pid, pid)
    former = signal.signal(signal.SIGTERM, end_both)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)  # Unreaped, it keeps the group's id from reuse.
    end_group(pid)
    signal.signal(signal.SIGTERM, former)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def read_report(path: str, code: int) -> Report:
    report = Report(None, [])
    with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError), open(path, "rb") as file:
        report = pickle.load(file)
    if code < 0:
        return report._replace(error=Failure(f"was killed by signal {-code} ({signal.strsignal(-code)})"))
    if code and not report.error:
        return report._replace(error=Failure(f"exited with code {code}"))
    return report


def run_in_child(program: Callable[[], None], path: str, run_folder: str, channel: Channel) -> Report:
    report_path = os.path.join(run_folder, ".report")
    sys.stdout.flush()
    # Instar ends a late run by signalling our group. That must wait until we can pass it on to the child's.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    if pid := os.fork():
        return read_report(report_path, wait_for(pid))
    code = 1
    try:
        os.setpgid(0, 0)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        channel.close()
        code = be_child(program, path, run_folder, report_path)
    finally:
        os._exit(code)
