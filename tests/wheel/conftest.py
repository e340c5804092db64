import fcntl
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.programs import ROOT, need_peer

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "instar")
TOOLS = Path(os.environ.get("INSTAR_WHEEL_TOOLS") or CACHE / "wheel")
# The libraries that NumPy takes for granted come with this Python, where Instar's program cannot see them.
OLDEST = ["python=3.9", "pip", "libstdcxx", "sysroot_linux-64=2.28"]


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(name, fill) gives a folder that only one of xdist's workers has filled."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base

    def folder(name, fill):
        with open(base / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (base / name).exists():
                (base / name).mkdir()
                fill(base / name)
                (base / f"{name}.done").touch()
        assert (base / f"{name}.done").exists(), f"another worker failed to make '{name}'"
        return base / name

    return folder


@pytest.fixture(scope="session")
def wheel(once):
    """The one in the folder $INSTAR_DIST, or else a new one."""
    built = os.environ.get("INSTAR_DIST") or once(
        "dist", lambda folder: subprocess.run([ROOT / "scripts/wheel", folder], check=True)
    )
    (path,) = Path(built).resolve().glob("*.whl")
    return path


@dataclass
class BareRoot:
    """A system of glibc 2.28 and Python 3.9, with no shell, no network and no sight of the checkout."""

    python: Path
    installed: Path
    folder: Path

    def __call__(self, *command, code=0, **variables):
        glibc = self.python / "x86_64-conda-linux-gnu/sysroot/lib64"
        settings = {"PATH": "/usr/bin", "HOME": "/home", "OPENBLAS_NUM_THREADS": "1", **variables}
        done = subprocess.run(
            [
                *(shutil.which("bwrap"), "--unshare-net", "--die-with-parent", "--chdir", "/home"),
                *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--ro-bind", glibc, "/lib64"),
                *("--ro-bind", self.python, "/python", "--bind", self.installed, "/opt"),
                *("--bind", self.folder, "/home", *command),
            ],
            env=settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert done.returncode == code, done.stdout
        return done.stdout


@pytest.fixture(scope="session")
def installation(wheel, once):
    """The oldest Python, and a folder with a virtual environment of it, into which pip put the wheel."""
    need_peer(shutil.which("micromamba"), "micromamba")
    need_peer(shutil.which("bwrap"), "bubblewrap")
    python = TOOLS / "python3.9"

    def install(folder):
        if not (python / "x86_64-conda-linux-gnu/sysroot").exists():
            create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
            subprocess.run([*create, "-p", python, *OLDEST], check=True)
        download = [python / "bin/python", "-m", "pip", "download", "-q", "--only-binary=:all:"]
        users = ["scikit-learn", "pandas", "pytest"]
        subprocess.run([*download, "-d", folder / "wheels", wheel, *users], check=True)
        root = BareRoot(python, folder, folder)
        root("/python/bin/python", "-m", "venv", "--without-pip", "/opt/venv")
        pip = ["/python/bin/python", "-m", "pip", "--python=/opt/venv/bin/python", "install", "--no-compile"]
        pip += ["--no-index", "--find-links=/opt/wheels"]
        root(*pip, f"/opt/wheels/{wheel.name}")
        # The wheel's own dependencies are enough for its API.
        root("/opt/venv/bin/python", "-c", "from instar import *")
        root(*pip, *users)

    return python, once("installed", install)


@pytest.fixture
def bare(installation, tmp_path):
    return BareRoot(*installation, tmp_path)
