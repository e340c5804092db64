"""Flower's simulation runtime, kept to this machine and alive between runs."""

from __future__ import annotations

import logging
import os
import queue
import sys
import threading
import time
import traceback
from typing import Any

import ray
from flwr.serverapp import ServerApp
from flwr.simulation import run_simulation
from ray._private.node import Node

from instar.adapters.federated.remote import short_private_folder
from instar.adapters.flower.client import make_app
from instar.worker.failures import PACKAGE_FOLDER, Failure

# Spare nodes cost little, and a new runtime several seconds.
LEAST_NODES, LEAST_ACTORS = 32, 4


def start_ray(actors: int) -> None:
    # Even with the dashboard and usage statistics off, Ray's API server asks the clouds' metadata addresses
    # where it runs. No option prevents that, and nothing here needs it, nor the autoscaler's monitor.
    for unwanted in ("start_api_server", "start_monitor"):
        if not hasattr(Node, unwanted):
            raise Failure(f"cannot keep Ray {ray.__version__} off the network; see docs/frameworks.md")
        setattr(Node, unwanted, lambda *arguments, **keywords: None)
    # Actors import first from the folder that Ray starts in, so that must hold our package, not a user's.
    users_folder = os.getcwd()
    os.chdir(os.path.dirname(PACKAGE_FOLDER))
    try:
        connect(actors)
    finally:
        os.chdir(users_folder)


def connect(actors: int) -> None:
    ray.init(
        address="local",
        num_cpus=actors,
        num_gpus=0,
        resources={"TPU": 0},  # Finding their type takes a metadata request as well.
        include_dashboard=False,
        log_to_driver=False,
        logging_level=logging.ERROR,
        _temp_dir=short_private_folder(),
    )


class Runtime:
    """Its ServerApp only lends out the grid. The clients keep no state, so runs cannot affect each other."""

    def __init__(self, clients: int, jobs: int) -> None:
        self.size = max(clients, LEAST_NODES)
        self.stopping = threading.Event()
        self.grids: queue.Queue[Any] = queue.Queue()
        start_ray(min(jobs, max(clients, LEAST_ACTORS)))  # On this thread: Ray's processes end with it.
        self.thread = threading.Thread(target=self.simulate, daemon=True)
        self.thread.start()
        self.grid = self.grids.get()
        while len(nodes := list(self.grid.get_node_ids())) < self.size:
            time.sleep(0.01)
        self.nodes: list[int] = sorted(nodes)

    def lend_grid(self, grid: Any, context: Any) -> None:
        self.grids.put(grid)
        self.stopping.wait()

    def simulate(self) -> None:
        server = ServerApp()
        server.main()(self.lend_grid)
        resources = {"client_resources": {"num_cpus": 1, "num_gpus": 0}}
        try:
            run_simulation(server, make_app(), self.size, backend_config=resources)
        except BaseException:
            # The strategy would wait for its replies for ever.
            traceback.print_exc()
            sys.stderr.flush()
            os._exit(1)

    def stop(self) -> None:
        self.stopping.set()
        self.thread.join()


running: Runtime | None = None


def runtime_for(clients: int, jobs: int) -> Runtime:
    global running
    if running and running.size < clients:
        running.stop()
        running = None
    running = running or Runtime(clients, jobs)
    return running
