"""bundle.py WHEEL FOLDER [CONDA PREFIX]: copies a wheel, with its libraries and their licences inside."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from auditwheel import policy
from auditwheel.libc import Libc
from auditwheel.main import main as auditwheel
from auditwheel.wheeltools import InWheel

# The manylinux policies take these for granted, but slim container images lack some.
ALSO_BUNDLED = {"libglib-2.0.so.0", "libz.so.1", "libstdc++.so.6", "libgcc_s.so.1"}


def repair(wheel: Path, folder: Path) -> Path:
    policies = json.loads(policy._POLICY_JSON_MAP[Libc.GLIBC].read_text())
    for each in policies:
        each["lib_whitelist"] = sorted(set(each["lib_whitelist"]) - ALSO_BUNDLED)
    policy._POLICY_JSON_MAP[Libc.GLIBC] = folder / "policies.json"
    policy._POLICY_JSON_MAP[Libc.GLIBC].write_text(json.dumps(policies))
    with mock.patch("sys.argv", ["auditwheel", "repair", "--wheel-dir", str(folder), str(wheel)]):
        if status := auditwheel():
            sys.exit(status)
    (repaired,) = folder.glob("*.whl")
    return repaired


def copy_conda_licence(library: str, prefix: Path, folder: Path) -> bool:
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if f"lib/{library}" in package["files"]:
            texts = Path(package["extracted_package_dir"], "info", "licenses")
            copies = folder / f"{package['name']}-{package['version']}"
            shutil.copytree(texts, copies, dirs_exist_ok=True)
            for name in package["files"]:  # PCRE2's text above only points to such a file.
                if re.fullmatch(r"share/doc/[^/]+/LICEN[CS]E.*", name):
                    shutil.copy(prefix / name, copies)
            return True
    return False


def copy_debian_licence(library: str, folder: Path) -> None:
    package = subprocess.check_output(["dpkg-query", "--search", f"*/{library}"], text=True).split(":")[0]
    notice = Path("/usr/share/doc", package, "copyright")
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text())
    (folder / package).mkdir(parents=True, exist_ok=True)
    for text in [notice, *filter(Path.exists, map(Path, cited))]:
        shutil.copy(text, folder / package)


def bundle(wheel: Path, folder: Path, conda_prefix: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        repaired = repair(wheel, Path(scratch))
        with InWheel(repaired, folder / repaired.name) as tree:
            (metadata,) = tree.glob("*.dist-info")
            licences = metadata / "licenses" / "bundled"
            for copy in tree.glob("*.libs/*"):
                library = re.sub(r"-[0-9a-f]{8}\.", ".", copy.name)  # auditwheel adds a hash to each name.
                if not (conda_prefix and copy_conda_licence(library, conda_prefix, licences)):
                    copy_debian_licence(library, licences)
    print(folder / repaired.name)


if __name__ == "__main__":
    bundle(*(Path(argument).resolve() for argument in sys.argv[1:]))
