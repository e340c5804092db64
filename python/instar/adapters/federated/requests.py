"""Answers the request that src/federated/subjects/adapter.h describes."""

from __future__ import annotations

import os
from typing import Callable

from instar.adapters.federated.run import Run
from instar.worker.channel import Channel
from instar.worker.protocol import Message


class FederatedAdapter:
    """Does one run after another with a framework's `train`."""

    def __init__(self, channel: Channel, train: Callable[[Run], None]) -> None:
        self.channel, self.train = channel, train

    def handle(self, request: Message) -> list[bytes]:
        self.train(Run(self.channel, bytes(request.blocks[0])))
        return []

    def close(self) -> None:
        """Exits without waiting for the framework's threads. Instar removes its processes and files."""
        os._exit(0)
