"""The blind rounds. Each was written by a model that had seen neither Instar nor its other cases.

round.json names the relation or trait that finds each fault today, if one does. The first scores are in the
manual.
"""

import pytest
from support.rounds import kept_programs


@pytest.mark.parametrize(("folder", "program"), kept_programs("federated"))
def test_a_caught_fault_fails_and_a_correct_program_passes(instar_release, folder, program):
    run = {"framework": "python", "function": f"{folder / program['file']}:{program['name']}"}
    config = {"dataset": "digits", "runs": [{**run, **program.get("config", {})}]}
    only = ["--only", program["caught_by"], "--traits="] if program["faulty"] else []
    instar_release.config("metamorphic", config, "-j1", *only, code=int(program["faulty"]))
