"""The Grid that the ServerApp is given, in place of a SuperLink."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Iterable
from typing import Any, NoReturn

from flwr.app import Message
from flwr.serverapp import Grid

from instar.adapters.flower_app.courier import Courier
from instar.worker.failures import Failure, Mistake

# A server that asks this often and this long for the nodes, and sends nothing, waits for more.
WAITING_POLLS, WAITING_SECONDS = 8, 5


class Stop(BaseException):
    """Ends the ServerApp. It is no Exception, which an app might catch."""


class RecordingGrid(Grid):
    def __init__(self, courier: Courier, run: Any) -> None:
        self.courier = courier
        self.current_run = run
        self.replies: dict[str, Any] = {}
        self.message_ids = map(str, itertools.count(1))
        self.lock = threading.Lock()
        self.polls: list[float] = []
        self.is_stopped = False
        self.failure: Mistake | Failure | None = None

    def stop(self, failure: Mistake | Failure | None = None) -> NoReturn:
        self.is_stopped, self.failure = True, self.failure or failure
        raise Stop

    def stop_for_lack_of_nodes(self) -> NoReturn:
        self.stop(
            Mistake(
                f"the ServerApp waits for more than {len(self.courier.contexts)} nodes; raise num_clients"
            )
        )

    def set_run(self, run: Any) -> None:
        pass

    @property
    def run(self) -> Any:
        return self.current_run

    def create_message(
        self, content: Any, message_type: str, dst_node_id: int, group_id: str, ttl: float | None = None
    ) -> Any:
        return Message(content, dst_node_id, message_type, ttl=ttl, group_id=group_id)

    def get_node_ids(self) -> list[int]:
        if threading.current_thread() is threading.main_thread():  # Flower's own thread asks all the time.
            self.polls.append(time.monotonic())
            if len(self.polls) >= WAITING_POLLS and self.polls[-1] - self.polls[0] > WAITING_SECONDS:
                self.stop_for_lack_of_nodes()
        return [context.node_id for context in self.courier.contexts.values()]

    def push_messages(self, messages: Iterable[Any]) -> list[str]:
        ids: list[str] = []
        with self.lock:
            for message in messages:
                self.polls.clear()
                ids.append(next(self.message_ids))
                message.metadata.__dict__["_message_id"] = ids[-1]  # As Flower's own grids do.
                try:
                    self.replies[ids[-1]] = self.courier.deliver(message, opens_batch=len(ids) == 1)
                except (Mistake, Failure) as failure:
                    self.stop(failure)
        if self.courier.has_seen_enough:
            self.stop()
        return ids

    def pull_messages(self, message_ids: Iterable[str]) -> list[Any]:
        with self.lock:
            # The ids may come as a set, whose order differs from one process to the next.
            ready = sorted(self.replies.keys() & message_ids, key=int)
            return self.in_order([self.replies.pop(each) for each in ready])

    def send_and_receive(self, messages: Iterable[Any], *, timeout: float | None = None) -> list[Any]:
        return self.pull_messages(self.push_messages(messages))

    def in_order(self, replies: list[Any]) -> list[Any]:
        """Takes replies in the order of their messages."""
        if len(replies) < 2 or not self.courier.is_due("reverse_replies"):
            return replies
        self.courier.trace.n_reversed += self.courier.trace.exchanges[-1]["kind"] == "train"
        return replies[::-1]
