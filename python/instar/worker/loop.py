"""A worker's main loop: one reply for each request, until Instar closes the channel."""

from __future__ import annotations

import contextlib
import importlib
import sys
from typing import Protocol

from instar.worker.channel import Channel
from instar.worker.failures import describe_failure
from instar.worker.protocol import RESULT, Message, encode_reply


class Adapter(Protocol):
    """What `make_adapter(channel)` returns in each module instar.adapters.NAME.adapter."""

    def handle(self, request: Message) -> list[bytes]:
        """Returns the blocks of the result."""

    def close(self) -> None:
        """Called after the last request."""


def serve(adapter_name: str) -> None:
    channel = Channel()
    adapter: Adapter | None = None
    while (request := channel.receive()) is not None:
        try:
            # The import comes this late so that a missing package is reported like any other failure.
            if adapter is None:
                module = importlib.import_module(f"instar.adapters.{adapter_name}.adapter")
                adapter = module.make_adapter(channel)
            reply = encode_reply(RESULT, blocks=adapter.handle(request))
        except BaseException as error:  # The user's code may call sys.exit.
            reply = encode_reply(*describe_failure(error))
        with contextlib.suppress(Exception):  # It may also have closed stderr.
            sys.stderr.flush()
        channel.send(reply)
    if adapter is not None:
        adapter.close()
