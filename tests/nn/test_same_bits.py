"""Every instruction set gives the bits of the portable kernels, on Arm too."""

import shutil
import subprocess

import pytest
from support.programs import ASAN, RELEASE, ROOT, environment, need_peer

LACKS_INSTRUCTIONS = 2


def hashes(*command):
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    if done.returncode == LACKS_INSTRUCTIONS and command[-1].startswith("avx"):
        pytest.skip("this CPU lacks the instructions")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.fixture(scope="module")
def portable():
    lines = hashes(RELEASE / "print_bits", "portable")
    assert len(set(lines)) > 150
    return lines


@pytest.mark.parametrize("isa", ["avx2", "avx512"])
@pytest.mark.parametrize("tree", [RELEASE, ASAN], ids=["release", "sanitized"])
def test_x86(portable, tree, isa):
    assert hashes(tree / "print_bits", isa) == portable


def test_neon_under_qemu(portable, tmp_path):
    for tool in ("aarch64-linux-gnu-gcc", "qemu-aarch64"):
        need_peer(shutil.which(tool), tool)
    sources = [*ROOT.glob("src/nn/*.c"), "src/base/rng.c", "src/base/stable_math.c", "tests/nn/print_bits.c"]
    flags = ["-O2", "-ffp-contract=off", "-fno-math-errno", "-D_GNU_SOURCE", "-Isrc", "-static"]
    program = tmp_path / "print_bits"
    subprocess.run(["aarch64-linux-gnu-gcc", *flags, *sources, "-lm", "-o", program], cwd=ROOT, check=True)
    assert hashes("qemu-aarch64", program, "neon") == portable
