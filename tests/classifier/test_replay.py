"""Saved counterexamples."""

import csv
import json
import re
import shlex
import shutil
from dataclasses import replace

import pytest
from support.classifiers import SUBJECTS, config, own, saved_rows
from support.programs import ROOT

REMOVE_CLASS = config({"builtin": "id3"}, {"relation": "MR-5", "required": True})


@pytest.mark.parametrize(
    ("learner", "dataset", "fault", "relation"),
    [
        ("Tree", "lenses", "entropy_skips_a_class", "permute_labels"),
        ("Tree", "lenses", "ignores_columns", "label_attribute"),
        ("Tree", "lenses", "reads_na_as_missing", "rename_labels"),
        ("Tree", "lenses", "answers_in_sorted_order", "test_subset"),
        ("Centroids", "iris", "ignores_weights", "zero_weight"),
    ],
)
def test_replay_fails_until_the_subject_is_mended(instar, tmp_path, learner, dataset, fault, relation):
    source = tmp_path / "model.py"
    source.write_text(SUBJECTS.read_text().replace("fault=None", f"fault={fault!r}"))
    profile = {"profile": "id3"} if learner == "Tree" else {}
    listed = config({"python": f"model.py:{learner}"}, relation, dataset=dataset, **profile)
    folder = instar.config("metamorphic", listed, "--jobs=1", code=1).outcomes[0]["evidence"][
        "counterexample"
    ]
    moved = shutil.move(tmp_path / folder, tmp_path / "else where")
    assert instar("replay", moved, code=1).statuses == ["FAIL"]
    shutil.copy(SUBJECTS, source)
    assert instar("replay", moved, code=0).statuses == ["PASS"]


def test_the_files_alone_show_the_violation_to_another_id3(instar, tmp_path):
    result = instar.config("metamorphic", REMOVE_CLASS, code=1)
    scope = {"__name__": "id3"}
    exec((ROOT / "examples/id3/id3.py").read_text(), scope)
    answers = {}
    for side in ("source", "followup"):
        train, test = (saved_rows(result, result.outcomes[0], f"{side}_{part}") for part in ("train", "test"))
        model = scope["ID3"]().fit([row[:-1] for row in train], [row[-1] for row in train])
        answers[side] = model.predict(test)
    assert answers["source"][0] in [row[-1] for row in train]
    assert answers["source"] != answers["followup"]


def test_any_text_survives_saving(instar, tmp_path):
    labels = {"none": 'a,"b"\nc', "soft": "$(touch x) 猫😀", "hard": "../1.0"}
    with (ROOT / "data/lenses.csv").open() as source, (tmp_path / "odd.csv").open("w", newline="") as odd:
        csv.writer(odd).writerows([*row[:-1], labels.get(row[-1], row[-1])] for row in csv.reader(source))
    listed = {**REMOVE_CLASS, "dataset": "odd.csv", "name": "../it's $odd"}
    result = instar.config("metamorphic", listed, code=1)
    assert {row[-1] for row in saved_rows(result, result.outcomes[0], "source_train")} == set(labels.values())
    hint = shlex.split(result.out.split("Run it again: instar ")[1].splitlines()[0])
    assert (tmp_path / hint[1]).resolve().is_relative_to(tmp_path / "reports")
    instar(*hint, code=1)


def test_a_formula_is_saved_as_text_and_replayed_as_it_was(instar, tmp_path):
    texts = {"none": "=SUM(1)", "soft": "'=SUM(1)", "hard": "-1", "young": "@a", "age": "+age", "no": "-n"}
    with (ROOT / "data/lenses.csv").open() as source, (tmp_path / "odd.csv").open("w", newline="") as odd:
        csv.writer(odd).writerows([texts.get(cell, cell) for cell in row] for row in csv.reader(source))
    result = instar.config("metamorphic", {**REMOVE_CLASS, "dataset": "odd.csv"}, code=1)
    folder = tmp_path / result.outcomes[0]["evidence"]["counterexample"]
    labels = {row[-1] for row in saved_rows(result, result.outcomes[0], "source_train")}
    assert labels == {"'=SUM(1)", "''=SUM(1)", "-1"}
    cells = {
        cell
        for path in folder.glob("*.csv")
        for row in csv.reader(path.read_text().splitlines())
        for cell in row
    }
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-1"}
    shown = instar("replay", folder, code=1).out
    assert "  ''=SUM" not in shown and "  =SUM(1)" in shown

    for path in folder.glob("*.csv"):  # As earlier versions wrote them.
        path.write_text(re.sub(r"(^|,)'", r"\1", path.read_text(), flags=re.M))
    case = json.loads((folder / "case.json").read_text())
    del case["formulas_guarded"]
    (folder / "case.json").write_text(json.dumps(case))
    assert instar("replay", folder, code=1).out == shown


