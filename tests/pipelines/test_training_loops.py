"""Faults of a training loop FAIL, and the correct loops that look most like them do not."""

import json
from pathlib import Path

import pytest
from support.classifiers import by_relation
from support.pipelines import write_table

LOOPS = Path(__file__).with_name("training_loops.py")
# Written by a model that was told which faults are looked for, and not how.
LOOKALIKES = Path(__file__).with_name("lookalikes")
NEAREST = ("StopperNet", "SearchThenRefit", "TruncatedBooster")


@pytest.mark.parametrize(
    ("relation", "model", "fault", "status", "words"),
    [
        ("checkpoint_copied", "Descent", "keeps_a_shallow_copy", "FAIL", "best in training_loops.py, line"),
        ("checkpoint_copied", "Descent", "stopper_keeps_one", "FAIL", "self.best in"),
        ("checkpoint_copied", "TorchClassifier", "keeps_the_state_dict", "FAIL", "best in"),
        ("checkpoint_copied", "Descent", None, "PASS", "stays"),
        ("checkpoint_copied", "Descent", "has_a_stopper", "PASS", "stays"),
        ("checkpoint_copied", "Descent", "keeps_a_log_too", "PASS", "stays"),
        ("checkpoint_copied", "Climber", None, "PASS", "stays"),
        ("gradients_cleared", "Batches", "clears_once_an_epoch", "FAIL", "8 of 11 steps"),
        ("gradients_cleared", "Batches", None, "PASS", "8 of 11 steps"),
        ("validation_leak", "Balanced", "copies_before_the_split", "FAIL", "unequal classes"),
        ("validation_leak", "Balanced", None, "PASS", "no training rows"),
        ("training_mode", "TorchClassifier", "stays_in_eval_mode", "FAIL", "19 of 20 steps"),
        ("training_mode", "TorchClassifier", "ends_without_dropout", "PASS", "0 of 20 steps"),
        ("loss_gets_logits", "TorchClassifier", "ends_in_a_softmax", "FAIL", "output of another"),
        ("loss_gets_logits", "TorchClassifier", "ends_in_a_sigmoid", "FAIL", "output of another"),
        ("loss_gets_logits", "TorchClassifier", None, "PASS", "gets no"),
        ("train_serve", "Booster", "serves_dense_rows", "FAIL", "never makes"),
        ("train_serve", "Booster", "takes_zeros_for_missing", "PASS", "same features"),
        ("train_serve", "Booster", None, "PASS", "same features"),
        ("refit", "Stages", "keeps_old_stages", "FAIL", "keeps something"),
        ("refit", "Stages", None, "PASS", "held"),
        ("ensemble_members", "Folds", "fits_one_object", "FAIL", "all 3 of its LGBMRegressor members"),
        ("ensemble_members", "Folds", None, "PASS", "no copies"),
        ("search_choice", "Search", "keeps_the_lowest_score", "FAIL", "of 2 candidates"),
        ("search_choice", "Search", None, "PASS", "of 2 candidates"),
        ("integer_columns", "Buffered", "takes_the_first_dtype", "FAIL", "cuts off the fractions"),
        ("integer_columns", "Buffered", "spells_its_codes", "PASS", "held"),
        ("integer_columns", "Buffered", None, "PASS", "held"),
        ("class_share", "Priors", "orders_by_frequency", "FAIL", "but 0.50 when half have"),
        ("class_share", "Priors", "knows_its_priors", "PASS", "0.20 when one in five"),
        ("class_share", "Priors", None, "PASS", "0.80 when four"),
    ],
)
def test_a_loop_gets_its_verdict(instar, relation, model, fault, status, words):
    table = write_table(
        instar.folder, "two" if model in ("TorchClassifier", "Priors", "Balanced") else "value"
    )
    if model == "Buffered":  # A column with a gap is never one of integers.
        (instar.folder / table).write_text((instar.folder / table).read_text().replace(",,", ",40,"))
    subject = ["--python", f"{LOOPS}:{model}", *(["--param", f"fault={fault}"] if fault else [])]
    chosen = ["--only", relation, "--skip", "learns", "-j1"]
    outcome = by_relation(instar("check", table, *subject, *chosen, code=int(status == "FAIL")))[relation]
    assert outcome["status"] == status and words in outcome["detail"]


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(each, id=each["name"], marks=() if each["name"] in NEAREST else pytest.mark.slow)
        for each in json.loads((LOOKALIKES / "round.json").read_text())
    ],
)
def test_correct_code_that_looks_like_such_a_fault_passes(instar_release, model):
    subject = ["--python", f"{LOOKALIKES / model['file']}:{model['name']}", "-j1"]
    instar_release("check", LOOKALIKES / model["table"], *subject, code=0)
