"""Small mixed tables, and checks of tests/pipelines/models.py on them."""

import random

from support.programs import ROOT

MODELS = ROOT / "tests/pipelines/models.py"
LABELS = {
    "two": lambda score: "yes" if score > 0 else "no",
    "digits": lambda score: "10" if score > 0 else "2",
    "three": lambda score: "low" if score < -1 else "mid" if score < 1 else "top",
    "value": lambda score: f"{50 + 5 * score:.2f}",
}


def write_table(folder, labels="two", n_rows=240, customers=False):
    draw, lines = random.Random(1), ["size,age,region" + ",customer" * customers + ",outcome"]
    for _ in range(n_rows):
        size, age, region = draw.gauss(0, 1), draw.randint(20, 60), draw.choice(["east", "north", "west"])
        score = 2 * size + (age - 40) / 12 + (region == "east") + draw.gauss(0, 0.3)
        cells = [f"{size:.4f}", "" if draw.random() < 0.08 else age, region]
        cells += [f"c{draw.randrange(n_rows)}"] * customers
        lines.append(",".join(map(str, [*cells, LABELS[labels](score)])))
    (folder / "table.csv").write_text("\n".join(lines) + "\n")
    return "table.csv"


def check(instar, model, fault=None, *flags, code, labels=None, **table):
    write_table(instar.folder, labels or ("value" if model == "Regressor" else "two"), **table)
    subject = ["--python", f"{MODELS}:{model}", *(["--param", f"fault={fault}"] if fault else [])]
    return instar("check", "table.csv", *subject, "-j1", *flags, code=code)


# (relation, model, fault, keywords for check)
FAULTS = [
    ("predict_twice", "Classifier", "adds_noise", {}),
    ("batch", "Classifier", "centres_the_batch", {}),
    ("batch", "Features", "centres_the_batch", {}),
    ("batch_with_gaps", "Regressor", "fills_from_the_batch", {}),
    ("large_batch", "Regressor", "drops_the_short_chunk", {}),
    ("test_index", "Classifier", "joins_a_fresh_index", {}),
    ("train_index", "Regressor", "joins_a_fresh_index", {}),
    ("column_order", "Classifier", "reads_numbers_in_given_order", {}),
    ("new_category", "Classifier", "codes_shift", {}),
    ("pickle", "Regressor", "saves_no_spread", {}),
    ("new_process", "Classifier", "keeps_scaler_in_a_global", {}),
    ("inputs_unchanged", "Classifier", "changes_its_input", {}),
    ("inputs_unchanged", "RenamesItsInput", None, {}),
    ("probabilities", "Classifier", "sums_to_more", {}),
    ("probabilities", "Classifier", "squashes_twice", {}),
    ("probabilities", "ReversedColumns", None, {}),
    ("decision_threshold", "Classifier", "cuts_log_odds_at_a_half", {}),
    ("refit", "Features", "keeps_first_scaler", {}),
    ("second_instance", "Classifier", "shares_its_scaler", {}),
    ("integer_target", "Regressor", "keeps_the_dtype", {}),
    ("train_serve", "Regressor", "clips_in_training", {}),
    ("label_leak", "Regressor", "encodes_the_target", {"customers": True}),
    ("validation_leak", "Classifier", "oversamples_before_the_split", {}),
    ("ensemble_members", "Classifier", "seeds_in_the_loop", {}),
    ("ensemble_members", "Regressor", "divides_by_five", {}),
    ("search_choice", "Tuned", "keeps_the_lowest_score", {"labels": "value"}),
    ("gradients_cleared", "Network", "never_clears", {"labels": "value"}),
    ("learns", "Regressor", "sorts_rows_alone", {}),
    ("never_inverted", "Classifier", "decodes_by_frequency", {}),
    ("every_class", "Classifier", "forgets_the_last_class", {"labels": "three"}),
    ("class_share", "Classifier", "corrects_the_wrong_way", {}),
    ("rows_with_gaps", "Classifier", "lets_gaps_spread", {}),
    ("rows_with_gaps", "Classifier", "lets_gaps_spread", {"labels": "digits"}),
    ("weights_matter", "Classifier", "ignores_weights", {}),
    ("weights_matter", "Regressor", "shuffles_without_weights", {}),
    ("level", "Regressor", "loses_the_mean", {}),
]
