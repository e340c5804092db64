"""Instar's pytest plugin. It imports nothing of Instar's, so a run that does not use it pays nothing."""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path
from typing import Any


def case_of(item: Any) -> Any:
    case = item.callspec.params.get("case") if hasattr(item, "callspec") else None
    return case if type(case).__module__ == "instar.api.pytest_cases" else None


def pytest_collection_finish(session: Any) -> None:
    """Tells each check which of its cases are left, and under xdist where its workers meet."""
    if "instar.api.pytest_cases" not in sys.modules:
        return
    items_of_check: dict[Any, list[Any]] = {}
    for item in filter(case_of, session.items):
        items_of_check.setdefault(case_of(item).shared, []).append(item)
    for check, items in items_of_check.items():
        check.selected = list(dict.fromkeys(case_of(item).name for item in items))
        # Each of xdist's workers has a folder of its own, inside one that is new for this run.
        if hasattr(session.config, "workerinput") and (own := session.config.option.basetemp):
            digest = hashlib.sha256(f"{session.config.workerinput['testrunuid']} {items[0].nodeid}".encode())
            check.exchange = Path(own).parent / f"instar-{digest.hexdigest()}"
