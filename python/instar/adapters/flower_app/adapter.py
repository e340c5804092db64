"""Answers the request that src/federated/subjects/flower_app.c describes."""

from __future__ import annotations

import json
import os
import pickle
import shutil
import tempfile
from functools import partial

from instar.adapters.flower_app.offline import stay_offline
from instar.adapters.program.child import run_in_child
from instar.adapters.program.preloading import Import, Preloader
from instar.adapters.program.source_imports import predict_module_imports
from instar.adapters.versions import require_version
from instar.worker.channel import Channel
from instar.worker.failures import Failure, requirement_advice
from instar.worker.protocol import Message

LEAST_FLOWER = "1.21"


def check_flower() -> None:
    advice = requirement_advice(f"flwr>={LEAST_FLOWER}")
    try:
        from flwr import __version__ as version
    except ModuleNotFoundError as error:
        raise Failure(f"needs the Python module '{error.name}': {advice}") from None
    require_version("Flower", "flwr", version, LEAST_FLOWER)


class AppAdapter:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.preloader: Preloader | None = None

    def handle(self, request: Message) -> list[bytes]:
        # These import Flower, so they come after its check.
        from instar.adapters.flower_app.project import read_project
        from instar.adapters.flower_app.run import run_app

        plan = json.loads(request.arguments[1])
        project = read_project(request.arguments[0], plan["params"] or {})
        path = os.path.join(project.folder, "pyproject.toml")
        if not self.preloader:
            modules = [name.partition(":")[0] for name in (project.client, project.server)]
            self.preloader = Preloader()
            self.preloader.programs.add(path)
            self.preloader.pending = [
                Import(name, None, {}) for name in predict_module_imports(project.folder, modules)
            ]
        self.preloader.prepare(path)
        run_folder = tempfile.mkdtemp()  # The child would remove a TemporaryDirectory as it exits.
        try:
            result_path = os.path.join(run_folder, ".result")
            report = run_in_child(
                partial(run_app, project, plan, run_folder, result_path), path, run_folder, self.channel
            )
            if report.error:
                raise report.error
            if not os.path.exists(result_path):
                raise Failure("exited before its ServerApp had returned")
            with open(result_path, "rb") as file:
                blocks, client_imports = pickle.load(file)
        finally:
            shutil.rmtree(run_folder, ignore_errors=True)
        self.preloader.pending = [*report.imports, *client_imports]
        return list(blocks)

    def close(self) -> None:
        os._exit(0)  # Unloading PyTorch takes longer than many runs.


def make_adapter(channel: Channel) -> AppAdapter:
    stay_offline()
    check_flower()
    return AppAdapter(channel)
