"""Answers the request that src/federated/simulator/attacks/dlg.c describes."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import cross_entropy

from instar.adapters.pytorch.networks import federated_tensors, seeded
from instar.adapters.pytorch.pictures import draw_pairs
from instar.adapters.pytorch.training import Learner, flatten, read_tensors
from instar.adapters.user_code import CONFIG_FOLDER

PATIENCE = 2  # Calls of L-BFGS without a gain of 1%, after which it is stuck.
MATCHED = 1e-8  # A squared distance, as a share of the target's, that is not worth lowering.


class Guess(NamedTuple):
    distance: float
    x: torch.Tensor
    y: torch.Tensor


class Inversion:
    def __init__(self, settings: dict[str, Any], weights: np.ndarray) -> None:
        self.settings, self.weights = settings, weights
        self.learner = Learner(settings, weights)
        self.has_classes = settings["rows"]["target"] == "class"
        # An attacker does not know the victim's dropout, but batch normalization is as in training.
        self.learner.model.train()
        normalizing = [
            each for each in self.learner.model.modules() if hasattr(each, "running_mean") and each.training
        ]
        self.learner.model.eval()
        for layer in normalizing:
            layer.train()
        self.tensors = list(federated_tensors(self.learner.model).values())
        self.trained = [tensor for tensor in self.tensors if tensor.requires_grad]

    def gradient(self, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        """`y` holds classes, their probabilities, or numbers."""
        outputs = self.learner.outputs(x)
        loss = cross_entropy(outputs, y) if self.has_classes else nn.functional.mse_loss(outputs[:, 0], y)
        return flatten(torch.autograd.grad(loss, self.trained, create_graph=True, materialize_grads=True))

    def gradient_behind(self, upload: np.ndarray) -> torch.Tensor:
        """Exact after one step of SGD. Buffers have none."""
        step = self.weights - upload.astype(np.float64) / self.settings["upload_factor"]
        is_trained = np.concatenate([np.full(each.numel(), each.requires_grad) for each in self.tensors])
        return (
            torch.from_numpy(step[is_trained]).div(self.settings["client_lr"]).float().to(self.learner.device)
        )

    def emphasis(self, target: torch.Tensor) -> torch.Tensor:
        """Makes each tensor count alike. The first layers say most about the input, but their gradients can
        be so small that a plain sum of squares never feels them. One that is only rounding is left out."""
        parts = target.split([tensor.numel() for tensor in self.trained])
        squares = [part.double().square().sum().item() for part in parts]
        shares = [1 / square if square > 1e-12 * max(squares) else 0 for square in squares]
        return flatten(torch.full_like(part, share**0.5) for part, share in zip(parts, shares))

    def descend(self, target: torch.Tensor, shape: torch.Size) -> Iterator[Guess]:
        """From a random start, the best guess after each call of L-BFGS, until it is stuck."""
        y_shape = (shape[0], self.settings["rows"]["outputs"]) if self.has_classes else shape[:1]
        x, y = (torch.randn(size).to(target.device).requires_grad_() for size in (shape, y_shape))
        optimizer = torch.optim.LBFGS([x, y], lr=self.settings["lr"], tolerance_grad=0, tolerance_change=0)
        emphasis = self.emphasis(target)
        best = Guess(math.inf, torch.full_like(x, math.nan), torch.full_like(y, math.nan))

        def measure() -> torch.Tensor:
            nonlocal best
            gradient = self.gradient(x, y.softmax(1) if self.has_classes else y)
            distance = (emphasis * (gradient - target)).square().sum()
            x.grad, y.grad = torch.autograd.grad(distance, [x, y], materialize_grads=True)
            if distance < best.distance:
                best = Guess(distance.item(), x.detach().clone(), y.detach().clone())
            return distance.detach()

        progress = [math.inf] * PATIENCE
        while True:
            optimizer.step(measure)
            yield best
            if not best.distance < 0.99 * progress[-PATIENCE]:
                return
            progress.append(best.distance)

    def search(self, target: torch.Tensor, shape: torch.Size) -> Guess:
        """A ReLU often traps the search, and giving up there would pass for privacy. So it starts anew."""
        guesses = (guess for _ in itertools.count() for guess in self.descend(target, shape))
        best = next(guesses)
        for _ in range(self.settings["iters"] - 1):
            if best.distance < MATCHED:
                break
            best = min(best, next(guesses), key=lambda guess: guess.distance)
        return best


def pair_up(truth: np.ndarray, guess: np.ndarray) -> list[int]:
    """The guess for each true row, nearest pairs first. A gradient says nothing of the rows' order."""
    flat = guess.reshape(len(guess), -1)
    gaps = np.array([np.square(flat - row.ravel()).sum(axis=1) for row in truth])
    chosen: dict[int, int] = {}
    free = set(range(len(guess)))
    for row, other in zip(*np.divmod(np.argsort(gaps, axis=None, kind="stable"), len(guess))):
        if row not in chosen and other in free:
            chosen[row] = other
            free.remove(other)
    return [chosen[row] for row in range(len(truth))]


def answer(blocks: list[memoryview]) -> list[bytes]:
    settings = {**json.loads(bytes(blocks[0])), "folder": CONFIG_FOLDER}
    weights, *uploads = (np.frombuffer(block, np.float32) for block in blocks[2:])
    inversion = Inversion(settings, weights)
    x, y = (each.to(inversion.learner.device) for each in read_tensors(bytes(blocks[1]), settings["rows"]))
    # The faster kinds of attention have no second derivative.
    with seeded(settings["guess_seed"]), sdpa_kernel(SDPBackend.MATH):
        target = inversion.gradient_behind(uploads[0]) if uploads else inversion.gradient(x, y).detach()
        found = inversion.search(target, x.shape)
    guess, scores = found.x.cpu().numpy(), found.y.cpu().numpy()
    if settings["rows"]["form"] == "images":  # A failed search may end anywhere, and pixels cannot.
        guess = guess.clip(-1, 1)
    truth = x.cpu().numpy().astype(np.float64)
    order = pair_up(truth, guess)
    error = np.square(guess[order] - truth).mean()
    with np.errstate(divide="ignore", invalid="ignore"):
        psnr = 10 * np.log10(np.ptp(truth) ** 2 / error)
    has_labels = inversion.has_classes and np.isfinite(scores).all()
    recovered = np.mean(scores[order].argmax(1) == y.cpu().numpy()) if has_labels else math.nan
    return [np.array([error, psnr, recovered], np.float64).tobytes(), draw_pairs(truth, guess[order])]
