"""Times the default federated suite on one core, against a cold start of PyTorch.

    python bench/federated_suite.py SCRIPT.py

SCRIPT.py takes a spec and a result, as a `framework: command` subject does. Each figure is a median of three.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from default_suite import ROOT, median_seconds


def seconds_of(*command: str) -> float:
    return median_seconds(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL), 3)


def main(script: str) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    arguments = [os.path.abspath(script), "{spec}", "{result}"]
    instar, shared = str(ROOT / "build/instar"), {"name": "timed", "dataset": "digits", "num_rounds": 1}
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "timed.yaml")
        options = (str(config), "-j1", "-o", folder)
        config.write_text(
            json.dumps({**shared, "framework": "command", "command": [sys.executable, *arguments]})
        )
        cold_run = seconds_of(instar, "run", *options)
        config.write_text(json.dumps({**shared, "framework": "python", "script": arguments}))
        suite = seconds_of(instar, "metamorphic", *options)
        n_runs = json.loads(Path(folder, "timed_metamorphic.json").read_text())["cost"]["runs"]
    bare_import = seconds_of(sys.executable, "-c", "import torch")
    print(f"The default suite: {n_runs} runs in {suite:.1f} s")
    print(f"One round as a command: {cold_run:.2f} s; the suite takes {suite / cold_run:.1f} of those")
    print(f"`import torch` alone: {bare_import:.2f} s; the suite takes {suite / bare_import:.1f} of those")


if __name__ == "__main__":
    main(sys.argv[1])
