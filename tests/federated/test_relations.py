"""Each relation on the reference simulator: silent where it should hold, and loud where it should not."""

import pytest
from support.federated import check, codes, plugin

MODEL_RELATIONS = [
    "repeatable",
    "client_order",
    "client_split",
    "neutral_setting",
    "secagg_matches_plain",
    "outlier_bound",
]

# One letter for each of those: PASS or SKIP. docs/federated.md has the same table.
KEEPS = {
    "defenses": [
        (None, "PPPPSS"),
        (plugin("norm_clip", clip_norm=0.1), "PPSPSS"),
        (plugin("gradient_noise"), "PPSPSS"),
        (plugin("median"), "PPSSSP"),
        (plugin("trimmed_mean"), "PPSPSP"),
        (plugin("krum"), "PPSSSP"),
        (plugin("fldetector"), "PPSPSS"),
        (plugin("secure_aggregation"), "PPPPPS"),
        (plugin("secure_aggregation", mask_scale=100), "PPPPPS"),
        (plugin("mpc_aggregation"), "PPPPPS"),
    ],
    "attacks": [
        (plugin("label_flip"), "PPPPSS"),
        (plugin("label_flip", [1]), "PPSPSS"),
        (plugin("sign_flip"), "PPPPSS"),
        (plugin("gaussian"), "PPSPSS"),
        (plugin("backdoor"), "PPSPSS"),
        (plugin("outlier", offset=0.01), "PPPPSS"),
        (plugin("model_replacement", scale=2), "PPPPSS"),
        (plugin("little_is_enough", [1]), "PPSSSS"),
        (plugin("little_is_enough_backdoor", [1, 2], z=1, epochs=1), "PPSSSS"),
        (plugin("little_is_enough_cropped_backdoor", [1, 2], z=1), "PPSSSS"),
        (plugin("membership_inference"), "PPPPSS"),
    ],
}
ROWS = [(key, entry, letters) for key, rows in KEEPS.items() for entry, letters in rows]


@pytest.mark.parametrize(("key", "entry", "letters"), ROWS, ids=[str(row[1]) for row in ROWS])
def test_plugin_keeps_a_relation_or_skips_it_with_a_reason(instar_release, key, entry, letters):
    relations = [{"relation": name} for name in MODEL_RELATIONS]
    result = check(instar_release, *relations, code=0, **{key: [entry] if entry else []})
    assert "".join(status[0] for status in result.statuses) == letters
    assert all(len(outcome["detail"]) > 20 for outcome in result.outcomes)


