"""instar.parametrize. The plugin instar_pytest tells the cases which of them pytest will run, and where."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import fcntl
import pickle
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from instar.api.models import open_workspace, write_config
from instar.api.result import Outcome, Result

if TYPE_CHECKING:
    import pytest  # Imported where it is used, so that help(instar) works without it.

NO_VERDICT = ("SKIP", "INCONCLUSIVE")


class SharedCheck:
    """One check for all the cases of a test, so that they share the source runs."""

    def __init__(self, model: Any, X: Any, y: Any, options: Mapping[str, Any]) -> None:
        self.subject, self.options = (model, X, y), options
        # With a pattern, the plan also has what only the started subject can turn out to support.
        with open_workspace(model, {**options, "only": options.get("only") or "*"}) as workspace:
            self.planned = workspace.plan(write_config(workspace, *self.subject, options))
        self.selected = self.planned
        self.exchange: Path | None = None  # Where xdist's workers leave the result for each other.
        self.found: Result | Exception | None = None

    @property
    def is_narrowed(self) -> bool:
        return set(self.selected) != set(self.planned)

    def run(self, **changes: Any) -> Result:
        with open_workspace(self.subject[0], {**self.options, **changes}) as workspace:
            return workspace.run(write_config(workspace, *self.subject, self.options))

    def run_selected(self) -> Result:
        if self.is_narrowed:
            # One of them may not be for this subject. Any other mistake is raised again below.
            with contextlib.suppress(ValueError):
                return self.run(only=self.selected)
        return self.run()

    def run_once_for_all_workers(self, exchange: Path) -> Result:
        with open(exchange, "a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            if saved := file.read():
                result: Result = pickle.loads(saved)
                return result
            result = self.run_selected()
            # A counterexample holds the caller's whole table, and its text is in the outcome anyway.
            light = [dataclasses.replace(each, counterexample=None) for each in result.outcomes]
            result = dataclasses.replace(result, outcomes=light)
            file.write(pickle.dumps(result))
            return result

    def result(self) -> Result:
        if self.found is None:
            try:
                self.found = (
                    self.run_once_for_all_workers(self.exchange) if self.exchange else self.run_selected()
                )
            except Exception as error:
                self.found = error
        if isinstance(self.found, Exception):
            raise copy.copy(self.found)
        return self.found

    def bearer(self) -> str | None:
        """The case that must fail for the whole check, if that did not pass and no selected case says so."""
        result = self.result()
        own = [each for each in result.outcomes if each.name in self.selected]
        if result.ok or not all(each.ok for each in own):
            return None
        is_demanding = self.options.get("extra") or self.options.get("require")
        applies = any(each.status != "SKIP" for each in own) or not all(each.ok for each in result.outcomes)
        if self.is_narrowed and not applies and not is_demanding:
            return None
        return next((each.name for each in own if each.status == "INCONCLUSIVE"), self.selected[0])


@dataclasses.dataclass(frozen=True)
class Case:
    """One relation of a check. The first case that is asked runs the check for all."""

    name: str
    shared: SharedCheck = dataclasses.field(repr=False)

    @property
    def result(self) -> Result:
        return self.shared.result()

    @property
    def outcome(self) -> Outcome | None:
        """None if the relation is not for this subject."""
        own = [each for each in self.result.outcomes if each.name == self.name]
        return min(own, key=lambda each: each.ok, default=None)

    def assert_ok(self) -> None:
        """Fails on a FAIL or an ERROR, xfails on a known failure, and skips without a verdict."""
        import pytest

        __tracebackhide__ = True
        outcome = self.outcome
        if outcome and not outcome.ok:
            raise AssertionError(f"{self.name}: {outcome.text}")
        if self.shared.bearer() == self.name:
            raise AssertionError(f"the check as a whole did not pass\n{self.result.text}")
        if not outcome:
            pytest.skip("not for this model")
        elif outcome.status in NO_VERDICT:
            pytest.skip(f"{outcome.status}: {outcome.detail.partition(chr(10))[0]}")
        elif outcome.known_failure:
            pytest.xfail(outcome.known_failure)
        elif outcome.status == "WARN":
            print(outcome.text)  # A warning would fail it under `-W error`, which is what strict= is for.


def parametrize(model: Any, X: Any, y: Any = None, **options: Any) -> pytest.MarkDecorator:
    """Makes one pytest item for each relation. It takes what `check` takes.

    @instar.parametrize(model, X, y)
    def test_model(case):
        case.assert_ok()
    """
    import pytest

    options = {key: list(each) if isinstance(each, Iterator) else each for key, each in options.items()}
    shared = SharedCheck(model, X, y, options)
    cases = [Case(name, shared) for name in dict.fromkeys(shared.planned)]
    ids = [re.sub(r"\W+", "-", re.sub(r" \(MR-[\d.]+\)", "", case.name)).strip("-") for case in cases]
    return pytest.mark.parametrize("case", cases, ids=ids)
