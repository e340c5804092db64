"""Mistakes under which FLTest passes without testing, fails without a cause, or crashes."""

import re

import pytest
from support.federated import codes, with_base


def relations(*items):
    return "testing: {metamorphic: [" + ", ".join("{relation: " + item + "}" for item in items) + "]}"


ROUNDS = relations("rounds_monotonic, values: [1, 2]")
SUM_OVER_SEEDS = "secagg_lossless, values: [1, 2, 3], metric: gm_weight_sum, tolerance: 0.0"
FLIP = "attacks: [{name: sign_flip}]\n"
NOISE = "defenses: [{name: gradient_noise}]\n"
MASKS = "defenses: [{name: secure_aggregation, params: {mask_scale: 5000.0}}]\n"

# The text at which the message points, and what it must say.
REFUSED = [
    (relations("round_monotonic, values: [1, 2]"), "round_monotonic", "did you mean 'rounds_monotonic'"),
    (relations("rounds_monotonic, value: [1, 2]"), "value:", "did you mean 'values'"),
    (relations("rounds_monotonic"), "{relation", "needs 'values'"),
    (NOISE + relations("dp_noise, values: [0, 1]"), "{relation", "needs 'parameter'"),
    ("defences: [{name: median}]\n" + ROUNDS, "defences", "did you mean 'defenses'"),
    ("rounds: 50\n" + ROUNDS, "rounds:", "did you mean 'num_rounds'"),
    ("num_round: 50\n" + ROUNDS, "num_round:", "did you mean 'num_rounds'"),
    (NOISE + relations("dp_noise, parameter: defense.sigam, values: [0, 1]"), "defense.", "mean 'sigma'"),
    (NOISE + relations("dp_noise, parameter: defenses.sigma, values: [0, 1]"), "defenses.", "mean 'defense'"),
    (NOISE + relations("dp_noise, parameter: sigma, values: [0, 1]"), "sigma", "defense.sigma"),
    (NOISE + relations("dp_noise, parameter: defense.1.sigma, values: [0, 1]"), "defense.", "counted from 0"),
    ("attacks: [{name: sign_flip, scale: 50}]\n" + ROUNDS, "scale", "go under 'params'"),
    ("attacks: [{name: sign_flip, target_client: [0]}]\n" + ROUNDS, "target_client", "'target_clients'"),
    ("attacks: [{name: sign_flip, params: {scal: 2}}]\n" + ROUNDS, "scal", "did you mean 'scale'"),
    (
        FLIP
        + "runs: [{attacks: []}, {}]\n"
        + relations("attack_strength, parameter: attack.scale, values: [1, 9]"),
        "attack.scale",
        "it has none",
    ),
    ("attacks: [{name: sign_flip, target_clients: [7]}]\n" + ROUNDS, "7]", "ids are 0 to 3"),
    ("attacks: [{name: sign_flip, target_clients: []}]\n" + ROUNDS, "[]", "nobody or everybody"),
    ("attacks: [{name: sign_flip, target_clients: 1}]\n" + ROUNDS, "1}", "must be a list"),
    ("attacks: [{name: backdoor, params: {target_label: 10}}]\n" + ROUNDS, "10", "0 to 9"),
    ("attacks: [{name: label_flip, params: {mapping: {1: 12}}}]\n" + ROUNDS, "12", "0 to 9"),
    ("attacks: [{name: little_is_enough}]\n" + ROUNDS, "{name", "needs target_clients"),
    (relations("rounds_monotonic, values: [1, 2], tolerance: .nan"), ".nan", "finite number >= 0"),
    (relations("rounds_monotonic, values: [1, 2], tolerance: -0.1"), "-0.1", "finite number >= 0"),
    (relations("rounds_monotonic, values: [2]"), "[2]", "two different"),
    (relations("rounds_monotonic, values: [2, 2.0, 2]"), "[2,", "two different"),
    (relations("secagg_lossless, parameter: seed, values: [1]"), "[1]", "two different"),
    ("max_test_data_size: 0\n" + ROUNDS, "0\n", ">= 1"),
    ("defenses: [{name: median}]\n" + relations(SUM_OVER_SEEDS), "{relation", "needs a masking defense"),
    (relations(SUM_OVER_SEEDS), "{relation", "needs a masking defense"),
    ("runs: [{framework: reference}, {framework: nonsense}]\n" + ROUNDS, "nonsense", "unknown framework"),
    ("client_lr: [0.05, fast]\n" + ROUNDS, "fast", "finite number"),
    ("attacks: [{name: label_flip}]\nattacks: []\n" + ROUNDS, "attacks: []", "repeated (first on line 1)"),
    ("testing: {differential: {mode: determinsm}}", "determinsm", "did you mean 'determinism'"),
    (relations("rounds_monotonic, values: [1, 2], metric: acuracy"), "acuracy", "only accuracy, loss"),
    (relations("rounds_monotonic, values: [1, 2], metric: per_client_acc_min"), "per_", "[per_client]"),
    ("num_rounds: 0\n" + ROUNDS, "0\n", "num_rounds must be"),
    (relations("clients_scale, values: [0, 4]"), "0,", "num_clients must be"),
    (MASKS + relations("secagg_lossless, values: [1, 2], tolerence: 0.0"), "tolerence", "mean 'tolerance'"),
    (
        relations("rounds_monotonic, values: [1, 2]", "clients_scale, values: [4, 101]"),
        "101",
        "raise dataset_p",
    ),
    ("metrics: [accuracy, attack_success_rate]\n" + ROUNDS, "attack_", "records no metric"),
    ("data_distribution: dirichlet\ndirichlet_alpha: 0.01\n" + ROUNDS, "dirichlet\n", "dirichlet_alpha"),
    (relations("clients_scale, values: [2.5, 4]"), "2.5", "whole number"),
    ("runs: []\n" + ROUNDS, "[]", "empty list"),
    ("client_epochs: []\n" + ROUNDS, "[]", "empty list"),
    ("client_lr:\n" + ROUNDS, "client_lr", "has no value"),
    ("client_lr: 0,05\n" + ROUNDS, "0,05", "decimals with a point"),
    ("testing: {metamorphic: []}", "{meta", "No metamorphic relations defined under testing.metamorphic."),
    ("testing: {metamorfic: []}", "metamorfic", "did you mean 'metamorphic'"),
    (relations("custom, parameter: client_lr, values: [0.1, 0.2]"), "{relation", "needs 'expect'"),
    (relations("rounds_monotonic, values: [1, 2], metric: model"), "{relation", "cannot rise or fall"),
    (relations("client_order, values: [1, 2]"), "[1, 2]", "takes no 'values'"),
    (relations("knob_matters, parameter: total_gpus, values: [1, 2]"), "total_", "test nothing"),
    (relations("knob_matters, parameter: params.mu, values: [1, 2]"), "1,", "would ignore 'params'"),
    ("testing: {metamorphic: [{compose: [client_order, dp_noise]}]}", "dp_noise", "is a sweep"),
    ("runs: [{command: [python3, fl.py]}]\n" + ROUNDS, "[python3", "would ignore 'command'"),
    ("runs: [{framework: command, command: [./fl, '{spec}']}]\n" + ROUNDS, "[./fl", '"{result}"'),
    ("dataset: iris\n" + ROUNDS, "iris", "add 'subject:'"),
    ("model_name: ResNet19\n" + ROUNDS, "ResNet19", "did you mean 'ResNet18'"),
    ("model_name: net.py\n" + ROUNDS, "net.py", "a file and a function"),
    ("dataset: femnis\n" + ROUNDS, "femnis", "did you mean 'femnist'"),
    ("data_distribution: natural\n" + ROUNDS, "natural", "needs partition_by"),
    ("device: cuda\n" + ROUNDS, "cuda", "not supported"),
    ("defenses: [{name: fldetector, params: {window_size: 101}}]\n" + ROUNDS, "101", "<= 100"),
    (
        relations("rounds_monotonic, values: [1, 2], metric: detection_f1"),
        "detection_f1",
        "add metrics: [detection]",
    ),
    ("attacks: [mine.py:attack]\n" + ROUNDS, "mine.py", "{python: mine.py:attack}"),
    ("attacks: [{name: 'mine.py:attack'}]\n" + ROUNDS, "mine.py", "{python: mine.py:attack}"),
    ("defenses: [{python: mine.py}]\n" + ROUNDS, "mine.py", "mine.py:defense"),
    ("defenses: [{name: krum, python: 'mine.py:rule'}]\n" + ROUNDS, "mine.py", "not both"),
    (
        "framework: python\nfunction: fl.py:train\nattacks: [{python: 'mine.py:attack'}]\n" + ROUNDS,
        "mine.py",
        "applies attacks and defenses itself",
    ),
    ("attacks: [{name: dlg, params: {source: upload}}]\n" + ROUNDS, "upload", "shared_update"),
]


