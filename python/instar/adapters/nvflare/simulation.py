"""Runs NVFlare's FedAvg in its simulator, with Instar between the sites and the aggregation."""

from __future__ import annotations

import json
import multiprocessing
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable

import nvflare
from nvflare.apis.fl_constant import FLMetaKey
from nvflare.app_common.abstract.fl_model import FLModel
from nvflare.app_common.workflows.fedavg import FedAvg
from nvflare.private.fed import authenticator
from nvflare.private.fed.app.simulator.simulator_runner import SimulatorRunner
from nvflare.private.fed.app.utils import kill_child_processes

from instar.adapters.federated.remote import Rounds, check_clients_can_train, short_private_folder, to_layers
from instar.adapters.federated.run import Run
from instar.adapters.nvflare.client import failure_path
from instar.worker.failures import PACKAGE_FOLDER, Failure

# Each is a process with its own PyTorch. More sites than this take turns, and start anew for each turn.
MOST_LIVE_SITES = 16
POLLING_SECONDS = 0.1
TRAINER = "instar.adapters.nvflare.client.Trainer"  # The sites inherit our import path.


class TamperingFedAvg(FedAvg):
    rounds: Rounds  # NVFlare makes the controller from JSON, which cannot hold this.

    def load_model(self) -> FLModel:
        return FLModel(params=to_layers(self.rounds.run.shapes, self.rounds.run.global_weights()))

    def send_model(self, callback: Callable[[FLModel], Any], **task: Any) -> None:
        results = {result.meta["client_name"]: result for result in self.send_model_and_wait(**task)}
        if len(results) < len(self.rounds.names):
            raise Failure("lost a client")
        for name, rows, layers in self.rounds.deliver({name: each.params for name, each in results.items()}):
            results[name].params = layers
            results[name].meta[FLMetaKey.NUM_STEPS_CURRENT_ROUND] = rows
            callback(results[name])

    def save_model(self, model: FLModel) -> None:
        self.rounds.end(self.current_round + 1, model.params)


def write_job(job: Path, run: Run) -> None:
    arguments = {
        "num_clients": len(run.client_ids),
        "num_rounds": run.rounds,
        "persistor_id": "",
        "task_check_period": POLLING_SECONDS,
    }
    files = {
        "meta.json": {"name": "instar", "deploy_map": {"app": ["@ALL"]}, "min_clients": 1},
        "app/config/config_fed_server.json": {
            "format_version": 2,
            "server": {"task_request_interval": POLLING_SECONDS},
            "workflows": [{"id": "fedavg", "path": f"{__name__}.TamperingFedAvg", "args": arguments}],
        },
        "app/config/config_fed_client.json": {
            "format_version": 2,
            "executors": [{"tasks": ["train"], "executor": {"path": TRAINER, "args": {}}}],
        },
    }
    for folder in ("config", "custom"):
        (job / "app" / folder).mkdir(parents=True)
    for name, content in files.items():
        (job / name).write_text(json.dumps(content))


def end_with_sites(number: int, frame: object) -> None:
    """The sites leave our process group, so Instar's signal does not reach them."""
    kill_child_processes(os.getpid())
    os._exit(1)


def simulate(folder: Path, run: Run) -> None:
    signal.signal(signal.SIGTERM, end_with_sites)
    os.dup2(2, 1)  # NVFlare logs to stdout, and Instar's messages quote stderr.
    sys.path.insert(0, os.path.dirname(PACKAGE_FOLDER))  # Ahead of the folder of a model of the user's.
    sites = [f"site-{client_id}" for client_id in run.client_ids]
    TamperingFedAvg.rounds = Rounds(run, sites)
    write_job(folder / "job", run)
    SimulatorRunner(
        str(folder / "job"),
        str(folder / "workspace"),
        clients=",".join(sites),
        threads=min(len(sites), MOST_LIVE_SITES),
        max_clients=len(sites),
        log_config="error",
    ).run_process({})


def train(run: Run) -> None:
    check_clients_can_train(run)
    # It would find this machine's address by asking for a route to an outside one.
    if not hasattr(authenticator, "_get_client_ip"):
        raise Failure(f"cannot keep NVFlare {nvflare.__version__} on loopback; see docs/frameworks.md")
    authenticator._get_client_ip = lambda: "127.0.0.1"
    run.server_device = "cpu"  # A GPU that is open does not survive the fork.
    failure_path().unlink(missing_ok=True)
    # The simulator runs once in a process. The fork takes over the channel until it ends.
    with tempfile.TemporaryDirectory(dir=short_private_folder()) as folder:
        server = multiprocessing.get_context("fork").Process(target=simulate, args=(Path(folder), run))
        server.start()
        server.join()
    if failure_path().exists():
        raise Failure(f"lost a client: {failure_path().read_text(errors='replace')}")