def test_replay_follows_a_checkout_that_was_copied_or_moved(instar, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    (first / "ml").mkdir(parents=True)
    answer = 'sed "1d; s/.*/$(sed "1d; s/.*,//" $1 | {} tail -n 1)/" $2 > $3'
    (first / "ml/model.sh").write_text(answer.format(""))
    subject = {"command": ["sh", "model.sh", "{train}", "{test}", "{out}"]}
    (first / "ml/a.yaml").write_text(json.dumps(config(subject, {"relation": "shuffle_rows", "cases": 5})))
    result = replace(instar, folder=first)("metamorphic", "ml/a.yaml", "--skip", "learns", code=1)
    folder = result.outcomes[0]["evidence"]["counterexample"]
    shutil.copytree(first, second)
    (second / "ml/model.sh").write_text(answer.format("sort |"))
    instar("replay", first / folder, code=1)
    instar("replay", second / folder, code=0)
    alone = shutil.move(first / folder, tmp_path / "downloaded")
    shutil.rmtree(first)
    assert "ran in the working folder" in replace(instar, folder=second / "ml")("replay", alone, code=0).out


def test_a_commands_arguments_come_back_as_typed(instar):
    script = """'[ $0 = 007 ] && tail -n +2 $2 | sed "s/.*/$(tail -n 1 $1 | sed s/.*,//)/" > $3'"""
    text = f"""
        dataset: lenses
        subject: {{command: [sh, -c, {script}, 007, "{{train}}", "{{test}}", "{{out}}"]}}
        testing: {{metamorphic: [{{relation: shuffle_rows, cases: 5}}]}}
    """
    instar(
        "replay", instar.config("metamorphic", text, code=1).outcomes[0]["evidence"]["counterexample"], code=1
    )


def test_a_shrunk_failure_is_still_free_of_ties(instar):
    """On two or three rows nearly everything ties, so a careless shrinker ends on a tie."""
    faulty = config(own("Tree", fault="skips_first_column"), "MR-2", profile="id3")
    folder = instar.config("metamorphic", faulty, code=1).outcomes[0]["evidence"]["counterexample"]
    path = instar.folder / folder / "case.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "subject": {"builtin": "id3"}}))
    evidence = instar("replay", folder, code=0).outcomes[0]["evidence"]
    assert (evidence["comparisons"], evidence["ties"]) == (1, 0)


def test_a_damaged_counterexample_is_refused(instar):
    folder = instar.config("metamorphic", REMOVE_CLASS, code=1).outcomes[0]["evidence"]["counterexample"]
    path = instar.folder / folder / "case.json"
    whole = json.loads(path.read_text())
    assert whole["format_version"] == 1
    damages = [
        {"format_version": 2},
        {"subject": 3},
        {"subject_folder": "gone"},
        {"profile": "oak"},
        {"expected": []},
        {"expected": [{"source_row": 9, "label_for_source_label": {}}]},
        {"expected": [{"source_row": 1, "label_for_source_label": {"none": "zebra"}}]},
        {"source": {}},
        {"followup": {**whole["followup"], "weights": [1]}},
        {"followup": {**whole["followup"], "weights": [0.1] * len(whole["followup"]["train_ids"])}},
        {"followup": {**whole["followup"], "nominal_values": [None]}},
    ]
    for text in ["{", *(json.dumps({**whole, **damage}) for damage in damages)]:
        path.write_text(text)
        assert instar("replay", folder, code=2).err.startswith(folder)
    assert "case.json" in instar("replay", "nowhere", code=2).err
