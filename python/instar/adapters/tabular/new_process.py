"""Saves a fitted model and asks it in another interpreter, as a server would."""

from __future__ import annotations

import inspect
import io
import os
import pickle
import subprocess
import sys
import tempfile
from typing import Any

from instar.adapters.tabular.replies import Answer
from instar.adapters.tabular.run import ask
from instar.adapters.user_code import import_file, is_own_code
from instar.worker.failures import PACKAGE_FOLDER, Failure, summary


def depends_on_process(function: Any) -> bool:
    names = function.__code__.co_names
    is_mutable = (isinstance(function.__globals__.get(name), (dict, list, set)) for name in names)
    return (
        "hash" in names
        or "set" in names
        or any(is_mutable)
        or any(map(inspect.iscode, function.__code__.co_consts))
    )


class OwnCodeFinder(pickle.Pickler):
    found = False

    def reducer_override(self, thing: Any) -> Any:
        if inspect.isfunction(thing):
            self.found |= is_own_code(thing) and depends_on_process(thing)
        elif inspect.isclass(thing):
            self.found |= is_own_code(thing)
        return NotImplemented


def save(model: Any) -> tuple[bytes, bool]:
    """Also tells whether it holds code of the user's that another process could run differently."""
    saved = io.BytesIO()
    pickler = OwnCodeFinder(saved)
    pickler.dump(model)
    return saved.getvalue(), pickler.found


def ask_there(saved: bytes, file: str, kind: str, rows: Any) -> Answer:
    # Text hashes differently in each process, unless the user has pinned that.
    hash_seed = os.environ.get("PYTHONHASHSEED", "0")
    environment = {**os.environ, "PYTHONHASHSEED": "1" if hash_seed == "0" else hash_seed}
    path = [os.path.dirname(PACKAGE_FOLDER), *sys.path]
    start = f"import sys; sys.path = {path!r}; import {__name__} as here; here.main()"
    with tempfile.NamedTemporaryFile() as exchange:
        pickle.dump((saved, file, kind, rows), exchange)
        exchange.flush()
        done = subprocess.run([sys.executable, "-B", "-c", start, exchange.name], env=environment)
        exchange.seek(0)
        answer = pickle.load(exchange)
    if not isinstance(answer, Answer):
        raise Failure(f"failed in a new process: {answer if isinstance(answer, str) else done.returncode}")
    return answer


def main() -> None:
    with open(sys.argv[1], "rb") as exchange:
        saved, file, kind, rows = pickle.load(exchange)
    answer: Answer | str
    try:
        if file:
            import_file(file)
        answer = ask(pickle.loads(saved), kind, rows)
    except Exception as error:
        answer = summary(error)
    with open(sys.argv[1], "wb") as result:
        pickle.dump(answer, result)