@pytest.mark.parametrize(
    ("case", "culprit", "advice"), REFUSED, ids=[f"{row[1]}-{row[2]}" for row in REFUSED]
)
def test_is_refused_before_training_at_its_place(instar, case, culprit, advice):
    result = instar.config("metamorphic", with_base(case), code=2)
    before = case[: case.index(culprit)]
    assert result.err.startswith(
        f"config.yaml:{before.count(chr(10)) + 1}:{len(before) - before.rfind(chr(10))}: "
    )
    assert advice in result.err and result.err.count("\n") == 1
    assert not (instar.folder / "reports").exists()


def test_unclosed_bracket_is_located(instar):
    result = instar.config("metamorphic", "name: x\nattacks: [{name: sign_flip}\nnum_rounds: 2\n", code=2)
    assert re.match(r"config\.yaml:[234]:\d+: not valid YAML", result.err)


def outcome(instar, case, code):
    return instar.config("metamorphic", with_base(case), code=code).outcomes[0]


@pytest.mark.parametrize("address", ["defense.sigma", "defense.gradient_noise.sigma", "defense.1.sigma"])
def test_sweep_reaches_the_second_defense(instar, address):
    defenses = "defenses: [{name: norm_clip}, {name: gradient_noise}]\n"
    seen = outcome(instar, defenses + relations(f"dp_noise, parameter: {address}, values: [0, 1]"), 0)
    clean, noisy = seen["evidence"]["accuracy"]
    assert clean > noisy + 0.2


