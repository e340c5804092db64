"""What a check found. Every verdict and text here is the program's."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from instar.api.counterexample import Counterexample, read_counterexample

# Lines that name a file, which is gone unless the caller gave `output`.
FILE_LINES = re.compile(r"^ *(Report|Run it again): .*\n?", re.M)


@dataclass(frozen=True)
class Outcome:
    """The verdict on one relation."""

    relation: str
    name: str
    status: str  # PASS, FAIL, WARN, SKIP, INCONCLUSIVE or ERROR.
    detail: str
    ok: bool = field(repr=False)  # False if it alone keeps the exit code from 0.
    text: str = field(repr=False)  # With the counterexample and the usual cause.
    known_failure: str | None = field(repr=False)
    counterexample: Counterexample | None = field(repr=False, compare=False)


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The outcomes of one check. It is true if it is `ok`, and prints as the program's report."""

    exit_code: int  # 0 passed; 1 a FAIL; 3 an ERROR, or too little was checked.
    report: dict[str, Any]  # The JSON report.
    outcomes: list[Outcome]
    text: str

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    def assert_ok(self) -> None:
        """Raises AssertionError, with the report's text, unless the exit code is 0."""
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(f"{self!r}\n{self.text}")

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.report["summary"].items() if count)
        failed = [each.relation for each in self.outcomes if not each.ok]
        names = f"; see {', '.join(failed[:5])}{', ...' * (len(failed) > 5)}" if failed else ""
        return f"<instar.Result: exit code {self.exit_code}; {counts}{names}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.text)

    def _repr_html_(self) -> str:
        verdict = {0: "Passed", 1: "Failed"}.get(self.exit_code, "Not a pass")
        return f"<p><strong>Instar: {verdict}</strong></p><pre>{html.escape(self.text)}</pre>"


def read_result(
    code: int, printed: str, path: Path, files_stay: bool, restore: Callable[[Any], Any] | None
) -> Result:
    def shown(text: str) -> str:
        return (text if files_stay else FILE_LINES.sub("", text)).strip("\n")

    report = json.loads(path.read_text(encoding="utf-8"))
    # The JUnit report has each outcome's full text, and says whether it counts against the exit code.
    test_cases = ElementTree.parse(path.with_suffix(".xml")).iter("testcase")
    outcomes = [
        Outcome(
            relation=each["relation"],
            name=each["name"],
            status=each["status"],
            detail=each["detail"],
            ok=test_case[0].tag not in ("failure", "error"),
            text=shown(test_case[0].text or ""),
            known_failure=each["known_failure"],
            counterexample=read_counterexample(
                each["evidence"].get("counterexample"), shown(test_case[0].text or ""), restore
            ),
        )
        for each, test_case in zip(report["outcomes"], test_cases)
    ]
    return Result(code, report, outcomes, shown(printed))
