"""Small projects whose subjects count their calls, and can be held at a chosen one."""

import contextlib
import json
import struct
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from support.programs import Instar, Result

# It answers the least label or, if a switch is on, something else.
LEARNER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "switches.c"

int main(int argc, char **argv)
{
    char line[999], best[999] = "";
    FILE *train = fopen(argv[1], "r"), *test = fopen(argv[2], "r"), *out = fopen(argv[3], "w");
    const int takes_first = first_row || getenv("FAULTY");
    for (fgets(line, sizeof line, train); fgets(line, sizeof line, train);) {
        const char *label = strrchr(line, ',') + 1;
        if (!*best || (!takes_first && (greatest || getenv("GREATEST") ? -1 : 1) * strcmp(label, best) < 0))
            strcpy(best, label);
    }
    for (fgets(line, sizeof line, test); fgets(line, sizeof line, test);)
        fputs(best, out);
}
"""
SWITCHES = "int first_row = 0;\nint greatest = 0;\nint idle = 0;\nint spare = 0;\n"
ROWS = "a,b,class\n" + "".join(f"{row},{row * 7 % 5},{'xyz'[row % 3]}\n" for row in range(12))
# Its accuracy grows with the rounds.
TRAINER = r"""rounds=$(sed -n 's/.*"num_rounds": *\([0-9]*\).*/\1/p' "$1")
echo "{\"final\": {\"accuracy\": 0.$rounds}}" > "$2"
"""

CLASSIFIER = {
    "name": "long",
    "dataset": "rows.csv",
    "splits": 2,
    "subject": {"command": ["./gate", "./learner", "{train}", "{test}", "{out}"]},
    "testing": {
        "metamorphic": [{"relation": name, "cases": 6} for name in ("shuffle_rows", "test_subset")],
        "skip": ["learns"],
    },
}
MUTATION = {
    **CLASSIFIER,
    "subject": {"command": ["./learner", "{train}", "{test}", "{out}"]},
    "testing": {"metamorphic": [{"relation": "shuffle_rows", "cases": 4}], "skip": ["learns"]},
    "mutation": {
        "sources": ["switches.c"],
        "build": ["./gate", "cc", "-w", "-o", "learner", "learner.c"],
        "operators": ["CRP"],
    },
}
SIMULATOR = {
    "name": "long",
    "dataset": "digits",
    "model_name": "MLP",
    "dataset_partitions": 40,
    "num_clients": 2,
    "num_rounds": 1,
    "max_test_data_size": 32,
}
OWN_TRAINER = {
    **SIMULATOR,
    "runs": [{"framework": "command", "command": ["./gate", "sh", "train.sh", "{spec}", "{result}"]}],
}
SWEEP = {
    "testing": {
        "metamorphic": [{"relation": "rounds_monotonic", "values": [1, 2, 3, 4, 5]}],
        "skip": ["learns"],
    }
}
MODEL_RELATIONS = {"testing": {"metamorphic": [{"relation": "repeatable"}, {"relation": "client_order"}]}}
CHECK = [
    "check",
    "rows.csv",
    "--splits",
    "1",
    "--only",
    "shuffle_rows",
    "--",
    "./gate",
    "./learner",
    "{train}",
    "{test}",
    "{out}",
]
VARYING_FIELDS = ("seconds", "duration", "time", "command_line", "started", "jobs")


def evidence(value):
    """A report without what tells of the occasion."""
    if isinstance(value, dict):
        return {k: evidence(v) for k, v in value.items() if not any(word in k for word in VARYING_FIELDS)}
    return [evidence(item) for item in value] if isinstance(value, list) else value


def record_ends(journal):
    """Where the header ends, and then each whole result."""
    ends, at = [], journal.index(b"\n") + 1
    while at + 24 <= len(journal) and (at := at + 24 + struct.unpack_from("=Q", journal, at + 8)[0]) <= len(
        journal
    ):
        ends.append(at)
    return ends


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.05)


@dataclass
class Project:
    instar: Instar
    calls_file: Path

    @property
    def folder(self):
        return self.instar.folder

    @property
    def calls(self):
        """For each call of the subject in the latest run, the id of the process that made it."""
        return [int(line) for line in self.calls_file.read_text().split()]

    @property
    def journal(self):
        return next((self.folder / "reports").glob("*.journal"), None)

    @property
    def n_journaled(self):
        return len(record_ends(self.journal.read_bytes())) - 1

    def configure(self, config):
        (self.folder / "config.yaml").write_text(json.dumps(config, indent=1))

    @contextlib.contextmanager
    def started(self, arguments, launcher=(), **variables):
        self.calls_file.write_text("")
        process = subprocess.Popen(
            [*launcher, self.instar.path, *arguments],
            cwd=self.folder,
            env=self.instar.environment(CALLS=self.calls_file, TMPDIR=self.calls_file.parent, **variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        try:
            yield process
        finally:
            process.terminate()
            process.wait(timeout=120)

    def finish(self, process, code):
        out, err = process.communicate(timeout=300)
        assert code is None or process.returncode == code, f"exit {process.returncode}\n{out}\n{err}"
        return Result(process.returncode, out, err, self.folder)

    def run(self, arguments, code=0, **keywords):
        with self.started(arguments, **keywords) as process:
            return self.finish(process, code)

    @contextlib.contextmanager
    def held(self, arguments, n_calls, n_threads=1, **keywords):
        """A run in which so many calls have ended, and every thread waits in a further one."""
        arguments = [arguments[0], "-j", "1", *arguments[1:]]
        with self.started(arguments, STOP_AFTER=n_calls, **keywords) as process:
            wait_until(lambda: len(self.calls) >= n_calls + n_threads, process)
            yield process

    def kill_after(self, arguments, n_calls, **keywords):
        with self.held(arguments, n_calls, **keywords) as process:
            process.kill()
