"""`instar mutate` from end to end, mostly on a learner in which each mutant turns on one kind of trouble."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.programs import ROOT

# It answers the least training label. Switches that a test does not list stay macros, and so unmutated.
LEARNER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "switches.c"
_Static_assert(!unbuildable, "on purpose");

static void note_pid(void)
{
    FILE *pids = fopen(getenv("PIDS"), "a");
    fprintf(pids, "%d\n", getpid());
    fclose(pids);
}

int main(int argc, char **argv)
{
    char line[999], header[999], best[999] = "";
    FILE *train = fopen(argv[1], "r"), *test = fopen(argv[2], "r"), *out = fopen(argv[3], "w");
    if (crashes) return 1;
    if (endless) for (note_pid();;) pause();
    if (greedy) for (int mb = 0; mb < 200; mb++) *(volatile char *)malloc(1 << 20) = 1;
    if (forks) for (int i = 0; i < 3; i++) if (fork() == 0) { note_pid(); sleep(600); _exit(0); }
    if (forks) usleep(20000);
    if (vandal) { fclose(fopen("learner.c", "w")); fclose(fopen("linked/notes.txt", "w")); }
    fgets(header, sizeof header, train);
    const int sign = greatest || (by_column && header[0] != 'a') ? -1 : 1;
    while (fgets(line, sizeof line, train)) {
        const char *label = strrchr(line, ',') + 1;
        if (!*best || (!first_row && sign * strcmp(label, best) < 0))
            strcpy(best, label);
    }
    for (fgets(line, sizeof line, test); fgets(line, sizeof line, test);)
        fputs(abstains ? "?\n" : best, out);
}
"""
SWITCHES = [
    "first_row",
    "greatest",
    "by_column",
    "idle",
    "crashes",
    "abstains",
    "endless",
    "greedy",
    "forks",
    "vandal",
    "unbuildable",
]


