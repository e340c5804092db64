"""Flower's older Server, the one for a NumPyClient, gathers results from threads and in no fixed order."""

from __future__ import annotations

from functools import partial
from typing import Any

from flwr.server import SimpleClientManager, server

from instar.adapters.flower_app.grid import RecordingGrid


def gather_in_order(grid: RecordingGrid, gather: Any, client_instructions: Any, **options: Any) -> Any:
    results, failures = gather(client_instructions, **{**options, "max_workers": 1})
    if grid.is_stopped:  # Flower took that for a client's failure.
        grid.stop()
    places = {proxy.cid: place for place, (proxy, _) in enumerate(client_instructions)}
    return grid.in_order(sorted(results, key=lambda result: places[result[0].cid])), failures


def take_charge_of_order(grid: RecordingGrid) -> None:
    def wait_for(manager: Any, num_clients: int, timeout: int = 0) -> bool:
        if num_clients > len(grid.courier.contexts):
            grid.stop_for_lack_of_nodes()
        return bool(len(manager) >= num_clients)

    server.fit_clients = partial(gather_in_order, grid, server.fit_clients)
    server.evaluate_clients = partial(gather_in_order, grid, server.evaluate_clients)
    SimpleClientManager.wait_for = wait_for
