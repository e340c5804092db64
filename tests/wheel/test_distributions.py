"""What the wheel holds, and what a build from source says when it cannot go on."""

import os
import shutil
import subprocess
import zipfile

import pytest
from support.programs import ROOT


def test_one_wheel_serves_every_python(wheel, instar_release):
    version = instar_release("--version", code=0).out.split()[1]
    assert wheel.name.startswith(f"instar_ml-{version}-py3-none-manylinux")
    assert wheel.with_name(f"instar_ml-{version}.tar.gz").exists()


def test_the_wheel_holds_the_package_and_its_libraries_licences(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    sources = {str(path.relative_to(ROOT / "python")) for path in (ROOT / "python").rglob("*.py")}
    held = {name for name in names if not name.startswith("instar_ml") and not name.endswith("/")}
    assert held == sources | {"instar/py.typed", "instar/bin/instar"}
    for library in ("glib", "libcsv", "libfyaml"):
        assert any("/licenses/bundled/" in name and library in name for name in names), library


@pytest.mark.parametrize(
    ("hidden", "named"),
    [(["jansson", "libfyaml"], "libjansson-dev libfyaml-dev"), (["glib-2.0"], "libglib2.0-dev")],
)
def test_a_build_names_just_the_missing_packages(hidden, named, tmp_path):
    folders = subprocess.check_output(["pkg-config", "--variable=pc_path", "pkg-config"], text=True)
    modules = tmp_path / "pkgconfig"
    modules.mkdir()
    for folder in filter(os.path.isdir, reversed(folders.strip().split(":"))):
        shutil.copytree(folder, modules, dirs_exist_ok=True, ignore_dangling_symlinks=True)
    for module in hidden:
        (modules / f"{module}.pc").unlink()
    done = subprocess.run(
        ["cmake", "-S", ROOT, "-B", tmp_path / "build"],
        env={**os.environ, "PKG_CONFIG_LIBDIR": str(modules), "PKG_CONFIG_PATH": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode != 0 and f"sudo apt-get install {named}\n" in done.stderr
