"""Small federated configs, and reading what they gave."""

import json
import sys

import numpy as np

from support.programs import ROOT

# 4 clients of 75 rows: it learns in a few hundredths of a second.
SMALL = {
    "dataset": "digits",
    "dataset_partitions": 20,
    "model_name": "MLP",
    "num_clients": 4,
    "num_rounds": 2,
    "client_lr": 0.05,
    "client_batch_size": 16,
}


def plugin(name, targets=None, **params):
    return {"name": name, "params": params, **({} if targets is None else {"target_clients": targets})}


def in_python(function, targets=None, **params):
    """An item for a function of tests/federated/plugins.py."""
    item = {"python": f"{ROOT}/tests/federated/plugins.py:{function}", **plugin(None, targets, **params)}
    del item["name"]
    return item


def recorded_rounds(instar, name):
    """What the defense in_python("record", file=name) saw: each round's global weights and updates."""
    files = sorted(instar.folder.glob(f"{name}-*.npz"), key=lambda path: int(path.stem.rpartition("-")[2]))
    return [(arrays["weights"], arrays["updates"]) for arrays in map(np.load, files)]


def check(instar, *relations, code=None, arguments=(), **keys):
    config = {**SMALL, **keys, "testing": {"metamorphic": list(relations)}}
    return instar.config("metamorphic", config, *arguments, code=code, OPENBLAS_NUM_THREADS=1)


def finals(instar, *runs, **keys):
    """The final metrics of each run."""
    report = instar.config("run", {**SMALL, **keys, "runs": list(runs) or [{}]}, code=0).report
    return [run["final"] for run in report["runs"]]


def codes(outcome):
    return [warning["code"] for warning in outcome["warnings"]]


def script(instar, body, **keys):
    """A `runs` list for a Python program without imports of its own, which sees `spec` and calls `answer`."""
    (instar.folder / "subject.py").write_text(SCRIPT_HEAD + body)
    command = [sys.executable, "-S", "subject.py", "{spec}", "{result}"]
    return [{"framework": "command", "command": command, **keys}]


def with_base(case):
    """The YAML text below SMALL's keys, of which it may replace any."""
    written = {line.split(":")[0] for line in case.splitlines()}
    return case + "".join(f"\n{key}: {json.dumps(SMALL[key])}" for key in SMALL if key not in written)


SCRIPT_HEAD = """
import json, os, struct, sys, time
spec = json.load(open(sys.argv[1]))
params = spec["params"]

def answer(weights=None, path=sys.argv[2] + ".npy", **final):
    result = {"final": final}
    if weights is not None:
        header = str({"descr": "<f8", "fortran_order": False, "shape": (len(weights),)}).ljust(117) + "\\n"
        with open(path, "wb") as file:
            file.write(b"\\x93NUMPY\\1\\0v\\0" + header.encode() + struct.pack(f"<{len(weights)}d", *weights))
        result["weights"] = path
    with open(sys.argv[2], "w") as file:
        json.dump(result, file)

"""
