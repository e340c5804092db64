"""Correct classifiers that must not FAIL, each beside a faulty one that must."""

import pytest
from support.frameworks import need
from support.programs import large_data
from verdicts.helpers import blobs, few, library, only, own, statuses, tabular, write_table

BAYES = library("sklearn.naive_bayes.GaussianNB")
BOOSTING = "sklearn.ensemble.HistGradientBoostingClassifier"
LIGHTGBM = {"n_estimators": 8, "learning_rate": 0.5, "min_child_samples": 3, "verbose": -1}
TABLES_WITH_TIED_LEAVES = [3, 4, 12]  # Seeds. With 4, a confirmed row also moves a split.


def built_on_libraries(name, **params):
    return own(name, "library_learners.py", **params)


def rename_labels(instar, subject, labels, code):
    table = write_table(instar, blobs(60, labels))
    result = tabular(instar, subject, dataset=table, flags=only("rerun", "rename_labels"), code=code)
    return statuses(result)["rename_labels"]


@pytest.mark.parametrize(
    ("subject", "labels"),
    [(own("AveragesLabels"), "123"), (built_on_libraries("Threshold"), "01")],
    ids=["raises on text", "answers 0 or 1"],
)
def test_a_learner_for_integer_labels_skips_rename_labels(instar, subject, labels):
    assert rename_labels(instar, subject, labels, code=0) == "SKIP"


def test_a_torch_model_for_integer_labels_skips_rename_labels(instar):
    need("torch")
    assert rename_labels(instar, built_on_libraries("Torch"), "01", code=0) == "SKIP"


def test_a_learner_for_integer_labels_passes_the_default_suite(instar_release):
    table = write_table(instar_release, blobs(60, "123"))
    tabular(instar_release, own("AveragesLabels"), dataset=table, code=0)


@pytest.mark.parametrize("labels", ["01", "abc"])
@pytest.mark.parametrize("name", ["AsciiLabels", "ReadsNaAsMissing"])
def test_a_learner_that_breaks_on_some_texts_fails_rename_labels(instar, name, labels):
    assert rename_labels(instar, own(name), labels, code=1) == "FAIL"


def test_a_learner_for_any_labels_passes_rename_labels_on_integers(instar):
    assert rename_labels(instar, own("Centroids"), "01", code=0) == "PASS"


def floored_table(instar):
    """Class a is constant in a column, so its variance there is the floor, set by the widest column."""
    rows = enumerate(blobs(90))
    return write_table(instar, [[x * 100, y, 0 if c == "a" else i % 4 // 3, c] for i, (x, y, _, c) in rows])


def assert_the_floor_is_named(instar, dataset):
    listed = [few(name, 30) for name in ("affine", "remove_class", "duplicate_to_new_classes")]
    outcomes = tabular(instar, BAYES, *listed, dataset=dataset, splits=10, code=0).outcomes
    assert any(outcome["status"] == "WARN" and "variance floor" in outcome["detail"] for outcome in outcomes)


def test_the_variance_floor_of_gaussian_nb_is_a_warn(instar):
    assert_the_floor_is_named(instar, floored_table(instar))


@pytest.mark.parametrize("name", ["glass.arff", "ecoli.data"])
def test_the_variance_floor_is_a_warn_on_real_tables(instar, name):
    assert_the_floor_is_named(instar, large_data("tables") / name)


def test_the_variance_floor_does_not_excuse_lost_rows(instar):
    subject, table = built_on_libraries("BayesOnHalf"), floored_table(instar)
    result = tabular(instar, subject, few("shuffle_rows"), dataset=table, profile="gaussian_nb", code=1)
    assert "variance floor" not in result.outcomes[0]["detail"]


def test_boosting_that_stops_early_on_a_large_table_does_not_fail(instar_release):
    subject, table = library(BOOSTING, max_iter=3), write_table(instar_release, blobs(14000, "ab"))
    tabular(instar_release, subject, few("shuffle_rows", 2), dataset=table, splits=1, code=0)


@pytest.mark.parametrize("key", ["boosting_type", "data_sample_strategy"])
def test_lightgbm_with_goss_does_not_fail(instar, key):
    need("lightgbm")
    subject = library("lightgbm.LGBMClassifier", **LIGHTGBM, **{key: "goss"})
    tabular(instar, subject, few("shuffle_rows"), dataset=write_table(instar, blobs(200)), code=0)


def test_xgboost_with_a_linear_booster_does_not_fail(instar):
    need("xgboost")
    subject = library("xgboost.XGBClassifier", booster="gblinear", n_estimators=5)
    listed = [few(name) for name in ("shuffle_rows", "MR-1", "MR-3", "MR-4", "scale")]
    tabular(instar, subject, *listed, dataset=write_table(instar, blobs(200)), code=0)


@pytest.mark.parametrize(
    ("module", "subject"),
    [
        ("sklearn", library(BOOSTING, max_iter=3)),
        ("lightgbm", library("lightgbm.LGBMClassifier", **LIGHTGBM)),
        ("xgboost", library("xgboost.XGBClassifier", n_estimators=5)),
    ],
)
def test_boosting_on_every_row_is_still_held_to_their_order(instar, module, subject):
    need(module)
    (outcome,) = tabular(instar, subject, few("shuffle_rows"), code=0).outcomes
    assert outcome["status"] == "PASS" and outcome["evidence"]["required"]


def test_boosting_that_loses_rows_fails(instar):
    subject = built_on_libraries("BoostingOnHalf", max_iter=1, min_samples_leaf=2)
    tabular(instar, subject, few("shuffle_rows"), profile="boosting", code=1)


def shallow_tree(instar, *relations, code, seed, fault=None):
    table = write_table(instar, blobs(40, spread=1.5, seed=seed))
    subject = own("Tree", max_depth=2, fault=fault)
    return tabular(instar, subject, *relations, dataset=table, profile="cart", splits=10, code=code)


@pytest.mark.parametrize("seed", TABLES_WITH_TIED_LEAVES)
def test_tied_votes_in_the_leaves_of_a_shallow_tree_are_ties(instar, seed):
    (outcome,) = shallow_tree(instar, "shuffle_rows", seed=seed, code=0).outcomes
    assert outcome["status"] == "PASS" and outcome["evidence"]["ties"] > 0


@pytest.mark.parametrize("seed", TABLES_WITH_TIED_LEAVES)
def test_a_shallow_tree_passes_the_default_suite(instar_release, seed):
    shallow_tree(instar_release, seed=seed, code=0)


@pytest.mark.parametrize("seed", TABLES_WITH_TIED_LEAVES)
@pytest.mark.parametrize("fault", ["first_label", "drops_last_row"])
def test_a_shallow_tree_that_minds_the_order_of_rows_fails(instar, fault, seed):
    assert shallow_tree(instar, "shuffle_rows", fault=fault, seed=seed, code=1).statuses == ["FAIL"]


@pytest.mark.parametrize(
    "subject",
    [library("sklearn.neighbors.KNeighborsClassifier"), built_on_libraries("encoded_neighbors")],
    ids=["bare", "in a pipeline"],
)
def test_equal_distances_may_move_the_probability_of_a_clear_label(instar_release, subject):
    result = tabular(instar_release, subject, dataset="lenses", splits=10, flags=only("shuffle_rows"), code=0)
    assert statuses(result)["shuffle_rows"] == "PASS"
