"""Runs the subjects of this folder, and reads the verdicts."""

import json
import random
import re
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).parent
# Four unequal clients of about 40 rows.
FEDERATION = {
    "dataset": "digits",
    "data_distribution": "dirichlet",
    "dataset_partitions": 30,
    "num_clients": 4,
    "num_rounds": 2,
    "client_lr": 0.3,
    "client_batch_size": 8,
    "max_test_data_size": 100,
}


def own(name, file="learners.py", **params):
    return {"python": f"{HERE / file}:{name}", "params": params}


def library(name, **params):
    return {"sklearn": name, "params": params}


def command(mode, *more):
    script = str(HERE / "classifier_command.py")
    return {"command": [sys.executable, "-S", script, mode, "{train}", "{test}", "{out}", *more]}


def few(relation, cases=4, **keys):
    return {"relation": relation, "cases": cases, **keys}


def only(*patterns):
    return [word for pattern in patterns for word in ("--only", pattern)]


def tabular(instar, subject, *relations, flags=(), code=None, dataset="iris", testing=None, **keys):
    """Without relations, the default suite."""
    testing = {**(testing or {}), **({"metamorphic": list(relations)} if relations else {})}
    config = {"dataset": str(dataset), "subject": subject, "splits": 2, **keys}
    config.update({"testing": testing} if testing else {})
    return instar.config("metamorphic", config, "--jobs=1", *flags, code=code, OPENBLAS_NUM_THREADS=1)


def program(instar, mode, **params):
    """An item of `runs`, for a copy of federated_command.py in the test's folder."""
    shutil.copy(HERE / "federated_command.py", instar.folder / "fl.py")
    words = [sys.executable, "-S", "fl.py", mode, "{spec}", "{result}"]
    return {"framework": "command", "command": words, "params": params}


def federated(instar, runs, *relations, flags=(), code=None, **keys):
    listed = [{"relation": item} if isinstance(item, str) else item for item in relations]
    config = {**FEDERATION, **keys, "testing": {"metamorphic": listed}}
    config["runs"] = runs if isinstance(runs, list) else [runs]
    return instar.config("metamorphic", config, "--jobs=1", *flags, code=code)


def write_table(instar, rows):
    header = [*(f"x{column}" for column in range(len(rows[0]) - 1)), "label"]
    (instar.folder / "table.csv").write_text("".join(",".join(map(str, r)) + "\n" for r in [header, *rows]))
    return "table.csv"


def blobs(n_rows, labels="abc", spread=1.0, seed=0):
    """Three numbers a row, around a centre for each label."""
    draw = random.Random(seed)
    classes = [row % len(labels) for row in range(n_rows)]
    return [[*(round(draw.gauss(2 * (c == i), spread), 3) for i in range(3)), labels[c]] for c in classes]


def statuses(result):
    return {outcome["relation"]: outcome["status"] for outcome in result.outcomes}


def verdict_count(result):
    """N and M of the console's line on how much was checked."""
    found = re.search(r"(\d+) of (\d+) required relations reached a verdict", result.out)
    assert found, result.out
    return int(found[1]), int(found[2])


def mentions_a_second_try(result):
    told = [[outcome.get(key) for key in ("detail", "warnings", "notes")] for outcome in result.outcomes]
    text = json.dumps([told, result.report.get("notes")])
    return bool(re.search(r"\bagain\b|\bretr(y|ie)|once more|second (try|attempt)|crash", text))
