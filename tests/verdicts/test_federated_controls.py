"""A federated program passes only if it ran and learned, whatever accuracy it claims."""

import json

import pytest
from support.federated import codes
from verdicts.helpers import federated, program, statuses

ON_THE_MODEL = ["repeatable", "client_order", "client_split"]
ROUNDS = {"relation": "rounds_monotonic", "values": [1, 2]}
SIMULATOR = {"framework": "reference"}
MLP = {"model_name": "MLP", "client_lr": 0.05, "dataset_partitions": 10}


@pytest.mark.parametrize("claim", [0.9, 0.1, None])
@pytest.mark.parametrize("mode", ["constant", "seeded", "untrained", "ignores_labels"])
def test_a_command_that_labels_do_not_move_exits_3(instar, mode, claim):
    result = federated(instar, program(instar, mode, claim=claim), *ON_THE_MODEL, code=3)
    assert result.statuses == ["INCONCLUSIVE"] * 3


@pytest.mark.parametrize("mode", ["constant", "untrained", "ignores_labels"])
def test_it_exits_3_under_a_sweep_too(instar, mode):
    assert federated(instar, program(instar, mode, claim=0.9), ROUNDS, code=3).statuses == ["INCONCLUSIVE"]


@pytest.mark.parametrize(
    ("mode", "parameter", "code"),
    [("correct", "client_lr", 0), ("untrained", "client_lr", 3), ("correct", "server_batch_size", 3)],
)
def test_a_rule_may_cut_training_off_if_its_sweep_matters_otherwise(instar, mode, parameter, code):
    rule = {"relation": "custom", "parameter": parameter, "values": [1, 2], "metric": "model"}
    rule |= {"expect": "exactly_equal", "with": {"params.server_lr": 0}}
    federated(instar, program(instar, mode, server_lr=1, claim=None), rule, code=code)


def test_it_does_not_pass_strict(instar):
    assert (
        federated(instar, program(instar, "seeded", claim=0.9), *ON_THE_MODEL, flags=["--strict"]).code != 0
    )


@pytest.mark.parametrize("relation", ["client_order", ROUNDS], ids=["model", "sweep"])
def test_a_command_that_stays_at_chance_however_it_is_trained_exits_3(instar, relation):
    run = program(instar, "ascends")
    assert "PASS" not in federated(instar, run, relation, code=3).statuses


def test_a_correct_command_passes_strict(instar):
    result = federated(instar, program(instar, "correct"), *ON_THE_MODEL, ROUNDS, flags=["--strict"], code=0)
    assert result.statuses == ["PASS"] * 4


def test_a_correct_command_need_not_report_its_accuracy(instar):
    result = federated(instar, program(instar, "correct", claim=None), *ON_THE_MODEL, code=0)
    assert result.statuses == ["PASS"] * 3


def test_a_correct_command_may_be_at_chance_after_one_short_round(instar):
    run, short = program(instar, "correct"), {"client_lr": 0.01, "client_batch_size": 32}
    assert federated(instar, run, "client_order", code=0, **short).statuses == ["PASS"]


def test_a_faulty_command_that_learns_still_fails(instar):
    assert federated(instar, program(instar, "unweighted"), "client_split", code=1).statuses == ["FAIL"]


def test_the_simulator_at_chance_passes_with_a_warning(instar):
    (outcome,) = federated(instar, SIMULATOR, ROUNDS, code=0, **{**MLP, "client_lr": 1e-4}).outcomes
    assert outcome["status"] == "PASS" and "at_chance" in codes(outcome)


@pytest.mark.parametrize(("mode", "status", "code"), [("correct", "PASS", 0), ("untrained", "FAIL", 1)])
def test_learns_can_be_listed(instar, mode, status, code):
    assert statuses(federated(instar, program(instar, mode), "learns", code=code)) == {"learns": status}


def test_skipping_learns_waives_it(instar):
    run = program(instar, "ignores_labels", claim=0.9)
    assert federated(instar, run, "client_order", flags=["--skip", "learns"], code=0).statuses == ["PASS"]


def test_an_untested_command_fails_strict(instar):
    runs = [SIMULATOR, program(instar, "correct")]
    result = federated(instar, runs, "client_order", flags=["--strict"], code=1, **MLP)
    assert '"untested_subject"' in json.dumps(result.report)


def test_an_untested_command_is_only_a_warning_without_strict(instar):
    result = federated(instar, [SIMULATOR, program(instar, "correct")], "client_order", code=0, **MLP)
    assert result.statuses == ["PASS"] and '"untested_subject"' in json.dumps(result.report)
    assert not (instar.folder / "calls").exists()


def test_an_untested_framework_passes_strict(instar):
    federated(
        instar, [SIMULATOR, {"framework": "pytorch"}], "client_order", flags=["--strict"], code=0, **MLP
    )


def test_a_command_that_comes_first_passes_strict(instar):
    runs = [program(instar, "correct"), SIMULATOR]
    federated(instar, runs, "client_order", flags=["--strict"], code=0, model_name="MLP")
