"""Answers the requests that src/federated/subjects/python.c describes."""

from __future__ import annotations

import os
from functools import partial

from instar.adapters.program.child import run_in_child
from instar.adapters.program.entry_points import call_function, run_script
from instar.adapters.program.preloading import Preloader
from instar.worker.channel import Channel
from instar.worker.failures import Mistake
from instar.worker.protocol import Message


class ProgramAdapter:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.preloader = Preloader()

    def handle(self, request: Message) -> list[bytes]:
        run_folder, target, *arguments = request.arguments
        if request.name == "function":
            file, _, name = target.rpartition(":")
            program = partial(call_function, file, name, *arguments)
        else:
            file = target
            program = partial(run_script, file, *arguments)
        path = os.path.abspath(os.path.expanduser(file))
        if not os.path.isfile(path):
            raise Mistake(f"there is no Python file '{file}' in {os.getcwd()}")
        self.preloader.prepare(path)
        report = run_in_child(program, path, run_folder, self.channel)
        self.preloader.pending = report.imports
        if report.error:
            raise report.error
        return []

    def close(self) -> None:
        os._exit(0)  # Unloading PyTorch takes longer than many runs, and nothing here is worth saving.


def make_adapter(channel: Channel) -> ProgramAdapter:
    return ProgramAdapter(channel)