def test_sweep_wins_over_the_run(instar):
    case = "runs: [{num_rounds: 1}]\n" + relations("rounds_monotonic, values: [1, 4]")
    short, long = outcome(instar, case, 0)["evidence"]["accuracy"]
    assert long > short + 0.1


def test_sweep_uses_the_runs_own_attack(instar):
    case = "runs: [{attacks: [{name: sign_flip}]}]\n"
    seen = outcome(instar, case + relations("attack_strength, parameter: attack.scale, values: [-1, 1]"), 0)
    assert seen["evidence"]["accuracy"][0] > 0.4 > seen["evidence"]["accuracy"][1]


def test_attackers_can_be_swept_and_are_ordered_by_count(instar):
    sweep = "attack_strength, parameter: attack.target_clients, values: [[0, 1, 2], [], [0]]"
    seen = outcome(instar, FLIP + relations(sweep), 0)
    assert seen["detail"] == "non-increasing over [[], [0], [0, 1, 2]]"
    three, none, one = seen["evidence"]["accuracy"]
    assert none > one > three


@pytest.mark.parametrize("key", ["dirichlet_alpha", "partition_seed"])
def test_key_without_effect_is_inconclusive(instar, key):
    seen = outcome(instar, relations(f"dp_noise, parameter: {key}, values: [1, 100]"), 3)
    assert (seen["status"], codes(seen)) == ("INCONCLUSIVE", ["no_effect"])


def test_rate_below_one_row_a_batch_is_named(instar):
    sweep = (
        "attack_strength, parameter: attack.infection_rate, values: [0.0, 0.01, 0.03], metric: gm_weight_sum"
    )
    seen = outcome(instar, "attacks: [{name: backdoor}]\n" + relations(sweep), 3)
    assert codes(seen) == ["no_effect", "idle_plugin"]
    assert "poisons no row" in seen["warnings"][1]["message"]


