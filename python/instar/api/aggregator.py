"""instar.check_aggregator"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from instar.api.process import as_list
from instar.api.result import Result
from instar.api.shipping import name_of
from instar.api.workspace import Workspace


def check_aggregator(
    fn: Any,
    kind: Literal["mean", "robust"] = "mean",
    byzantine: int | None = None,
    *,
    clients: int | None = None,
    require: Iterable[str] | str | None = None,
    timeout: float | None = None,
    **options: Any,
) -> Result:
    """Tests a function that combines clients' updates, on rounds that Instar draws.

    `fn(updates, sizes)` gets an array with a row for each client and their numbers of examples, and returns
    one row. It may also take the updates alone, as byzfl's rules do, or be a function or a strategy of
    Flower's. Bind any further arguments with `functools.partial`.

    kind: "mean" for a weighted average; "robust" for a rule that withstands `byzantine` bad clients, or one.
    clients: how many a round has. Left out, it varies.
    require: advisory relations that must hold too.
    timeout: seconds for one call.

    The options are `only`, `skip`, `seed`, `jobs`, `strict` and `output`, as in `check`.
    """
    keys = {"kind": kind, "byzantine": byzantine, "clients": clients, "timeout": timeout}
    config = {key: value for key, value in keys.items() if value is not None}
    with Workspace(name_of(getattr(fn, "func", fn)), **options) as workspace:
        return workspace.run(
            {"aggregator": workspace.ship(fn), **config, "testing": {"require": as_list(require)}}
        )
