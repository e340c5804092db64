"""The blind rounds. Each was written by a model that had seen neither Instar nor its other cases.

round.json names the relation or trait that finds each fault today, if one does. The first scores are in the
manual.
"""

import json

import pytest
from support.programs import ROOT

PROGRAMS = [
    pytest.param(path.parent, program, id=f"{path.parent.name}-{program['name']}")
    for path in sorted(ROOT.glob("tests/federated/rounds/*/round.json"))
    for program in json.loads(path.read_text())
    if not program["faulty"] or program.get("caught_by")
]


@pytest.mark.parametrize(("folder", "program"), PROGRAMS)
def test_a_caught_fault_fails_and_a_correct_program_passes(instar_release, folder, program):
    run = {"framework": "python", "function": f"{folder / program['file']}:{program['name']}"}
    config = {"dataset": "digits", "runs": [{**run, **program.get("config", {})}]}
    only = ["--only", program["caught_by"], "--traits="] if program["faulty"] else []
    instar_release.config("metamorphic", config, "-j1", *only, code=int(program["faulty"]))
