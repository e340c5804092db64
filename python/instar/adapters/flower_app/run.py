"""One run of an app, in a forked child."""

from __future__ import annotations

import contextlib
import os
import pickle
import shutil
import sys
from typing import Any

from flwr.app import Context, RecordDict
from flwr.common.constant import SUPERLINK_NODE_ID
from flwr.serverapp import ServerApp

from instar.adapters.flower_app.client_process import ClientProcess
from instar.adapters.flower_app.courier import RUN_ID, Courier
from instar.adapters.flower_app.grid import RecordingGrid, Stop
from instar.adapters.flower_app.legacy_server import take_charge_of_order
from instar.adapters.flower_app.project import Project, load_component
from instar.adapters.seeding import seed_generators
from instar.worker.failures import Failure

try:
    from flwr.supercore.run import Run
except ImportError:
    from flwr.common.typing import Run

LARGEST_COPY = 256 << 20


def enter_copy(folder: str, place: str) -> None:
    """An app saves its model where it runs, and ours must not replace the user's. Folders are only linked."""
    os.mkdir(place)
    for entry in os.scandir(folder):
        is_copied = entry.is_file() and os.access(entry, os.R_OK) and entry.stat().st_size <= LARGEST_COPY
        (shutil.copyfile if is_copied else os.symlink)(entry.path, os.path.join(place, entry.name))
    os.chdir(place)


def set_identity() -> None:
    """Newer versions of Flower make no message without one."""
    with contextlib.suppress(ImportError):
        from flwr.supercore.task_identity import TaskIdentity

        TaskIdentity.task_id, TaskIdentity.run_id, TaskIdentity.node_id = 1, RUN_ID, SUPERLINK_NODE_ID


def run_server(project: Project, grid: RecordingGrid, seed: int) -> None:
    seed_generators(seed, "server")
    app = load_component(project.server, ServerApp)
    seed_generators(seed, "server", "loaded")  # Loading it may have brought in further generators.
    context = Context(
        run_id=RUN_ID,
        node_id=SUPERLINK_NODE_ID,
        node_config={},
        state=RecordDict(),
        run_config=dict(project.run_config),
    )
    try:
        with contextlib.suppress(Stop):
            app(grid, context)
    except Exception as error:
        errors = [entry["error"] for entry in grid.courier.trace.exchanges if "error" in entry]
        if errors:  # The likelier cause.
            raise Failure(f"stopped with {type(error).__name__} after a client raised {errors[0]}") from None
        raise
    if grid.failure:
        raise grid.failure


def require_training(exchanges: list[dict[str, Any]]) -> None:
    """Flower goes on when every client raises, but then there is nothing to test."""
    if any(entry["kind"] == "train" and entry["round"] == 1 and "metrics" in entry for entry in exchanges):
        return
    errors = [entry["error"] for entry in exchanges if "error" in entry]
    raise Failure(
        f"trained no node in round 1: a client raised {errors[0]}"
        if errors
        else "trained no node: its server sent no train message, or none was answered"
    )


def run_app(project: Project, plan: dict[str, Any], run_folder: str, result_path: str) -> None:
    enter_copy(project.folder, os.path.join(run_folder, "app"))
    sys.path.insert(0, project.folder)
    sys.argv = [project.folder]
    set_identity()
    clients = ClientProcess(project.client, plan["seed"])
    grid = RecordingGrid(Courier(plan, project.run_config, clients), Run.create_empty(RUN_ID))
    take_charge_of_order(grid)
    run_server(project, grid, plan["seed"])
    if plan["action"] == "none":
        require_training(grid.courier.trace.exchanges)
    with open(result_path, "wb") as file:
        pickle.dump((grid.courier.trace.blocks(), clients.finish()), file)
