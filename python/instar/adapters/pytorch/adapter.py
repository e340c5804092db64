"""FedAvg in plain PyTorch."""

from __future__ import annotations

import torch

from instar.adapters.federated.requests import FederatedAdapter
from instar.adapters.federated.run import Run
from instar.adapters.pytorch.training import Learner
from instar.worker.channel import Channel


def train(run: Run) -> None:
    weights = run.global_weights()
    for _ in range(run.rounds):
        trained = (
            (client, Learner(run.settings, weights).train(run.epochs(client), run.training_seed(client))[0])
            for client in run.cohort()
        )
        total, rows = torch.zeros(len(weights), dtype=torch.float64), 0
        for upload in run.tamper(trained):
            total.add_(torch.from_numpy(upload.weights), alpha=upload.rows)
            rows += upload.rows
        weights = (total / rows).float().numpy()
        run.end_round(weights)


def make_adapter(channel: Channel) -> FederatedAdapter:
    return FederatedAdapter(channel, train)
