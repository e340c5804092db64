"""Runs a Flower strategy on Flower's simulation runtime, with Instar between the clients and the strategy."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from flwr.app import Message, MessageType
from flwr.common import ndarrays_to_parameters, parameters_to_ndarrays
from flwr.server import Server, SimpleClientManager
from flwr.server.compat.grid_client_proxy import GridClientProxy
from flwr.serverapp import Grid
from flwr.serverapp.strategy import Strategy

from instar.adapters.federated.remote import Rounds, check_clients_can_train, to_layers
from instar.adapters.federated.requests import FederatedAdapter
from instar.adapters.federated.run import Run
from instar.adapters.flower.client import ROWS_KEY, from_record, to_record
from instar.adapters.flower.runtime import runtime_for
from instar.adapters.flower.strategy import make_strategy
from instar.worker.channel import Channel
from instar.worker.failures import Failure, Mistake


def client_failed(reason: object) -> Failure:
    """Flower would carry on without that client, and a model that never trains passes every relation."""
    return Failure(f"lost a client: {str(reason).strip().splitlines()[-1][:300]}")


class TamperingGrid(Grid):
    """The runtime's grid, with only this run's nodes."""

    def __init__(self, grid: Grid, rounds: Rounds) -> None:
        self.grid, self.rounds = grid, rounds

    @property
    def run(self) -> Any:
        return self.grid.run

    def create_message(self, *arguments: Any, **keywords: Any) -> Any:
        return self.grid.create_message(*arguments, **keywords)

    def get_node_ids(self) -> list[int]:
        return sorted(self.rounds.names)

    def refuse(self, *arguments: Any) -> NoReturn:
        raise Mistake("a strategy must reach its clients through grid.send_and_receive, for attacks to apply")

    set_run = push_messages = pull_messages = refuse

    def send_and_receive(self, messages: Iterable[Message], *, timeout: float | None = None) -> list[Message]:
        replies = list(self.grid.send_and_receive(messages))  # The run's own timeout covers this.
        for reply in replies:
            if reply.has_error():
                raise client_failed(reply.error.reason)
        trained = {
            each.metadata.src_node_id: each
            for each in replies
            if each.metadata.message_type == MessageType.TRAIN
        }
        if not trained:
            return replies
        if len(trained) < len(replies):
            raise Mistake("a strategy must send each client one train message at a time, and nothing with it")
        layers = {node: from_record(*reply.content.array_records.values()) for node, reply in trained.items()}
        delivered = []
        for node, rows, edited in self.rounds.deliver(layers):
            content = trained[node].content
            content[next(iter(content.array_records))] = to_record(edited)
            content["metrics"][ROWS_KEY] = rows
            delivered.append(trained[node])
        return delivered


class TamperingStrategy:
    """Around a strategy of flwr.server.strategy, whose server asks each client on a thread of its own."""

    def __init__(self, strategy: Any, rounds: Rounds, initial: Any) -> None:
        self.strategy, self.rounds, self.initial = strategy, rounds, initial

    def __getattr__(self, name: str) -> Any:
        return getattr(self.strategy, name)

    def initialize_parameters(self, client_manager: Any) -> Any:
        self.strategy.initialize_parameters(client_manager)
        return self.initial

    def aggregate_fit(self, number: int, results: list[Any], failures: list[Any]) -> Any:
        if failures:
            raise client_failed(failures[0])
        trained = {proxy.node_id: (proxy, result) for proxy, result in results}
        layers = {proxy.node_id: parameters_to_ndarrays(result.parameters) for proxy, result in results}
        delivered = []
        for node, rows, edited in self.rounds.deliver(layers):
            result = trained[node][1]
            result.parameters, result.num_examples = ndarrays_to_parameters(list(edited.values())), rows
            delivered.append(trained[node])
        return self.strategy.aggregate_fit(number, delivered, failures)

    def evaluate(self, number: int, parameters: Any) -> Any:
        self.rounds.end(number, parameters_to_ndarrays(parameters))
        return self.strategy.evaluate(number, parameters)


def serve_legacy(strategy: Any, grid: Grid, rounds: Rounds, initial: Any) -> None:
    clients = SimpleClientManager()
    for node in sorted(rounds.names):
        clients.register(GridClientProxy(node, grid, grid.run.run_id))
    server = Server(client_manager=clients, strategy=TamperingStrategy(strategy, rounds, initial))
    server.fit(rounds.run.rounds, timeout=None)


def train(run: Run) -> None:
    check_clients_can_train(run)
    layers = to_layers(run.shapes, run.global_weights())
    initial = ndarrays_to_parameters(list(layers.values()))
    seed_generators(run)
    strategy = make_strategy(run.settings, ndarrays_to_parameters(list(layers.values())))
    runtime = runtime_for(len(run.client_ids), run.settings["jobs"])
    rounds = Rounds(run, [runtime.nodes[client_id] for client_id in run.client_ids])
    seed_generators(run)  # Again, since starting the runtime draws from them.
    if isinstance(strategy, Strategy):
        strategy.start(
            grid=TamperingGrid(runtime.grid, rounds),
            initial_arrays=to_record(layers),
            num_rounds=run.rounds,
            evaluate_fn=lambda number, record: rounds.end(number, from_record(record)),
        )
    else:
        serve_legacy(strategy, runtime.grid, rounds, initial)


def seed_generators(run: Run) -> None:
    """Flower samples clients and draws noise from the global ones."""
    random.seed(run.settings["seed"])
    np.random.seed(run.settings["seed"] % 2**32)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(run.settings["seed"])


def make_adapter(channel: Channel) -> FederatedAdapter:
    return FederatedAdapter(channel, train)
