"""One unlucky seed fails a monotone sweep only if the config asks for one seed."""

import json
import re

import pytest
from support.programs import large_data
from verdicts.helpers import HERE, federated, program

ROUNDS = {"relation": "rounds_monotonic", "values": [1, 2]}
# On the simulator, under UNLUCKY_SEEDS, one step of this sweep loses more than the tolerance.
LONGER = {"relation": "rounds_monotonic", "values": [1, 2, 3, 4, 5]}
NOISY = {"model_name": "MLP", "client_lr": 0.05, "dataset_partitions": 20, "client_batch_size": 16}
UNLUCKY_SEEDS = [1, 3, 9]


def seeds_tried(instar):
    return set((instar.folder / "calls").read_text().split())


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_the_five_sweeps_on_mnist_pass_under_an_unlucky_seed(instar_release, seed):
    data = large_data("mnist").parent
    instar_release("metamorphic", HERE / "noisy_sweeps.yaml", "--seed", seed, code=0, INSTAR_DATA_DIR=data)


@pytest.mark.parametrize("seed", UNLUCKY_SEEDS)
def test_the_simulator_does_not_fail_by_luck(instar_release, seed):
    once = federated(instar_release, {}, {**LONGER, "repeats": 1}, seed=seed, code=1, **NOISY)
    assert once.statuses == ["FAIL"]
    assert (
        federated(instar_release, {}, LONGER, "client_order", seed=seed, code=0, **NOISY).statuses[0]
        != "FAIL"
    )


def test_a_violated_step_is_tried_under_more_seeds(instar):
    result = federated(
        instar, program(instar, "unlucky_seed", unlucky=7), ROUNDS, "client_order", seed=7, code=0
    )
    assert result.statuses[0] != "FAIL" and len(seeds_tried(instar)) > 1


def test_a_sweep_that_holds_needs_no_more_seeds(instar):
    result = federated(instar, program(instar, "unlucky_seed", unlucky=8), ROUNDS, seed=7, code=0)
    assert result.statuses == ["PASS"] and seeds_tried(instar) == {"7"}


def test_a_violation_under_every_seed_fails(instar):
    assert federated(instar, program(instar, "worsens"), ROUNDS, code=1).statuses == ["FAIL"]


def test_a_real_violation_fails_on_the_noisy_simulator(instar_release):
    backwards = {"relation": "rounds_monotonic", "values": [1, 8], "expect": "non_increasing"}
    assert federated(instar_release, {}, backwards, code=1, **NOISY).statuses == ["FAIL"]


def test_one_repeat_fails_on_one_seed(instar):
    run = program(instar, "unlucky_seed", unlucky=7)
    assert federated(instar, run, {**ROUNDS, "repeats": 1}, seed=7, code=1).statuses == ["FAIL"]
    assert seeds_tried(instar) == {"7"}


@pytest.mark.parametrize("repeats", [{}, {"repeats": 1}, {"repeats": 3}], ids=["default", "one", "three"])
def test_messages_hold_no_rounding_residue(instar, repeats):
    result = federated(instar, program(instar, "worsens"), {**ROUNDS, **repeats}, code=1)
    messages = (
        result.out + result.err + json.dumps([result.outcomes[0][key] for key in ("detail", "warnings")])
    )
    assert "0.086" in messages and not re.search(r"\.\d{12}", messages), messages
