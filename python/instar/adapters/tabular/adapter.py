"""Answers the requests that src/tabular/subjects/adapter.h describes."""

from __future__ import annotations

import contextlib
import gc
import json
from collections.abc import Iterator

from instar.adapters.tabular.loading import make_maker
from instar.adapters.tabular.replies import Declined, declined_reply
from instar.adapters.tabular.run import Run, Subject
from instar.adapters.tabular.study import study
from instar.adapters.tabular.task import Task, read_task
from instar.adapters.tabular.usages import USAGES
from instar.worker.channel import Channel
from instar.worker.protocol import Message


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """A framework's import makes many objects that last, and collections would only walk them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def answer_task(subject: Subject, task: Task, labels: str, usage: str, model: str) -> list[bytes]:
    run = Run(subject, task, labels_as_text=labels == "text", model_use=model)
    try:
        return run.reply(USAGES[usage](run))
    except Declined as reason:
        return declined_reply(task.test.count, str(reason))


class TabularAdapter:
    subject: Subject

    def handle(self, request: Message) -> list[bytes]:
        if request.name == "load":
            with collector_paused():
                self.subject = Subject(make_maker(*request.arguments))
            return []
        task = read_task(request.blocks)
        if request.name == "study":
            return [json.dumps(study(self.subject, task, *request.arguments)).encode()]
        return answer_task(self.subject, task, *request.arguments)

    def close(self) -> None:
        """Python exits in the usual way, so the learner's exit handlers run."""


def make_adapter(channel: Channel) -> TabularAdapter:
    return TabularAdapter()
