"""Runs the ClientApp in a process of its own, so that it shares no variable with the ServerApp."""

from __future__ import annotations

import multiprocessing
import os
import traceback
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from flwr.app import Message
from flwr.clientapp import ClientApp

from instar.adapters.flower_app.project import load_component
from instar.adapters.program.preloading import Import, ImportRecorder
from instar.adapters.seeding import seed_generators
from instar.adapters.user_code import is_own_file
from instar.worker.failures import Failure, Mistake, describe_failure, summary
from instar.worker.protocol import MISTAKE


class Answer(NamedTuple):
    reply: Any  # None if the client raised.
    context: Any
    error: str | None = None  # With the last lines of the app's own code that led to it.
    is_unhandled: bool = False  # The app has no function for this type of message.


def answer(app: Any, message: Any, context: Any) -> Answer:
    try:
        reply = app(message=message, context=context)
        if not isinstance(reply, Message):
            raise TypeError(f"the ClientApp returned {type(reply).__name__}, not a Message")
        return Answer(reply, context)
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_own_file(frame.filename)]
        text = "".join([summary(error), "\n", *traceback.format_list(frames[-3:])]).rstrip()
        return Answer(None, context, text, not frames and "function registered" in text)


def serve(pipe: Connection, reference: str, seed: int) -> None:
    recorder = ImportRecorder()
    try:
        seed_generators(seed, "client")
        app = load_component(reference, ClientApp)
        while request := pipe.recv():
            message, context, stream = request
            seed_generators(seed, *stream)
            pipe.send(answer(app, message, context))
        pipe.send(recorder.installed())
    except BaseException as error:
        kind, text = describe_failure(error)
        pipe.send(Mistake(text) if kind == MISTAKE else Failure(text))
        pipe.recv()  # A request may be on its way, and must not meet a closed pipe.


class ClientProcess:
    """One process serves all the nodes, as an actor of Flower's simulation does."""

    def __init__(self, reference: str, seed: int) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        if os.fork() == 0:
            try:
                self.pipe.close()
                serve(theirs, reference, seed)
            finally:
                os._exit(0)
        theirs.close()

    def ask(self, request: object) -> Any:
        try:
            self.pipe.send(request)
            result = self.pipe.recv()
        except (EOFError, OSError):
            raise Failure("lost its ClientApp, whose process died") from None
        if isinstance(result, Exception):
            raise result
        return result

    def answer(self, message: Any, context: Any, stream: tuple[object, ...]) -> Answer:
        """`stream` names the random numbers that the client draws."""
        result: Answer = self.ask((message, context, stream))
        return result

    def finish(self) -> list[Import]:
        """Returns the installed modules that it had to import."""
        imports: list[Import] = self.ask(None)
        return imports
