"""The blind rounds. Each was written by a model that had seen neither Instar nor its other cases.

round.json names the relation that catches each fault today, if one does. The first scores are in the manual.
"""

import json

import pytest
from support.programs import ROOT

MODELS = [
    pytest.param(path.parent, model, id=f"{path.parent.name}-{model['name']}")
    for path in sorted(ROOT.glob("tests/pipelines/rounds/*/round.json"))
    for model in json.loads(path.read_text())
    if not model["faulty"] or model.get("caught_by")
]


@pytest.mark.parametrize(("folder", "model"), MODELS)
def test_a_caught_fault_fails_and_a_correct_model_passes(instar_release, folder, model):
    subject = ["--python", f"{folder / model['file']}:{model['name']}", "-j1"]
    only = ["--only", model["caught_by"]] if model["faulty"] else []
    instar_release("check", folder / model["table"], *subject, *only, code=int(model["faulty"]))
