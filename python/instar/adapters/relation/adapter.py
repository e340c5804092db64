"""Answers the requests that src/tabular/relations/own/own_code.h describes."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import replace
from functools import cache
from types import ModuleType

from instar.adapters.relation.calling import Change
from instar.adapters.tabular.task import read_task
from instar.adapters.user_code import find_member, import_file
from instar.api.relations import Relation, relation
from instar.worker.channel import Channel
from instar.worker.failures import Mistake
from instar.worker.protocol import Message


@cache
def load_file(path: str) -> ModuleType:
    return import_file(path)


@cache
def load(target: str) -> Change:
    path, _, member = target.rpartition(":")
    module = load_file(path)
    found = find_member(module, member, path)
    try:
        found = found if isinstance(found, Relation) else relation(found, name=member)
    except ValueError as error:
        raise Mistake(f"{target}: {error}") from None
    return Change(replace(found, name=found.name or member), getattr(module, "__layout__", None))


def describe(own: Relation) -> bytes:
    label = None if own.label is None else str(own.label)
    return json.dumps({"name": own.name, "expect": own.expect, "label": label, "on": own.on}).encode()


class RelationAdapter:
    def handle(self, request: Message) -> list[bytes]:
        target, *arguments = request.arguments
        change = load(target)
        if request.name == "describe":
            return [describe(change.relation)]
        seed, kind = arguments
        return change.apply(read_task(request.blocks), kind, int(seed))

    def close(self) -> None:
        """Nothing is left open."""


def make_adapter(channel: Channel) -> RelationAdapter:
    sys.path.insert(0, os.getcwd())
    return RelationAdapter()
