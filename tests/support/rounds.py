"""The programs of the blind rounds, as test parameters."""

import json

import pytest

from support.programs import ROOT


def kept_programs(kind):
    """The correct ones, and the faults that are caught. All take too long for CI, which gets every tenth."""
    kept = [
        (path.parent, program)
        for path in sorted(ROOT.glob(f"tests/{kind}/rounds/*/round.json"))
        for program in json.loads(path.read_text())
        if not program["faulty"] or program.get("caught_by")
    ]
    return [
        pytest.param(
            folder, each, id=f"{folder.name}-{each['name']}", marks=pytest.mark.slow if i % 10 else ()
        )
        for i, (folder, each) in enumerate(kept)
    ]