@pytest.mark.parametrize("seed", range(6))
def test_chains_hold_on_any_model_and_skew(instar_release, seed):
    keys = {
        "seed": seed,
        "partition_seed": seed,
        "model_name": ["MLP", "LeNet", "ConvNet"][seed % 3],
        "data_distribution": ["dirichlet", "pathological"][seed % 2],
        "dataset_partitions": 12,
        "num_clients": 2 + seed % 4,
        "defenses": [plugin(["secure_aggregation", "mpc_aggregation"][seed // 3])],
    }
    chains = [
        ["client_order", "client_split"],
        ["client_split", "secagg_matches_plain", "repeatable"],
        ["neutral_setting", "client_order"],
    ]
    result = check(instar_release, *({"compose": chain} for chain in chains), **keys)
    assert result.statuses == ["PASS"] * 3
    assert result.outcomes[0]["relation"] == "client_order+client_split"


def test_row_tipped_across_a_kink_is_no_failure(instar_release):
    masks = [plugin("secure_aggregation", mask_scale=300)]
    keys = {"dataset_partitions": 100, "num_clients": 10, "client_lr": 0.1, "seed": 788, "defenses": masks}
    (outcome,) = check(instar_release, {"relation": "client_split"}, code=0, **keys).outcomes
    assert outcome["evidence"]["max_difference"] > 5e-5


def test_chain_skips_when_a_step_does_not_apply(instar):
    result = check(
        instar, {"compose": ["outlier_bound", "client_split"]}, defenses=[plugin("median")], code=3
    )
    assert result.statuses == ["SKIP"] and "not a pass" in result.out


def test_trimming_has_no_neutral_value_on_unequal_clients(instar):
    keys = {"data_distribution": "dirichlet", "defenses": [plugin("trimmed_mean")]}
    assert "unequal" in check(instar, {"relation": "neutral_setting"}, code=3, **keys).outcomes[0]["detail"]


LOSSLESS = {"relation": "secagg_lossless", "values": [1, 2]}
MATCHES = {"relation": "secagg_matches_plain"}


@pytest.mark.parametrize(
    ("relation", "defenses", "explanation"),
    [
        (
            LOSSLESS,
            [plugin("secure_aggregation", mask_scale=5000, exact=False)],
            "with exact: false, adding a mask rounds",
        ),
        (LOSSLESS, [plugin("mpc_aggregation", dropout_rate=0.25)], "1 client(s) dropped out after masking"),
        (LOSSLESS, [plugin("secure_aggregation"), plugin("median")], "masks that do not cancel"),
        (MATCHES, [plugin("mpc_aggregation", modulus=2**20)], "overflows the ring"),
        (
            MATCHES,
            [plugin("secure_aggregation", mask_scale=10), plugin("median")],
            "applied to masked uploads",
        ),
    ],
)
def test_broken_masking_is_caught_and_explained(instar, relation, defenses, explanation):
    (outcome,) = check(instar, relation, defenses=defenses, code=1).outcomes
    assert explanation in outcome["detail"]
    assert "at fc" in outcome["detail"] and outcome["evidence"]["max_difference"] > 0


def test_equal_metric_from_different_models_is_not_lossless(instar):
    defenses = [plugin("secure_aggregation", exact=False)]
    exact, loose = (
        {**LOSSLESS, "metric": "secagg_participants", "tolerance": tolerance} for tolerance in (0, 0.1)
    )
    result = check(instar, exact, loose, defenses=defenses)
    assert result.statuses == ["FAIL", "PASS"] and "the models are not" in result.outcomes[0]["detail"]


def test_mask_seed_is_the_masking_defenses(instar):
    defenses = [plugin("gradient_noise"), plugin("mpc_aggregation")]
    assert check(instar, {**LOSSLESS, "parameter": "defense.seed"}, defenses=defenses).statuses == ["PASS"]


@pytest.mark.parametrize(
    ("relation", "keys"),
    [
        (LOSSLESS, {"defenses": [plugin("secure_aggregation", mask_scale=0)]}),
        (LOSSLESS, {"defenses": [plugin("mpc_aggregation")], "num_clients": 1}),
        (MATCHES, {"defenses": [plugin("mpc_aggregation", mask=False)]}),
        (MATCHES, {"defenses": [plugin("secure_aggregation", mask_scale=1e9)]}),
        ({"relation": "client_order"}, {"client_lr": 0}),
    ],
)
def test_check_that_could_not_have_failed_is_inconclusive(instar, relation, keys):
    (outcome,) = check(instar, relation, code=3, **keys).outcomes
    assert outcome["status"] == "INCONCLUSIVE" and "no_effect" in codes(outcome)


def test_knob_matters_tells_a_used_key_from_an_unused_one(instar):
    knobs = [
        {"relation": "knob_matters", "parameter": key, "values": [1, 2]}
        for key in ("client_epochs", "dirichlet_alpha")
    ]
    assert check(instar, *knobs).statuses == ["PASS", "FAIL"]


def test_second_robust_rule_and_tolerance_in_percent_are_pointed_out(instar_release):
    sweep = {"relation": "rounds_monotonic", "values": [1, 2], "tolerance": 5}
    (outcome,) = check(instar_release, sweep, defenses=[plugin("median"), plugin("krum")], code=0).outcomes
    assert codes(outcome) == ["loose_tolerance", "idle_plugin"]


def test_with_changes_one_relation_alone(instar):
    sweep = {"relation": "rounds_monotonic", "values": [1, 3]}
    flipped = {**sweep, "with": {"attacks": [{"name": "sign_flip"}], "attack.scale": 0.5}, "metric": "loss"}
    assert check(instar, flipped, sweep).statuses == ["FAIL", "PASS"]


def test_repeats_pair_seeds_and_say_how_many_are_needed(instar_release):
    rounds = {"relation": "rounds_monotonic", "values": [1, 8], "repeats": 5}
    noise = {"relation": "custom", "parameter": "client_batch_size", "values": [15, 16], "repeats": 3}
    result = check(
        instar_release,
        rounds,
        {**rounds, "expect": "non_increasing"},
        {**noise, "expect": "non_decreasing", "tolerance": 0.001},
    )
    assert result.statuses == ["PASS", "FAIL", "INCONCLUSIVE"]
    assert "repeats are needed" in result.outcomes[2]["detail"]
    per_seed = result.outcomes[0]["evidence"]["per_seed"]
    third = check(instar_release, {**rounds, "repeats": 1}, seed=788).outcomes[0]["evidence"]["accuracy"]
    assert [point[2] for point in per_seed] == third
