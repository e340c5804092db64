"""Composition, verdicts, reports and the config."""

import json
import subprocess

import pytest
from support.classifiers import SUBJECTS, by_relation, config, own, with_status
from support.programs import ROOT

ID3 = {"builtin": "id3"}


def test_the_papers_experiment_has_five_relations_and_fifteen_composites(instar):
    result = instar("metamorphic", ROOT / "examples" / "lenses.yaml", code=0)
    aliases = [outcome["name"].rpartition("(")[2][:-1] for outcome in result.outcomes]
    pairs = [f"MR-{i}.{j}" for i in range(1, 6) for j in range(i, 6)]
    assert aliases == [f"MR-{i}" for i in range(1, 6)] + pairs
    for alias, status in zip(aliases, result.statuses):
        assert status == ("SKIP" if alias == "MR-5.5" else "WARN" if "5" in alias else "PASS")
    assert "--require remove_class" in result.out
    instar("metamorphic", ROOT / "examples" / "lenses.yaml", "--strict", code=1)


def test_the_faulty_example_is_caught(instar, tmp_path):
    subprocess.run(["cc", "-O1", "-o", tmp_path / "nearest", ROOT / "examples/faulty/nearest.c"], check=True)
    text = (ROOT / "examples/faulty/nearest.yaml").read_text().replace("../../build/", "./")
    result = instar.config("metamorphic", text, code=1)
    assert "permute_attributes" in with_status(result, "FAIL")
    assert "Shrunk from 112 to 3 training rows" in result.out


def test_required_remove_class_fails_a_correct_id3_and_lists_each_row(instar):
    result = instar.config("metamorphic", config(ID3, {"relation": "MR-5", "required": True}), code=1)
    evidence = result.outcomes[0]["evidence"]
    assert len(evidence["violating_rows"]) == evidence["violations"] > 0
    for row in evidence["violating_rows"]:
        assert 1 <= row["row"] <= 24
        assert row["expected"] != row["predicted"]


def test_label_maps_and_masks_carry_through_a_long_composite(instar):
    steps = ["MR-4", "rename_labels", "MR-1", "add_informative_attribute", "MR-4", "test_subset", "MR-2.3"]
    result = instar.config("metamorphic", config(ID3, {"compose": steps, "cases": 300}), code=0)
    assert 100 < result.outcomes[0]["evidence"]["comparisons"] < 300 * 6 / 2


def test_a_composite_names_the_step_that_first_breaks(instar):
    steps = ["MR-4", "shuffle_rows", "MR-2", "rename_values"]
    faulty = config(own("Tree", fault="skips_first_column"), {"compose": steps}, profile="id3")
    result = instar.config("metamorphic", faulty, code=1)
    evidence = result.outcomes[0]["evidence"]
    assert evidence["first_breaking_step"] == {"step": 3, "relation": "permute_attributes"}
    saved = json.loads((instar.folder / evidence["counterexample"] / "case.json").read_text())
    assert [step.partition(":")[0] for step in saved["steps"]] == ["permute_attributes"]


def test_steps_that_cancel_are_not_a_pass(instar, tmp_path):
    (tmp_path / "two.csv").write_text("x,label\n" + "p,a\nq,b\n" * 4)
    result = instar.config("metamorphic", config(ID3, "MR-4.4", "MR-2", "scale", dataset="two.csv"), code=3)
    assert [outcome["detail"] for outcome in result.outcomes] == [
        "the steps changed nothing",
        "it needs at least 2 columns",
        "it needs a numeric column",
    ]


def test_weights_come_first_in_a_composite(instar):
    listed = {"compose": ["MR-2", "zero_weight", "shuffle_rows"]}
    instar.config("metamorphic", config(own("Centroids"), listed, dataset="iris"), code=0)
    instar.config(
        "metamorphic", config(own("Centroids", fault="ignores_weights"), listed, dataset="iris"), code=1
    )


def test_reports_do_not_depend_on_the_number_of_jobs(instar, instar_tsan):
    listed = config(ID3, "MR-2", "repredict", {"relation": "MR-5", "required": True}, splits=40)
    listed["testing"]["compose"] = {"depth": 2}
    alone = instar.config("metamorphic", listed, "--jobs=1", code=1).outcomes
    assert instar_tsan.config("metamorphic", listed, "--jobs=5", code=1).outcomes == alone
    assert instar.config("metamorphic", listed, "--seed", 7, code=1).outcomes != alone


def test_a_nondeterministic_subject_is_judged_no_further(instar):
    result = instar.config("metamorphic", config(own("Tree", fault="rolls_dice"), "MR-1"), code=1)
    assert [(each["relation"], each["status"]) for each in result.outcomes] == [
        ("rerun", "FAIL"),
        ("add_constant_attribute", "SKIP"),
    ]
    assert "nondeterministic" in result.outcomes[0]["detail"]
    instar("replay", result.outcomes[0]["evidence"]["counterexample"], code=1)


