"""--only and known_failure."""

import pytest
from support.classifiers import config
from support.federated import SMALL, check, script
from support.reports import first_row_config, read_reports

ID3 = {"builtin": "id3"}
ROUNDS = {"relation": "rounds_monotonic", "values": [1, 2]}
CLIENTS = {"relation": "clients_scale", "values": [3, 5]}
KNOWN = {"known_failure": "see the tracker"}


def test_only_leaves_out_the_other_relations_runs(instar):
    body = "print(spec['num_clients'], file=open('log', 'a')); answer(accuracy=spec['num_clients'] / 9)"
    result = check(
        instar,
        ROUNDS,
        CLIENTS,
        runs=script(instar, body),
        arguments=["--only", "CLIENTS_*", "--skip", "learns"],
        code=0,
    )
    assert [outcome["relation"] for outcome in result.outcomes] == ["clients_scale"]
    assert sorted((instar.folder / "log").read_text().split()) == ["3", "5"]


@pytest.mark.parametrize(
    ("patterns", "chosen"),
    [
        (["permute_labels"], [1]),
        (["permute"], [0, 1, 2]),
        (["MR-2"], [0]),
        (["*+*", "permute_attribute?"], [0, 2]),
    ],
)
def test_only_gives_the_outcomes_that_the_whole_run_gives(instar_release, patterns, chosen):
    listed = config(ID3, "permute_attributes", "permute_labels", "MR-4.5", "shuffle_rows")
    whole = instar_release.config("metamorphic", listed).outcomes
    part = instar_release.config("metamorphic", listed, *[f"--only={pattern}" for pattern in patterns])
    assert part.outcomes == [whole[index] for index in chosen]


def test_only_chooses_among_the_defaults(instar_release):
    result = instar_release("check", "lenses", "--builtin", "id3", "--only", "shuffle_rows", code=0)
    assert [outcome["relation"] for outcome in result.outcomes] == ["shuffle_rows"]


@pytest.mark.parametrize("pattern", ["nothing", "", "\udcff"])
def test_a_pattern_that_matches_nothing_lists_the_names(instar, pattern):
    federated = check(instar, ROUNDS, CLIENTS, arguments=["--only", "rounds", "--only", pattern], code=2)
    assert "matches no relation" in federated.err and "clients_scale (num_clients" in federated.err
    assert "(MR-2)" in instar.config("metamorphic", config(ID3), "--only", pattern, code=2).err
    assert not (instar.folder / "reports").exists()


@pytest.mark.parametrize("command", ["run", "diff"])
def test_commands_without_relations_refuse_only(instar_release, command):
    assert "--only" in instar_release.config(command, SMALL, "--only", "x", code=2).err


def test_a_known_failure_is_reported_and_fails_nothing(instar):
    broken = {**ROUNDS, "expect": "non_increasing", "tolerance": 0}
    result = check(instar, {**broken, **KNOWN}, arguments=["--strict"], code=0)
    assert [(each["status"], each["known_failure"]) for each in result.outcomes] == [
        ("WARN", "see the tracker")
    ]
    assert "known failure: see the tracker" in result.out and "violation" in result.out
    assert read_reports(result).cases == ["skipped"]
    assert check(instar, {**broken, **KNOWN}, broken, code=1).statuses == ["WARN", "FAIL"]


def test_a_known_failure_that_no_longer_occurs_fails(instar):
    assert "no longer occurs" in check(instar, {**ROUNDS, **KNOWN}, code=1).out
    mended = config(ID3, {"relation": "shuffle_rows", **KNOWN})
    assert read_reports(instar.config("metamorphic", mended, code=1)).cases == ["failure"]


def test_an_error_is_not_the_known_failure(instar):
    assert check(instar, {**ROUNDS, **KNOWN}, runs=script(instar, "sys.exit(1)"), code=3).statuses == [
        "ERROR"
    ]
    crashing = config(
        {"command": ["false", "{train}", "{test}", "{out}"]}, {"relation": "shuffle_rows", **KNOWN}
    )
    assert instar.config("metamorphic", crashing, code=3).statuses == ["ERROR"]


def test_a_known_failure_keeps_its_counterexample_and_joins_no_composite(instar):
    listed = config(ID3, "MR-2", {"relation": "remove_class", "required": True, **KNOWN})
    listed["testing"]["compose"] = {"depth": 2}
    result = instar.config("metamorphic", listed, "--strict", code=0)
    assert result.statuses == ["PASS", "WARN", "PASS"]
    instar("replay", result.outcomes[1]["evidence"]["counterexample"], code=1)


@pytest.mark.parametrize("reason", [False, True, "", ["a"]])
def test_a_known_failure_needs_a_reason(instar_release, reason):
    assert "known_failure" in check(instar_release, {**ROUNDS, "known_failure": reason}, code=2).err
    listed = config(ID3, {"relation": "MR-2", "known_failure": reason})
    assert "known_failure" in instar_release.config("metamorphic", listed, code=2).err


def test_rerun_cannot_be_a_known_failure(instar):
    listed = config(ID3, {"relation": "rerun", **KNOWN}, "MR-2")
    assert "nothing else is checked" in instar.config("metamorphic", listed, code=2).err


def test_a_known_failure_kills_no_mutant(instar_release):
    listed = first_row_config(
        instar_release.folder, {"relation": "shuffle_rows", **KNOWN}, {"relation": "MR-2", "cases": 6}
    )
    report = instar_release.config("mutate", listed, code=0).report
    assert [mutant["killed_by"] for mutant in report["mutants"]] == [[], ["permute_attributes (MR-2)"]]
    assert report["mutants"][0]["status"] == "survived" and report["mutants"][0]["advisory_killed_by"]
    assert instar_release.config("mutate", listed, "--only", "shuffle_rows").report["score"] == 0