def project(instar, switches, **mutation):
    folder = instar.folder / "project"
    (instar.folder / "tmp").mkdir(exist_ok=True)
    folder.mkdir(exist_ok=True)
    lines = [f"int {name}_switch = 0;" for name in switches]
    lines += [f"#define {name} {name + '_switch' if name in switches else 0}" for name in SWITCHES]
    text = "\n".join(lines).replace("int unbuildable_switch = 0", 'char tag[] = ""')
    text = text.replace(
        "int idle_switch = 0", 'char *idle_switch = "a mutant may be shorter than its source"'
    )
    (folder / "switches.c").write_text(text.replace("unbuildable_switch", "(sizeof tag > 1)") + "\n")
    (folder / "learner.c").write_text(LEARNER)
    relations = [
        {"relation": "shuffle_rows", "cases": 8},
        {"relation": "test_subset", "cases": 2},
        {"relation": "permute_attributes", "cases": 6, "required": False},
        {"compose": ["shuffle_rows", "test_subset"], "cases": 12},
    ]
    config = {
        "name": "toy",
        "dataset": "lenses",
        "splits": 2,
        "subject": {"command": ["./learner", "{train}", "{test}", "{out}"]},
        "testing": {"metamorphic": relations, "skip": ["learns"]},
        "mutation": {
            "sources": ["switches.c"],
            "build": ["cc", "-w", "learner.c", "-o", "learner"],
            **mutation,
        },
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    return folder


def variables(instar):
    return {"PIDS": instar.folder / "pids", "TMPDIR": instar.folder / "tmp"}


def mutate(instar, *arguments, code):
    return instar("mutate", "project/config.yaml", *arguments, code=code, **variables(instar))


def statuses(result):
    return [mutant["status"] for mutant in result.report["mutants"]]


def assert_nothing_is_left(instar):
    pids = (instar.folder / "pids").read_text().split()
    commands = [Path(f"/proc/{pid}/cmdline") for pid in pids]
    assert pids and not [path for path in commands if path.exists() and b"learner" in path.read_bytes()]
    assert not list((instar.folder / "tmp").iterdir())


def test_only_a_required_relation_kills(instar):
    project(instar, ["first_row", "greatest", "by_column", "idle", "crashes", "unbuildable"], min_score=0.33)
    result = mutate(instar, "-v", code=0)
    report = result.report
    first_row, greatest, by_column, _, crashes, unbuildable = report["mutants"]
    assert statuses(result) == ["killed", "survived", "survived", "unchanged", "crashed", "build_failed"]
    assert report["score"] == report["operators"]["CRP"]["score"] == 1 / 3
    assert (first_row["file"], first_row["line"], first_row["operator"]) == ("switches.c", 1, "CRP")
    assert first_row["killed_by"] == ["shuffle_rows", "shuffle_rows + test_subset"]
    assert (by_column["killed_by"], by_column["advisory_killed_by"]) == ([], ["permute_attributes (MR-2)"])
    assert "exited with code 1" in crashes["cause"] and "on purpose" in unbuildable["cause"]

    killed = [list(row["violations"]) for row in report["matrix"]]
    assert killed == [[first_row["id"]], [], [by_column["id"]], [first_row["id"]]]
    assert [row["kill_rate"] for row in report["matrix"]] == [1 / 3, 0, 1 / 3, 1 / 3]
    assert report["smallest_set"] == {"relations": ["shuffle_rows"], "proven": True}
    budgets = [
        (row["singles"]["cases"], row["composites"]["cases"]) for row in report["singles_against_composites"]
    ]
    assert budgets == [(10, 12), (10, 10), (1, 1), (16, 12), (12, 12), (10, 10), (1, 1)]
    assert f"switches.c:2:23: {greatest['id']}\n      - int greatest_switch = 0;\n      + int" in result.out
    assert "Kill matrix" in result.out and "1 of 6 mutants did not build" in result.out

    viewer = json.loads((instar.folder / "reports/toy_mutation.stryker.json").read_text())
    shown = viewer["files"]["switches.c"]["mutants"]
    assert [m["status"] for m in shown] == [
        "Killed",
        "Survived",
        "Survived",
        "Ignored",
        "RuntimeError",
        "CompileError",
    ]
    assert shown[0]["location"] == {"start": {"line": 1, "column": 24}, "end": {"line": 1, "column": 25}}
    names = {test["id"]: test["name"] for test in viewer["testFiles"]["project/config.yaml"]["tests"]}
    assert [names[test] for test in shown[0]["killedBy"]] == first_row["killed_by"]


def test_first_kill_gives_the_same_score_and_min_score_gates(instar_tsan):
    project(instar_tsan, ["first_row", "greatest"], min_score=0.51, memory_mb=10**9)
    result = mutate(instar_tsan, "--first-kill", "-j", 2, code=1)
    assert statuses(result) == ["killed", "survived"] and "matrix" not in result.report
    assert result.report["mutants"][0]["killed_by"] == ["shuffle_rows"]


@pytest.mark.parametrize(
    ("switches", "cause"),
    [([], "nothing to change"), (["idle"], "none changed an answer"), (["crashes", "abstains"], "no score")],
)
def test_a_score_of_nothing_never_passes(instar, switches, cause):
    project(instar, switches, min_score=0)
    result = mutate(instar, code=3)
    assert result.report["score"] is None and cause in result.out


@pytest.mark.parametrize(("switch", "code"), [("first_row", 1), ("crashes", 3)])
def test_the_unmutated_subject_must_pass(instar, switch, code):
    source = project(instar, [switch]) / "switches.c"
    source.write_text(source.read_text().replace("= 0", "= 1"))
    result = mutate(instar, code=code)
    assert result.report["mutants"] == [] and "must pass first" in result.out


def test_wild_mutants_leave_nothing_behind(instar):
    folder = project(instar, ["endless", "greedy", "forks", "vandal", "first_row"], memory_mb=64)
    (instar.folder / "elsewhere").mkdir()
    (instar.folder / "elsewhere/notes.txt").write_text("mine")
    (folder / "linked").symlink_to(instar.folder / "elsewhere")
    (folder / "loop").symlink_to(".")
    (folder / "switches.c").rename(instar.folder / "elsewhere/switches.c")
    (folder / "switches.c").symlink_to("linked/switches.c")

    def snapshot():
        return {
            path: path.read_bytes()
            for path in [*folder.iterdir(), *folder.glob("linked/*")]
            if path.is_file()
        }

    before = snapshot()
    assert statuses(mutate(instar, code=0)) == ["timeout", "crashed", "unchanged", "unchanged", "killed"]
    assert snapshot() == before
    assert_nothing_is_left(instar)


def test_ctrl_c_leaves_nothing_behind(instar):
    project(instar, ["endless"])
    command = [instar.path, "mutate", "project/config.yaml"]
    with subprocess.Popen(command, cwd=instar.folder, env=instar.environment(**variables(instar))) as running:
        pids = instar.folder / "pids"
        while running.poll() is None and not (pids.exists() and pids.read_text()):
            time.sleep(0.01)
        running.send_signal(signal.SIGINT)
    assert running.returncode == 130
    assert_nothing_is_left(instar)


@pytest.mark.parametrize(
    ("mutation", "message"),
    [
        ({"sources": []}, "needs 'sources'"),
        ({"sources": ["../other.c"]}, "outside the config's folder"),
        ({"sources": ["switches.c", "./switches.c"]}, "listed twice"),
        ({"sources": ["absent.c"]}, "No such file"),
        ({"sources": ["config.yaml"]}, "end in .c, .h or .py"),
        ({"operators": ["SMDD"]}, "did you mean 'SMD'"),
        ({"operators": []}, "is empty"),
        ({"min_score": 80}, "min_score"),
        ({"build": "make all"}, "list"),
        ({"biuld": ["make"]}, "did you mean 'build'"),
    ],
)
def test_mistakes_are_located(instar, mutation, message):
    project(instar, ["idle"], **mutation)
    result = mutate(instar, code=2)
    assert result.err.startswith("project/config.yaml:1:") and message in result.err


def test_a_failing_build_shows_the_compilers_words(instar):
    project(instar, ["idle"], build=["cc", "absent.c"])
    assert "absent.c: No such file" in mutate(instar, code=3).err


def test_a_huge_folder_is_refused(instar):
    data = project(instar, ["idle"]) / "data.bin"
    data.touch()
    os.truncate(data, 1 << 40)
    assert "too large to copy" in mutate(instar, code=2).err


def test_a_python_mutant_that_breaks_ties_otherwise_is_not_killed(instar):
    shutil.copy(ROOT / "examples/id3/id3.py", instar.folder)
    config = """
        dataset: lenses
        subject: {python: "id3.py:ID3"}
        profile: id3
        testing: {metamorphic: [{relation: MR-2}, {relation: label_attribute}]}
        mutation: {sources: [id3.py], operators: [RIL, ASR]}
    """
    mutants = instar.config("mutate", config, code=0).report["mutants"]

    def changing(text):
        (found,) = [
            m for m in mutants if any(line[:1] == "-" and text in line for line in m["diff"].splitlines())
        ]
        return found["status"], found["ties_only"]

    assert changing("for column in reversed") == ("survived", True)
    assert changing("total -=") == ("killed", False)
    assert changing("remaining +=") == ("crashed", False)
    assert changing("for count in") == ("unchanged", False)


FEDERATED = """\
import json, sys
spec = json.load(open(sys.argv[1]))
accuracy = 0.5 + spec["num_rounds"] / 10
json.dump({"final": {"accuracy": accuracy}}, open(sys.argv[2], "w"))
"""


def test_a_federated_command_is_scored_too(instar):
    (instar.folder / "fl.py").write_text(FEDERATED)
    config = {
        "dataset": "digits",
        "num_clients": 2,
        "runs": [{"framework": "command", "command": [sys.executable, "-S", "fl.py", "{spec}", "{result}"]}],
        "testing": {"metamorphic": [{"relation": "rounds_monotonic", "values": [1, 3]}], "skip": ["learns"]},
        "mutation": {"sources": ["fl.py"], "operators": ["AOR", "SMD"]},
    }
    found = statuses(instar.config("mutate", config, code=0))
    assert found == ["crashed", "crashed", "killed", "survived", "crashed", "crashed"]
