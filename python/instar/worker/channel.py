"""A worker's end of the channel that src/base/process.h describes."""

from __future__ import annotations

import os

from instar.worker import protocol

REQUESTS, REPLIES = 3, 4
LENGTH_BYTES = 8


class Channel:
    def __init__(self) -> None:
        for descriptor in (REQUESTS, REPLIES):
            os.set_inheritable(descriptor, False)
        self.requests, self.replies = os.fdopen(REQUESTS, "rb"), os.fdopen(REPLIES, "wb")

    def receive(self) -> protocol.Message | None:
        """Returns None once Instar has closed the channel."""
        length = self.requests.read(LENGTH_BYTES)
        return protocol.decode(self.requests.read(int.from_bytes(length, "little"))) if length else None

    def send(self, reply: bytes) -> None:
        self.replies.write(len(reply).to_bytes(LENGTH_BYTES, "little") + reply)
        self.replies.flush()

    def call(self, name: str, *blocks: bytes) -> memoryview:
        """Calls back into Instar in the middle of a request, and returns its answer."""
        self.send(protocol.encode_reply(protocol.CALL, name, blocks))
        answer = self.receive()
        if answer is None:
            os._exit(1)  # Instar has gone. A framework would catch an exception, or wait for its threads.
        return answer.blocks[0]

    def close(self) -> None:
        self.requests.close()
        self.replies.close()
