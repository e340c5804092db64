"""The messages between Instar and a worker, as src/exec/protocol.h describes them."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

SIZE_BYTES = 8
RESULT, MISTAKE, FAILURE, CALL = "result", "mistake", "failure", "call"


class Message(NamedTuple):
    name: str  # The name of a request, or the kind of a reply.
    arguments: tuple[str, ...]
    blocks: list[memoryview]


def split_blocks(data: bytes) -> Iterator[memoryview]:
    rest = memoryview(data)
    while rest:
        end = SIZE_BYTES + int.from_bytes(rest[:SIZE_BYTES], sys.byteorder)
        yield rest[SIZE_BYTES:end]
        rest = rest[end:]


def read_texts(block: bytes) -> tuple[str, ...]:
    return tuple(block.decode(errors="surrogateescape").split("\0")[:-1])


def decode(data: bytes) -> Message:
    head, *blocks = split_blocks(data)
    words = read_texts(bytes(head))
    return Message(words[0], words[1:], blocks)


def encode_reply(kind: str, text: str = "", blocks: Iterable[bytes] = ()) -> bytes:
    head = f"{kind}\0{text}\0".encode(errors="backslashreplace")
    return b"".join(
        part for block in (head, *blocks) for part in (len(block).to_bytes(SIZE_BYTES, sys.byteorder), block)
    )
