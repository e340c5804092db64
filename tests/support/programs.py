"""Runs the built programs as a user would."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
RELEASE, ASAN, TSAN = ROOT / "build", ROOT / "build-asan", ROOT / "build-tsan"
if "INSTAR_TEST_BUILD" in os.environ:  # Set by scripts/arm.
    RELEASE = ASAN = Path(os.environ["INSTAR_TEST_BUILD"])
FUZZ = ROOT / "build-fuzz"
SANITIZER_EXIT = 97


def environment(**extra):
    return {
        **os.environ,
        "G_SLICE": "always-malloc",
        "G_DEBUG": "fatal-criticals,fatal-warnings",
        "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:allocator_may_return_null=1",
        "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:print_stacktrace=1",
        "TSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
        "INSTAR_PYTHON": sys.executable,
        **{name: str(value) for name, value in extra.items()},
    }


def need_peer(present, name):
    """Skips a test whose outside program is missing; in CI that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def large_data(name):
    """A folder of public data that the project does not ship. The test skips without it."""
    for parent in filter(None, [os.environ.get("INSTAR_DATA_DIR"), ROOT.parent / "shared" / "data"]):
        if (Path(parent) / name).is_dir():
            return (Path(parent) / name).resolve()
    pytest.skip(f"no '{name}' folder in INSTAR_DATA_DIR")


def refuse_constant(text):
    raise AssertionError(f"{text} is not valid JSON")


@dataclass
class Result:
    code: int
    out: str
    err: str
    folder: Path

    @property
    def report(self):
        path = self.out.rsplit("Report: ", 1)[1].splitlines()[0]
        return json.loads((self.folder / path).read_text(), parse_constant=refuse_constant)

    @property
    def outcomes(self):
        return self.report["outcomes"]

    @property
    def statuses(self):
        return [outcome["status"] for outcome in self.outcomes]


@dataclass
class Instar:
    """One build of the program, run in a test's own folder."""

    tree: Path
    folder: Path

    @property
    def path(self):
        return self.tree / "instar"

    def environment(self, **extra):
        return environment(**{"XDG_CACHE_HOME": self.folder / "cache", **extra})

    def __call__(self, *arguments, code=None, timeout=300, **variables):
        """Runs it; `code` asserts the exit code, and other keywords set environment variables."""
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment(**variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        expected = (0, 1, 2, 3) if code is None else (code,)
        assert done.returncode in expected, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return Result(done.returncode, done.stdout, done.stderr, self.folder)

    def config(self, command, config, *arguments, **keywords):
        """Runs a command on a config, given as YAML text or as a dict."""
        text = config if isinstance(config, str) else json.dumps(config, indent=1)
        (self.folder / "config.yaml").write_text(text)
        return self(command, "config.yaml", *arguments, **keywords)


def plant_other_instars(folder):
    """Puts an instar.py in the folder, and returns a PYTHONPATH that holds an instar package."""
    refusal = "raise RuntimeError('this is not the embedded package')\n"
    (folder / "installed" / "instar").mkdir(parents=True)
    (folder / "installed" / "instar" / "__init__.py").write_text(refusal)
    (folder / "instar.py").write_text(refusal)
    return os.pathsep.join(filter(None, [str(folder / "installed"), os.environ.get("PYTHONPATH")]))
