"""A client's local training, which is the same in every framework."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from instar.adapters.federated.rows import read_epoch
from instar.adapters.pytorch import models
from instar.worker.failures import Mistake, summary

os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # Deterministic products on a GPU need it.
torch.set_num_threads(1)
torch.use_deterministic_algorithms(True)
torch.backends.cudnn.allow_tf32 = False


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name.lower())
        torch.zeros(1, device=device).item()
    except Exception as error:  # Each kind of device has its own.
        raise Mistake(f"device '{name}' cannot be used; try cpu. PyTorch raised {summary(error)}") from None
    return device


class Learner:
    def __init__(self, settings: dict[str, Any], weights: np.ndarray) -> None:
        self.settings = settings
        self.device = find_device(settings["device"])
        self.model = models.build(settings["model_name"], settings["channels"], settings["classes"])
        self.model.to(self.device)
        self.start = torch.tensor(weights, dtype=torch.float32, device=self.device)
        with torch.no_grad():
            parts = self.start.split(list(settings["tensors"].values()))
            for parameter, part in zip(self.model.parameters(), parts):
                parameter.copy_(part.view_as(parameter))

    def vector(self) -> torch.Tensor:
        return torch.nn.utils.parameters_to_vector(self.model.parameters())

    def batches(self, epochs: Iterable[bytes]) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        size = self.settings["client_batch_size"]
        for epoch in epochs:
            x, y = map(torch.from_numpy, read_epoch(epoch, self.settings["rows"]))
            for batch, truth in zip(x.split(size), y.split(size)):
                yield batch.to(self.device), truth.to(self.device)

    def train(self, epochs: Iterable[bytes], proximal_mu: float = 0) -> tuple[np.ndarray, float]:
        """The new weights, and the batches' mean loss. `proximal_mu` is FedProx's pull towards the start."""
        make_optimizer = getattr(torch.optim, self.settings["optimizer"])
        optimizer = make_optimizer(self.model.parameters(), lr=self.settings["client_lr"])
        losses = []
        for batch, truth in self.batches(epochs):
            optimizer.zero_grad()
            loss = cross_entropy(self.model(batch), truth)
            losses.append(loss.detach())
            if proximal_mu:
                loss = loss + proximal_mu / 2 * (self.vector() - self.start).square().sum()
            loss.backward()
            optimizer.step()
        return self.vector().detach().cpu().numpy(), torch.stack(losses).mean().item()

    @torch.no_grad()
    def evaluate(self, epoch: bytes) -> tuple[float, float]:
        """The mean loss and the accuracy."""
        loss = correct = rows = 0.0
        for batch, truth in self.batches([epoch]):
            logits = self.model(batch)
            loss += cross_entropy(logits, truth, reduction="sum").item()
            correct += (logits.argmax(1) == truth).sum().item()
            rows += len(truth)
        return loss / rows, correct / rows