def test_without_a_profile_only_what_the_user_asks_for_counts(instar):
    check = [
        "check",
        "lenses",
        "--python",
        f"{SUBJECTS}:Tree",
        "--param",
        "fault=skips_first_column",
        "--jobs=1",
    ]
    result = instar(*check, code=0)
    assert {"permute_attributes", "ignored_column"} <= with_status(result, "WARN")
    assert "label_attribute" not in by_relation(result)
    assert "add_constant_attribute" in with_status(instar(*check, "--require", "MR-1,MR-4", code=1), "FAIL")
    waived = config(own("Tree", fault="skips_first_column"), {"relation": "MR-1", "required": False})
    assert instar.config("metamorphic", waived, code=0).statuses == ["WARN"]


def test_an_invented_label_fails_even_without_a_profile(instar):
    result = instar.config(
        "metamorphic", config(own("Tree", fault="reads_na_as_missing")), "--jobs=1", code=1
    )
    assert with_status(result, "FAIL") == {"rename_labels"}


@pytest.mark.parametrize(
    ("fault", "code", "status", "words"),
    [
        ("abstains", 3, "SKIP", "no test row"),
        ("dies_on_wide_tables", 1, "FAIL", "the source ran, but 2 follow-ups did not"),
        ("hangs_on_wide_tables", 3, "ERROR", "only 0 of 2 cases ran"),
    ],
)
def test_a_follow_up_without_answers_is_never_a_pass(instar, tmp_path, fault, code, status, words):
    listed = config(own("Tree", fault=fault), {"relation": "MR-1", "cases": 2}, timeout=5)
    (outcome,) = instar.config("metamorphic", listed, "--jobs=1", code=code).outcomes
    assert outcome["status"] == status
    assert words in outcome["detail"]


def test_a_source_that_does_not_run_is_an_error(instar):
    result = instar("check", "lenses", "--", "false", "{train}", "{test}", "{out}", code=3)
    assert set(result.statuses) == {"ERROR"}


def test_equal_runs_are_shared_but_reruns_are_not(instar, tmp_path):
    script = 'echo >> calls; tail -n +2 "$2" | sed s/.*/none/ > "$3"'
    subject = {"command": ["sh", "-c", script, "sh", "{train}", "{test}", "{out}"]}
    listed = [{"relation": "rerun", "cases": 4}, {"relation": "duplicate_rows", "cases": 9}]
    instar.config("metamorphic", config(subject, *listed, test="train"), "--skip=learns", code=0)
    assert len((tmp_path / "calls").read_text()) == 1 + 4 + 1


def test_a_dry_run_prints_the_plan_and_runs_nothing(instar, tmp_path):
    result = instar("check", "iris", "--dry-run", "--", "touch", "ran", "{train}", "{test}", "{out}", code=0)
    assert "test_subset" in result.out
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("testing: {metamorphic: [permute_label]}", "3:25: unknown relation 'permute_label'; did you mean"),
        ("testing: {metamorphic: [MR-1.6]}", "unknown relation 'MR-1.6'"),
        ("testing: {metamorphic: []}", "this list is empty"),
        ("testing: {metamorphic: [{compose: []}]}", "compose is empty"),
        ("testing: {metamorphic: [{cases: 3}]}", "give either"),
        ("testing: {metamorphic: [{relation: MR-1, cases: 0}]}", "cases must be"),
        ("testing: {metamorphic: [{relation: MR-1, requierd: true}]}", "did you mean 'required'"),
        ("testing: {compose: {depth: 30}}", "passes the limit"),
        ("testing: {metamorphic: [MR-1], require: [MR-1]}", "required: true"),
        ("test: 25", "above 0 and below 1"),
        ("test: 25%", "there is no file '25%'"),
        ("profile: tree", "unknown profile"),
        ("num_rounds: 3", "unknown key 'num_rounds'"),
    ],
)
def test_a_mistake_in_the_config_is_refused(instar, text, message):
    result = instar.config("metamorphic", f"dataset: lenses\nsubject: {{builtin: id3}}\n{text}\n", code=2)
    assert result.err.startswith("config.yaml:3:")
    assert message in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lenses"], "exactly one subject"),
        (["lenses", "--builtin", "id3", "--weka", "J48"], "exactly one subject"),
        (["nowhere.csv", "--builtin", "id3"], "there is no file 'nowhere.csv'"),
        (["lenses", "--sklearn", "a.B", "--param", "depth"], "KEY=VALUE"),
        (["lenses", "--builtin", "id3", "--require", "MR-9"], "unknown relation"),
        (["one.csv", "--builtin", "id3"], "nothing to learn"),
    ],
)
def test_a_mistake_on_the_command_line_is_refused(instar, tmp_path, arguments, message):
    (tmp_path / "one.csv").write_text("x,label\n1,a\n2,a\n")
    assert message in instar("check", *arguments, code=2).err


def test_constant_answers_are_pointed_out(instar):
    constant = ["--", "sh", "-c", 'sed "1d; s/.*/setosa/" "$1" > "$2"', "{train}", "{test}", "{out}"]
    (outcome,) = instar(
        "check", "iris", "--only", "test_subset", "--skip=learns", "--strict", *constant, code=1
    ).outcomes
    assert outcome["status"] == "PASS" and outcome["warnings"][0]["code"] == "at_chance"
