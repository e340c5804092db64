"""`read_reports` holds every JUnit file to the exit code; here is each way to get there."""

import pytest
from support.classifiers import config
from support.federated import SMALL, check, plugin, script
from support.reports import read_reports

HOLDS = {"relation": "rounds_monotonic", "values": [1, 2]}
BROKEN = {**HOLDS, "expect": "non_increasing", "tolerance": 0}
NO_EFFECT = {
    "relation": "custom",
    "parameter": "partition_seed",
    "values": [1, 2],
    "expect": "non_decreasing",
}


@pytest.mark.parametrize(
    ("relations", "keys", "plain", "strict"),
    [
        ([HOLDS, BROKEN], {}, ["system-out", "failure"], ["system-out", "failure"]),
        ([HOLDS, NO_EFFECT], {}, ["system-out", "skipped"], ["system-out", "failure"]),
        ([NO_EFFECT], {}, ["skipped", "error"], ["failure"]),
        ([{"relation": "client_split"}], {"defenses": [plugin("median")]}, *[["skipped", "error"]] * 2),
        ([HOLDS], {"client_lr": [0.05, 0.1]}, ["system-out"], ["system-out"]),
    ],
    ids=["fail", "inconclusive", "only-inconclusive", "only-skipped", "scalarized"],
)
def test_cases_follow_the_exit_code(instar_release, relations, keys, plain, strict):
    assert read_reports(check(instar_release, *relations, **keys)).cases == plain
    assert read_reports(check(instar_release, *relations, **keys, arguments=["--strict"])).cases == strict


def test_an_advisory_violation_fails_only_when_strict(instar_release):
    advisory = config({"builtin": "id3"}, "remove_class")
    assert read_reports(instar_release.config("metamorphic", advisory, code=0)).cases == ["system-out"]
    reports = read_reports(instar_release.config("metamorphic", advisory, "--strict", code=1))
    assert "--strict" in reports.junit.find("testcase/failure").get("message")


def test_each_run_of_a_grid_is_a_case(instar):
    runs = [{}, {"client_lr": 1e30}, *script(instar, "sys.exit('no luck')")]
    plain = read_reports(instar.config("run", {**SMALL, "runs": runs}, code=3))
    assert plain.cases == ["system-out", "system-out", "error"]
    assert "no luck" in plain.junit.find("testcase/error").text
    strict = read_reports(instar.config("run", {**SMALL, "runs": runs}, "--strict", code=1))
    assert strict.cases == ["system-out", "failure", "error"]


def test_a_comparison_of_one_framework_shows_nothing(instar):
    assert read_reports(instar.config("diff", SMALL, code=3)).cases == ["skipped", "error"]
    twice = {**SMALL, "testing": {"differential": {"mode": "determinism"}}}
    assert read_reports(instar.config("diff", twice, code=0)).cases == ["system-out"]


def test_cases_of_one_name_are_told_apart(instar):
    names = [case.get("name") for case in read_reports(check(instar, HOLDS, BROKEN)).junit]
    assert names[1] == names[0] + " #2"


def test_a_report_that_cannot_be_written_is_no_pass(instar):
    (instar.folder / "reports" / "a_metamorphic.xml").mkdir(parents=True)
    assert "a_metamorphic.xml" in check(instar, HOLDS, name="a", code=3).err
    assert (instar.folder / "reports" / "a_metamorphic.html").exists()


def test_cases_have_the_time_of_their_runs(instar):
    subject = {
        "command": ["sh", "-c", 'sleep 0.05; sed "1d; s/.*/none/" $1 > $2', "{train}", "{test}", "{out}"]
    }
    listed = config(subject, {"relation": "shuffle_rows", "cases": 2}, splits=1)
    suite = read_reports(instar.config("metamorphic", listed, "--skip", "learns", code=0)).junit
    assert float(suite.get("time")) == float(suite.find("testcase").get("time")) >= 0.1
