"""Refuses a framework that is too old, before anything imports the parts that differ between its versions."""

from __future__ import annotations

import re

from instar.worker.failures import Failure, requirement_advice


def release_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version.partition("+")[0])[:3]]


def require_version(title: str, package: str, version: str, least: str) -> None:
    if release_numbers(version) < release_numbers(least):
        advice = requirement_advice(f"{package}>={least}")
        raise Failure(f"needs {title} {least} or later, and this is {version}: {advice}")
