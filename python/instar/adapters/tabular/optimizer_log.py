"""Records the order of a PyTorch optimizer's steps, its scheduler's steps and the clipping of gradients."""

from __future__ import annotations

from typing import Any

BACKWARD, CLIP, STEP = "b", "c", "s"
SPENT = 1e-3  # Of the greatest learning rate.
ONLY_MEASURES = 1e3  # A limit so high is there to get the norm returned.
LENGTHS = ("T_max", "total_steps")


class OptimizerLog:
    def __init__(self) -> None:
        self.calls: list[str] = []
        self.optimizer: Any = None  # The first that steps, and its scheduler.
        self.scheduler: Any = None
        self.rates: list[float] = []
        self.n_scheduled = self.batch_size = 0

    def see_step(self, optimizer: Any) -> None:
        self.calls.append(STEP)
        self.optimizer = self.optimizer or optimizer
        if optimizer is self.optimizer:
            self.rates.append(max(float(group.get("lr") or 0) for group in optimizer.param_groups))

    def see_scheduler(self, scheduler: Any) -> None:
        if self.optimizer and scheduler.optimizer is self.optimizer:
            self.scheduler = self.scheduler or scheduler
            self.n_scheduled += scheduler is self.scheduler

    def see_forward(self, rows: Any) -> None:
        """The last batch before the first backward pass is one that trains."""
        if not self.calls and getattr(rows, "shape", None):
            self.batch_size = len(rows)

    def see_clipping(self, limit: Any) -> None:
        if limit < ONLY_MEASURES:
            self.calls.append(CLIP)

    def arrays(self) -> dict[str, Any]:
        calls = "".join(self.calls)
        clips = [calls.count(STEP), calls.count(CLIP), calls.count(CLIP + STEP)]
        if not self.scheduler:
            return {"clips": clips}
        length = sum(getattr(self.scheduler, name, 0) for name in LENGTHS)
        limit = SPENT * max(self.rates)
        n_spent = next((count for count, rate in enumerate(reversed(self.rates)) if rate >= limit), 0)
        return {
            "clips": clips,
            "schedule": [len(self.rates), self.n_scheduled, length, n_spent, self.batch_size],
        }
