"""Makes the user's tests for missing numbers see the gaps that were filled before them."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

from instar.adapters.tabular.forms import matrix, np
from instar.adapters.tabular.task import Task
from instar.adapters.user_code import is_own_file

TESTS = {"isna": True, "isnull": True, "notna": False, "notnull": False}


def goes_with(filled: Any, column: Any) -> bool:
    """Where the column has numbers, the two put the rows in the same order."""
    is_there = column == column
    steps = np.diff(filled[is_there][np.argsort(column[is_there])])
    return bool(np.all(filled == filled) and np.all(steps >= 0) and np.any(steps > 0))


def seeing_gaps(test: Callable[..., Any], finds_gaps: bool, columns: list[Any]) -> Callable[..., Any]:
    @functools.wraps(test)
    def wrapped(given: Any, *rest: Any, **keywords: Any) -> Any:
        found = test(given, *rest, **keywords)
        if not is_own_file(sys._getframe(1).f_code.co_filename) or np.shape(found)[:1] != columns[0].shape:
            return found
        parts = np.asarray(given).reshape(len(found), -1)
        flags = np.array(found).reshape(parts.shape)
        for index, part in enumerate(parts.T):
            with contextlib.suppress(TypeError, ValueError, StopIteration):  # It is none of the columns.
                column = next(each for each in columns if goes_with(part.astype(float), each))
                flags[:, index] = (column != column) == finds_gaps
        found = found.copy()
        found[:] = flags.reshape(found.shape)
        return found

    return wrapped


@contextlib.contextmanager
def gaps_showing_through(task: Task) -> Iterator[None]:
    """While its test rows are served."""
    cells = zip(matrix(task.test, task.columns).T, task.columns)
    columns = [own for own, column in cells if not column.nominal and np.isnan(own).any()]
    pandas = sys.modules.get("pandas")
    owners = [pandas, pandas.DataFrame, pandas.Series] if pandas else []
    tests = [(np, "isnan", True), *((owner, *test) for owner in owners for test in TESTS.items())]
    with contextlib.ExitStack() as patches:
        for owner, name, finds_gaps in tests if columns else []:
            wrapped = seeing_gaps(getattr(owner, name), finds_gaps, columns)
            patches.enter_context(mock.patch.object(owner, name, wrapped))
        yield
