"""Real reports meet their schema in `read_reports`."""

import copy

import pytest
import yaml
from support.classifiers import config
from support.federated import SMALL, plugin
from support.programs import ROOT
from support.reports import validator

EXAMPLES = sorted([*ROOT.glob("examples/**/*.yaml"), *ROOT.glob("bench/*.yaml")])
ID3 = {"builtin": "id3"}


def test_the_published_schema_is_the_programs(instar):
    published = (ROOT / "schemas" / "config.schema.json").read_text()
    current = instar("list", "--schema", code=0).out == published
    assert current, "run: build/instar list --schema > schemas/config.schema.json"


def test_every_example_is_valid():
    assert len(EXAMPLES) > 10
    for path in EXAMPLES:
        errors = [
            error.message for error in validator("config").iter_errors(yaml.safe_load(path.read_text()))
        ]
        assert not errors, path


def federated(**keys):
    return {**SMALL, "testing": {"metamorphic": [{"relation": "repeatable"}]}, **keys}


@pytest.mark.parametrize(
    ("valid", "written"),
    [
        (True, federated(model_name="mlp", data_distribution=["IID", "dirichlet"], name=7)),
        (True, federated(attacks=[plugin("backdoor", [0], infection_rate=1)])),
        (True, config(ID3, "mr-1.2", {"compose": ["MR-1", "Scale"], "known_failure": "why"}, label=5)),
        (False, federated(num_client=4)),
        (False, federated(num_clients=[4, 0])),
        (False, federated(seed=1.5)),
        (False, federated(runs=[{"data_distribution": "skewed"}])),
        (False, federated(attacks=[plugin("backdoor", infection_rate=2)])),
        (False, federated(testing={"metamorphic": [{"relation": "shuffle_rows"}]})),
        (False, config(ID3, "client_order")),
        (False, config(ID3, {"relation": "MR-1", "cases": 0})),
        (False, config(ID3, profile="tree")),
        (False, config({"sklean": "a.B"})),
    ],
)
def test_the_schema_and_the_program_agree(instar_release, valid, written):
    assert validator("config").is_valid(written) == valid
    instar_release.config("metamorphic", written, "--dry-run", code=0 if valid else 2)


def test_the_report_schema_refuses_a_damaged_report(instar):
    report = instar.config("metamorphic", config(ID3, "MR-2"), code=0).report
    assert validator("report").is_valid(report)
    for damage in ({"status": "OK"}, {"evidence": {"cases": -1}}, {"surprise": 1}):
        damaged = copy.deepcopy(report)
        damaged["outcomes"][0].update(damage)
        assert not validator("report").is_valid(damaged)
