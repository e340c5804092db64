"""Runs each C test of tests/unit under ASan and UBSan, and those named .../threads/... under TSan too."""

import subprocess

import pytest
from support.programs import ASAN, ROOT, TSAN, environment


def unit_tests():
    for source in sorted((ROOT / "tests/unit").glob("*/test_*.c")):
        program = f"unit/{source.parent.name}/{source.stem}"
        listing = subprocess.run([ASAN / program, "-l"], env=environment(), capture_output=True, check=True)
        names = [line for line in listing.stdout.decode().splitlines() if line.startswith("/")]
        assert names, f"{source} registers no test"
        for name in names:
            yield pytest.param(ASAN / program, name, id=name)
            if "/threads/" in name:
                yield pytest.param(TSAN / program, name, id=f"{name} tsan", marks=pytest.mark.tsan)


@pytest.mark.parametrize(("program", "name"), list(unit_tests()))
def test_unit(program, name, tmp_path):
    done = subprocess.run(
        [program, "-p", name], cwd=tmp_path, env=environment(), capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    if "# SKIP" in done.stdout:
        pytest.skip(done.stdout.split("# SKIP")[1].splitlines()[0])
    assert f"ok 1 {name}" in done.stdout
