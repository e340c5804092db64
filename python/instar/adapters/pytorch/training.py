"""A client's local training and the evaluation of a model, which are the same in every framework."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from instar.adapters.federated.rows import read_epoch
from instar.adapters.pytorch.networks import (
    federated_tensors,
    input_type,
    make_network,
    seed_generators,
    seeded,
)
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


def read_tensors(block: bytes, rows: dict[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    x, y = read_epoch(block, rows)
    return torch.from_numpy(x.astype(input_type(rows), copy=False)), torch.from_numpy(y)


def row_losses(outputs: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    if truth.is_floating_point():
        return (outputs[:, 0] - truth).square()
    return cross_entropy(outputs, truth, reduction="none")


def flatten(tensors: Iterable[torch.Tensor]) -> torch.Tensor:
    return torch.cat([tensor.reshape(-1) for tensor in tensors])


def initial_model(settings: dict[str, Any]) -> tuple[dict[str, tuple[int, ...]], np.ndarray]:
    tensors = federated_tensors(make_network(settings))
    # Frameworks turn the mean of arrays without dimensions into a number, and then refuse it.
    shapes = {name: tuple(tensor.shape) or (1,) for name, tensor in tensors.items()}
    return shapes, flatten(tensors.values()).detach().cpu().numpy()


@contextlib.contextmanager
def allowing_one_row(model: nn.Module) -> Iterator[None]:
    """A batch normalization that sees one value a channel would raise. It uses its running statistics."""

    def choose_mode(layer: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        layer.train(inputs[0].numel() > inputs[0].shape[1])

    layers = [each for each in model.modules() if isinstance(each, nn.modules.batchnorm._BatchNorm)]
    hooks = {layer: layer.register_forward_pre_hook(choose_mode) for layer in layers if layer.training}
    yield
    for layer, hook in hooks.items():
        hook.remove()
        layer.train()


class Learner:
    def __init__(self, settings: dict[str, Any], weights: np.ndarray) -> None:
        self.settings = settings
        self.device = find_device(settings["device"])
        self.model = make_network(settings).to(self.device)
        tensors = federated_tensors(self.model).values()
        sizes = [tensor.numel() for tensor in tensors]
        if sum(sizes) != len(weights):
            raise Mistake(f"model '{settings['model_name']}' has another size each time that it is made")
        parts = torch.tensor(weights, dtype=torch.float32, device=self.device).split(sizes)
        with torch.no_grad():
            for tensor, part in zip(tensors, parts):
                tensor.copy_(part.view_as(tensor))

    def batches(self, blocks: Iterable[bytes], size: int) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        for block in blocks:
            inputs, labels = read_tensors(block, self.settings["rows"])
            for batch, truth in zip(inputs.split(size), labels.split(size)):
                yield batch.to(self.device), truth.to(self.device)

    def outputs(self, batch: torch.Tensor) -> torch.Tensor:
        with allowing_one_row(self.model) if len(batch) == 1 else contextlib.nullcontext():
            answer = self.model(batch)
        logits = answer[0] if isinstance(answer, tuple) else getattr(answer, "logits", answer)
        wanted = (len(batch), self.settings["rows"]["outputs"])
        found = tuple(logits.shape) if isinstance(logits, torch.Tensor) else type(logits).__name__
        is_one_number = wanted[1] == 1 and found == wanted[:1]
        if found != wanted and not is_one_number:
            raise Mistake(
                f"model '{self.settings['model_name']}' must give a tensor of the shape {wanted} for a batch "
                f"of {tuple(batch.shape)}, and gave {found}"
            )
        return torch.reshape(logits, wanted)

    def train(self, epochs: Iterable[bytes], seed: int, proximal_mu: float = 0) -> tuple[np.ndarray, float]:
        """The new weights, and the batches' mean loss. `proximal_mu` is FedProx's pull towards the start."""
        make_optimizer = getattr(torch.optim, self.settings["optimizer"])
        optimizer = make_optimizer(self.model.parameters(), lr=self.settings["client_lr"])
        start = flatten(self.model.parameters()).detach() if proximal_mu else 0
        seed_generators(seed)
        if self.device.type != "cpu":
            torch.manual_seed(seed)
        self.model.train()
        losses = []
        for batch, truth in self.batches(epochs, self.settings["client_batch_size"]):
            optimizer.zero_grad()
            loss = row_losses(self.outputs(batch), truth).mean()
            losses.append(loss.detach())
            if proximal_mu:
                loss = loss + proximal_mu / 2 * (flatten(self.model.parameters()) - start).square().sum()
            loss.backward()
            optimizer.step()
        weights = flatten(federated_tensors(self.model).values())  # A model may have replaced a buffer.
        return weights.detach().cpu().numpy(), torch.stack(losses).mean().item()

    @torch.no_grad()
    def score(self, block: bytes) -> tuple[np.ndarray, np.ndarray]:
        """Each row's predicted class and loss."""
        self.model.eval()
        predictions, losses = [], []
        with seeded(self.settings["seed"]):
            for batch, truth in self.batches([block], self.settings["server_batch_size"]):
                logits = self.outputs(batch)
                predictions.append(logits.argmax(1))
                losses.append(row_losses(logits, truth))
        return torch.cat(predictions).cpu().numpy(), torch.cat(losses).float().cpu().numpy()

    def evaluate(self, block: bytes) -> tuple[float, float]:
        """The mean loss and the accuracy, which is 0 for a numeric target."""
        predictions, losses = self.score(block)
        labels = read_epoch(block, self.settings["rows"])[1]
        return float(losses.mean(dtype=np.float64)), float(np.mean(predictions == labels))
