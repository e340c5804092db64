"""Each relation catches a planted fault, and is silent on correct rules."""

import pytest

ROBUST = {"kind": "robust"}
TWO_BAD = {"kind": "robust", "byzantine": 2}


def having(result, status):
    return {outcome["relation"] for outcome in result.outcomes if outcome["status"] == status}


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("mean", {}),
        ("mean_in_float32", {}),
        ("mean_of_lists", {}),
        ("mean_of_dicts", {}),
        ("median_of_finite", TWO_BAD),
        ("trimmed_mean", {**TWO_BAD, "params": {"f": 2}, "clients": 5}),
    ],
)
def test_a_correct_rule_keeps_every_relation(check, name, keys):
    assert set(check(name, code=0, **keys).statuses) == {"PASS"}


@pytest.mark.parametrize(
    ("name", "keys", "warned"),
    [
        ("weighted_median", TWO_BAD, set()),
        ("geometric_median", ROBUST, set()),
        ("krum", {**TWO_BAD, "params": {"f": 2}}, set()),
        ("bulyan", ROBUST, {"client_order"}),
        ("least_diameter", ROBUST, {"client_order"}),
        ("median_of_buckets", ROBUST, {"client_order"}),
    ],
)
def test_ties_and_random_draws_of_a_correct_rule_are_no_failure(check, name, keys, warned):
    assert having(check(name, "--skip=extreme_outliers", code=0, **keys), "WARN") == warned


@pytest.mark.parametrize(
    ("name", "keys", "failing"),
    [
        ("own_generator", {}, {"repeatable"}),
        ("sorts_sizes", {}, {"client_order", "client_split", "zero_size", "weighted_mean"}),
        ("divides_by_one_more", {}, {"translation", "equal_updates", "weighted_mean"}),
        ("constant", {}, {"translation", "equal_updates", "weighted_mean"}),
        ("clips_values", {}, {"scale"}),
        ("ignores_sizes", {}, {"client_split", "zero_size", "weighted_mean"}),
        ("zero_counts_as_one", {}, {"zero_size"}),
        ("refuses_zero", {}, {"zero_size"}),
        ("weighted_median", {}, {"weighted_mean"}),
        ("sums_in_place", {}, {"inputs_unchanged"}),
        ("upper_median", ROBUST, {"sign"}),
        ("median_without_first", ROBUST, {"client_order"}),
        ("divides_by_distance", ROBUST, {"equal_updates", "outliers"}),
        ("trims_only_the_top", ROBUST, {"sign", "outliers"}),
        ("trims_unsorted", ROBUST, {"client_order", "outliers"}),
        ("trimmed_mean", TWO_BAD, {"outliers"}),
        ("krum_takes_the_worst", ROBUST, {"outliers"}),
        ("krum_of_one_neighbour", TWO_BAD, {"outliers"}),
        ("drops_by_spread", ROBUST, {"outliers"}),
        ("median", {**ROBUST, "testing": {"require": ["extreme_outliers"]}}, {"extreme_outliers"}),
    ],
)
def test_a_fault_fails_just_these_relations(check, name, keys, failing):
    assert having(check(name, code=1, **keys), "FAIL") == failing


def test_nan_through_a_median_is_a_warning_unless_required(check):
    assert having(check("median", code=0, **ROBUST), "WARN") == {"extreme_outliers"}


def test_an_object_that_remembers_is_a_warning_unless_required(check, instar):
    assert having(check("MeanWithMomentum", code=0, params={"keep": 0.9}), "WARN") == {"no_memory"}
    result = check("MeanWithMomentum", code=1, params={"keep": 0.9}, testing={"require": ["no_memory"]})
    assert having(result, "FAIL") == {"no_memory"}
    instar("replay", result.outcomes[-2]["evidence"]["counterexample"], code=1)


def test_a_rule_without_sizes_skips_their_relations(check):
    assert having(check("mean_without_sizes", code=0), "SKIP") == {"client_split", "zero_size"}


def test_nan_for_every_round_is_no_pass_and_no_sign_of_chance(check):
    result = check("always_nan", code=1)
    assert having(result, "PASS") == {"inputs_unchanged"}
    assert having(result, "INCONCLUSIVE") == {"repeatable"}


def test_hanging_on_an_outlier_fails(check):
    [outcome] = check("hangs_on_an_outlier", "--only=outliers", code=1, timeout=0.5, **ROBUST).outcomes
    assert "timed out" in outcome["detail"]
