"""Each general relation and each trait is found where it is planted, and not in the correct model."""

import re

import pytest
from support.classifiers import by_relation, with_status
from support.pipelines import FAULTS, MODELS, check, write_table

TRAITS = [
    ("ignored_column", "drops_a_column", "'age'"),
    ("unused_rows", "keeps_the_last_half", "first fifth"),
    ("refuses_new_category", "refuses_new_levels", "unknown level"),
    ("reads_by_position", "goes_by_position", "violated in 1 of 1 cases"),
    ("follows_rare_category", "encodes_the_target", "'customer'"),
    ("global_randomness", "samples_globally", "train in models.py draws from NumPy's global generator"),
]
# Correct models that, between them, give every general relation something to judge.
CORRECT = [
    ("Classifier", "validates", "three"),
    ("Classifier", None, "two"),
    ("Regressor", "bags", "value"),
    ("Features", None, "two"),
]


@pytest.mark.parametrize(("relation", "model", "fault", "keywords"), FAULTS)
def test_a_planted_fault_fails_and_replays(instar, relation, model, fault, keywords):
    skipped = ["--skip", "learns"] * (relation != "learns")
    result = check(instar, model, fault, "--only", relation, *skipped, code=1, **keywords)
    outcome = by_relation(result)[relation]
    assert outcome["status"] == "FAIL" and "Usual cause: " in outcome["detail"]
    if outcome["evidence"]["counterexample"]:
        assert "it still fails" in instar("replay", outcome["evidence"]["counterexample"], "-j1", code=1).out


def test_correct_models_pass_every_general_relation(instar):
    passed = set()
    for model, design, labels in CORRECT:
        result = check(instar, model, design, "--traits", "", code=0, labels=labels)
        assert len(with_status(result, "WARN")) <= 2
        passed |= with_status(result, "PASS")
    for relation, model in (("search_choice", "Tuned"), ("gradients_cleared", "Network")):
        passed |= with_status(check(instar, model, None, "--only", relation, code=0, labels="value"), "PASS")
    assert passed >= {row[0] for row in FAULTS + TRAITS}


def test_every_listed_trait_is_planted_here(instar):
    listing = instar("list", code=0).out.split("Tabular traits")[1].split("\n\n")[0]
    assert set(re.findall(r"^  (\w+)", listing, re.M)) == {row[0] for row in TRAITS}


@pytest.mark.parametrize(("trait", "fault", "words"), TRAITS)
def test_a_trait_warns_with_both_readings(instar, trait, fault, words):
    table = {"customers": fault == "encodes_the_target"}
    (outcome,) = check(
        instar, "Classifier", fault, "--only", trait, "--skip", "learns", code=0, **table
    ).outcomes
    assert outcome["status"] == "WARN"
    assert all(text in outcome["detail"] for text in (words, "As a design: ", "As a fault: "))


@pytest.mark.parametrize(
    ("intended", "code", "status"), [("ignored_column", 0, "SKIP"), ("unused_rows", 1, "FAIL")]
)
def test_once_traits_are_listed_any_other_fails(instar, intended, code, status):
    flags = ["--traits", intended, "--only", "ignored_column", "--only", "pickle", "--strict"]
    result = check(instar, "Classifier", "drops_a_column", *flags, code=code)
    assert by_relation(result)["ignored_column"]["status"] == status


def test_going_by_position_alone_is_no_failure(instar):
    result = check(
        instar, "Classifier", "goes_by_position", "--only", "column_order", "--only", "pickle", code=0
    )
    assert by_relation(result)["column_order"]["status"] == "SKIP"


def test_a_model_that_refuses_new_categories_is_spared_the_rare_ones(instar):
    result = check(instar, "Classifier", "refuses_new_levels", "--only", "batch", code=0, customers=True)
    assert result.outcomes[0]["evidence"]["skipped"] > 0


def test_a_list_does_not_seed_the_global_generators_and_names_the_step(instar):
    write_table(instar.folder)
    subject = {"python": f"{MODELS}:Classifier", "params": {"fault": "samples_globally"}}
    config = {"dataset": "table.csv", "subject": subject, "testing": {"metamorphic": ["rerun"]}}
    assert (
        "The unseeded step: Classifier.train in models.py" in instar.config("metamorphic", config, code=1).out
    )


def test_probabilities_that_cannot_be_had_give_no_pass(instar):
    chosen = ["--only", "decision_threshold", "--only", "probabilities"]
    assert check(instar, "WithoutProbabilities", None, *chosen, code=3).statuses == ["SKIP", "SKIP"]