def test_diverged_model_never_passes(instar):
    sweeps = relations("rounds_monotonic, values: [1, 2], metric: loss", "rounds_monotonic, values: [1, 2]")
    result = instar.config("metamorphic", with_base("client_lr: 1.0e+20\n" + sweeps), code=1)
    assert result.statuses == ["FAIL", "INCONCLUSIVE"]
    assert result.outcomes[0]["evidence"]["loss"] == [None, None]
    assert all("diverged" in codes(seen) for seen in result.outcomes)


@pytest.mark.parametrize("values", ["[1.0, 1.0e+300]", "[1.0e+300, 1.0]"])
@pytest.mark.parametrize("metric", ["gm_weight_sum", "model"])
def test_nan_fails_equality_in_either_order(instar, values, metric):
    sweep = (
        f"secagg_lossless, parameter: defense.mask_scale, values: {values}, metric: {metric}, tolerance: 0.0"
    )
    assert "finite" in outcome(instar, MASKS + relations(sweep), 1)["detail"]


def test_slow_drift_warns_and_fails_when_strict(instar):
    sweep = (
        "clients_scale, parameter: attack.scale, values: [-1, -0.6, -0.3, -0.15, -0.07, 0], tolerance: 0.3"
    )
    case = with_base(FLIP + relations(sweep))
    assert codes(instar.config("metamorphic", case, code=0).outcomes[0]) == ["drift"]
    instar.config("metamorphic", case, "--strict", code=1)


def test_one_relation_leaves_the_next_alone(instar):
    quiet = "defenses: [{name: gradient_noise, params: {sigma: 0.0}}]\n"
    noisy, rounds = (
        "dp_noise, parameter: defense.sigma, values: [0.0, 5.0]",
        "rounds_monotonic, values: [1, 3]",
    )
    after = instar.config("metamorphic", with_base(quiet + relations(noisy, rounds))).outcomes[1]
    assert after == outcome(instar, quiet + relations(rounds), 0)


def test_model_that_never_learns_shows_nothing(instar):
    seen = outcome(instar, "client_lr: 0.0\n" + relations("clients_scale, values: [2, 8], tolerance: 0.0"), 3)
    assert codes(seen) == ["no_effect", "at_chance"]


@pytest.mark.parametrize(
    "metric", ["gm_weight_sum, tolerance: 0.0", "mpc_overflow_rate", "accuracy", "model"]
)
def test_overflowing_ring_is_not_lossless(instar, metric):
    ring = "defenses: [{name: mpc_aggregation, params: {modulus: 65536}}]\n"
    seen = outcome(instar, ring + relations(f"secagg_lossless, values: [1, 2], metric: {metric}"), 1)
    assert "overflows the ring" in seen["detail"]


def test_missing_mask_holder_fails_by_default(instar):
    masks = "defenses: [{name: secure_aggregation, params: {mask_scale: 10.0, num_participants: 5}}]\n"
    seen = outcome(instar, masks + relations("secagg_lossless, values: [1, 2, 3]"), 1)
    assert "num_participants is 5 but 4 clients upload" in seen["detail"]


def test_seed_reaches_the_initial_weights(instar):
    sweep = "secagg_lossless, parameter: seed, values: [1, 2, 3], metric: gm_weight_sum, tolerance: 0.0"
    assert (
        len(set(outcome(instar, "client_lr: 0.0\n" + relations(sweep), 1)["evidence"]["gm_weight_sum"])) == 3
    )


def test_dropped_values_and_runs_are_named_and_pass_strict(instar):
    case = with_base("client_lr: [0.05, 1.0e+20]\nseed: [1, 2]\nruns: [{}, {name: other}]\n" + ROUNDS)
    (warning,) = instar.config("metamorphic", case, "--strict", code=0).outcomes[0]["warnings"]
    assert warning["code"] == "scalarized"
    assert "client_lr [1.0e+20], seed [2], 1 of the 2 items of runs" in warning["message"]


