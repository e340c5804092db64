"""The blind rounds. Each was written by a model that had seen neither Instar nor its other cases.

round.json names the relation that catches each fault today, if one does. The first scores are in the manual.
"""

import pytest
from support.rounds import kept_programs


@pytest.mark.parametrize(("folder", "model"), kept_programs("pipelines"))
def test_a_caught_fault_fails_and_a_correct_model_passes(instar_release, folder, model):
    subject = ["--python", f"{folder / model['file']}:{model['name']}", "-j1"]
    only = ["--only", model["caught_by"]] if model["faulty"] else []
    instar_release("check", folder / model["table"], *subject, *only, code=int(model["faulty"]))
