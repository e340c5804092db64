"""Counterexamples, mistakes and reports of an aggregator config."""

import json

import pytest
from support.manual import example
from support.reports import read_reports, validator


def saved_case(result):
    [outcome] = result.outcomes
    path = result.folder / outcome["evidence"]["counterexample"] / "case.json"
    return path, json.loads(path.read_text())


def test_a_failure_shrinks_to_two_numbers_and_replays_until_it_is_mended(check, instar):
    result = check("ignores_sizes", "--only=client_split", code=1)
    path, case = saved_case(result)
    [[a], [b]] = case["source"]["updates"]
    assert case["source"]["aggregate"] == [(a + b) / 2]
    assert sum(case["followup"]["sizes"]) == sum(case["source"]["sizes"])
    assert " ".join(example("aggregators.md", "text").split()) in " ".join(result.out.split())
    assert "it still fails" in instar("replay", path.parent, code=1).out
    with open(instar.folder / "rules.py", "a") as rules:
        rules.write("ignores_sizes = mean\n")
    assert "it no longer fails" in instar("replay", path.parent, code=0).out


@pytest.mark.parametrize(
    ("name", "relation"),
    [
        ("median", "extreme_outliers"),
        ("median_without_first", "client_order"),
        ("own_generator", "repeatable"),
    ],
)
def test_a_robust_rule_keeps_five_clients_and_replays(check, instar, name, relation):
    path, case = saved_case(
        check(name, f"--only={relation}", code=1, kind="robust", testing={"require": [relation]})
    )
    assert [len(update) for update in case["followup"]["updates"]] == [1] * 5
    assert instar("replay", path.parent, code=1).statuses == ["FAIL"]


def test_a_given_number_of_clients_is_not_shrunk(check):
    _, case = saved_case(check("trims_unsorted", "--only=outliers", code=1, kind="robust", clients=8))
    assert len(case["followup"]["updates"]) == 8


def test_a_damaged_counterexample_is_refused(check, instar):
    path, case = saved_case(check("sums_in_place", "--only=inputs_unchanged", code=1))
    for damage in (
        {"relation": "unheard_of"},
        {"config": 3},
        {"expected": None},
        {"expected": {"factor": 1, "offset": [0] * 9, "tolerance": 1}},
        {"source": {"updates": [[1, 2]], "sizes": [1]}},
        {"followup": {"updates": [["one"]], "sizes": [1]}},
        {"followup": {"updates": [], "sizes": []}},
    ):
        path.write_text(json.dumps({**case, **damage}))
        assert "not a counterexample as Instar saved it" in instar("replay", path.parent, code=2).err


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("raises", 'raise RuntimeError("the ledger is closed")'),
        ("gives_one_number", "returned 1 number"),
        ("gives_nothing", "returned None"),
        ("dies", "7"),
    ],
)
def test_a_function_without_an_answer_is_an_error(check, name, cause):
    result = check(name, code=3)
    assert set(result.statuses) == {"ERROR"}
    assert cause in result.outcomes[0]["detail"]


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("maen", {}, "did you mean 'mean'?"),
        ("np", {}, "must be a function or a Flower strategy"),
        ("", {}, "must name a file or a module and a function"),
        ("mean", {"kind": "median"}, "unknown kind"),
        ("mean", {"byzantine": 1}, "set kind to robust"),
        ("median", {"kind": "robust", "byzantine": 0}, "at least 1"),
        ("median", {"kind": "robust", "byzantine": 2, "clients": 4}, "more than twice"),
        ("mean", {"testing": {"require": ["outliers"]}}, "the other kind"),
        ("mean", {"testing": {"metamorphic": []}}, "metamorphic"),
        ("krum", {"params": {"g": 1}}, "'g'"),
        ("MeanWithMomentum", {}, "'keep'"),
    ],
)
def test_a_mistake_is_named(check, name, keys, message):
    assert message in check(name, code=2, **keys).err


def test_config_and_reports_fit_their_schemas(check, instar):
    result = check("trims_only_the_top", code=1, kind="robust", testing={"skip": "scale"})
    validator("config").validate(json.loads((instar.folder / "config.yaml").read_text()))
    validator("report").validate(result.report)
    assert read_reports(result).cases.count("failure") == 2


def test_mutants_of_a_mean_are_killed(instar):
    (instar.folder / "fedavg.py").write_text(
        "def fedavg(u, n):\n    return (u * n[:, None]).sum(0) / n.sum()\n"
    )
    config = {"aggregator": "fedavg.py:fedavg", "mutation": {"sources": ["fedavg.py"], "operators": ["AOR"]}}
    report = instar.config("mutate", config, "-j1", code=0, OPENBLAS_NUM_THREADS=1).report
    assert (len(report["mutants"]), report["score"]) == (4, 1)