@pytest.mark.parametrize("scale", ["5000.0", "1.0", "1e-9"])
def test_masks_cancel_at_every_scale(instar, scale):
    case = MASKS.replace("5000.0", scale) + relations(SUM_OVER_SEEDS)
    assert outcome(instar, case, 0)["detail"] == "spread=0 over [1.0, 2.0, 3.0] (tol=0.0)"


def test_direction_follows_the_metric_unless_expect_says_otherwise(instar):
    success = (
        "attack_strength, parameter: attack.infection_rate, values: [0.0, 0.9], metric: attack_success_rate"
    )
    loss = "rounds_monotonic, values: [1, 3], metric: loss"
    sweeps = relations(success, loss, success + ", expect: non_increasing", loss + ", expect: non_decreasing")
    result = instar.config("metamorphic", with_base("attacks: [{name: backdoor}]\n" + sweeps))
    assert result.statuses == ["PASS", "PASS", "FAIL", "FAIL"]


def test_exponents_without_a_point_are_numbers(instar):
    case = "defenses: [{name: gradient_noise, params: {sigma: 1e-4}}]\n"
    seen = outcome(
        instar, case + relations("rounds_monotonic, parameter: client_lr, values: [1e-4, 0.05, 1e-2]"), 0
    )
    assert seen["detail"] == "non-decreasing over [0.0001, 0.01, 0.05]"
    assert seen["evidence"]["values"] == [1e-4, 0.05, 0.01]


def test_names_ignore_case(instar):
    plugins = "attacks: [{name: Label_Flip, target_clients: [0]}]\ndefenses: [{name: MEDIAN}]\n"
    case = "model_name: mlp\noptimizer: adam\nruns: [{framework: Reference}]\n" + plugins + ROUNDS
    exact = "optimizer: Adam\n" + plugins.lower() + ROUNDS
    assert outcome(instar, case, None) == outcome(instar, exact, None)


def test_metric_of_an_earlier_round_is_carried_forward(instar):
    attack = "attacks: [{name: model_replacement, params: {target_round: 1}, target_clients: [0]}]\n"
    sweep = (
        "custom, parameter: attack.scale, values: [2, 3], metric: model_replacement_scale, expect: differs"
    )
    assert outcome(instar, attack + relations(sweep), 0)["evidence"]["model_replacement_scale"] == [2, 3]


def test_passive_attack_leaves_training_alone(instar):
    sweep = "secagg_lossless, parameter: attack.target_client, values: [0, 99]"
    assert codes(outcome(instar, "attacks: [{name: membership_inference}]\n" + relations(sweep), 0)) == [
        "idle_plugin"
    ]


def test_console_pairs_each_value_with_its_metric(instar):
    result = instar.config("metamorphic", with_base(relations("rounds_monotonic, values: [3, 1, 2]")), code=0)
    evidence = result.outcomes[0]["evidence"]
    assert (evidence["param"], evidence["values"]) == ("num_rounds", [3, 1, 2])
    assert "  [✓ PASS] metamorphic: rounds_monotonic (num_rounds, metric=accuracy)\n" in result.out
    assert "        non-decreasing over [1.0, 2.0, 3.0]\n" in result.out
    assert "  PASS=1  FAIL=0  SKIP=0\n" in result.out
    for value, accuracy in zip(evidence["values"], evidence["accuracy"]):
        assert re.search(rf"^ +{value} +{accuracy:.4g}$", result.out, re.MULTILINE)


def test_recorded_metric_and_unused_keys_are_accepted(instar):
    unused = "total_gpus: 0\ntotal_cpus: 4\ndeterministic: true\ntokenizer: ''\nmodel_cache_path: data/m\n"
    case = unused + "attacks: [{name: backdoor}]\nmetrics: [accuracy, attack_success_rate]\n" + ROUNDS
    assert outcome(instar, case, 0)["status"] == "PASS"


def test_defaults_that_a_sweep_replaces_are_no_mistake(instar):
    case = "dataset_partitions: 8\nnum_clients: 10\n" + relations("clients_scale, values: [4, 8]")
    assert outcome(instar, case, 0)["status"] == "PASS"
