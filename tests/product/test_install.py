"""`cmake --install` and the Debian package."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support.programs import RELEASE, ROOT, Instar, need_peer


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    need_peer(shutil.which("dpkg-shlibdeps"), "dpkg-dev")
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(["cpack", "--config", RELEASE / "CPackConfig.cmake", "-B", folder], check=True)
    (deb,) = folder.glob("instar_*.deb")
    subprocess.run(["dpkg-deb", "--extract", deb, folder / "root"], check=True)
    return deb


@pytest.fixture(params=["cmake", "deb"])
def tree(request):
    if request.param == "deb":
        return request.getfixturevalue("package").parent / "root/usr"
    return request.getfixturevalue("prefix")


def binaries(tree):
    files = [path for path in tree.rglob("*") if path.is_file() and not path.is_symlink()]
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def test_both_kinds_of_subject_run(tree, tmp_path):
    instar, examples = Instar(tree / "bin", tmp_path), tree / "share/instar/examples"
    assert set(instar("metamorphic", examples / "federated/digits.yaml", code=0).statuses) == {"PASS"}
    assert set(instar("metamorphic", examples / "ci/instar.yaml", "-j1", code=0).statuses) == {"PASS"}


def test_the_c_front_end_is_found(tree, tmp_path):
    config = tree / "share/instar/examples/id3/paper_c.yaml"
    assert "+++ b/id3.c" in Instar(tree / "bin", tmp_path)("mutate", config, "--show", "all", code=0).out


def test_nothing_points_into_the_checkout(tree):
    assert len(binaries(tree)) >= 3
    files = [path for path in tree.rglob("*") if path.is_file()]
    assert [path for path in files if os.fsencode(f"{ROOT}/") in path.read_bytes()] == []


def declared(package, field):
    text = subprocess.check_output(["dpkg-deb", "--field", package, field], text=True)
    return {item.split()[0] for item in text.split(",")}


def owners(library):
    lines = subprocess.check_output(["dpkg-query", "--search", f"*/{library}"], text=True).splitlines()
    return {line.split(":")[0] for line in lines}


def needed_by(files):
    dynamic = subprocess.check_output(["readelf", "--dynamic", *files], text=True)
    return set(re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic))


def test_the_package_depends_on_each_library_that_it_loads(package):
    needed = needed_by(path for path in binaries(package.parent / "root") if "libexec" not in path.parts)
    assert "libglib-2.0.so.0" in needed
    for library in needed | {"libcurl.so.4"}:
        assert declared(package, "Depends") & owners(library), library


def test_the_package_only_suggests_libclang_and_mpi(package):
    required, suggested = declared(package, "Depends"), declared(package, "Suggests")
    assert [name for name in required | declared(package, "Recommends") if re.search("clang|mpi", name)] == []
    for library in needed_by(binaries(package.parent / "root/usr/libexec")):
        assert (required | suggested) & owners(library), library
    (headers,) = (name for name in suggested if name.endswith("-dev"))
    assert "/include/stddef.h" in subprocess.check_output(["dpkg-query", "--listfiles", headers], text=True)


def test_without_libclang_only_c_mutants_are_refused(package, tmp_path):
    need_peer(shutil.which("bwrap"), "bubblewrap")
    tree = package.parent / "root/usr"
    loaded = subprocess.check_output(["ldd", tree / "libexec/instar/instar-c-sites"], text=True)
    libclang = os.path.realpath(re.search(r"=> (\S*libclang\S*)", loaded)[1])
    hidden = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", "/dev/null", libclang, tree / "bin/instar"]
    config = tree / "share/instar/examples/id3/paper_c.yaml"
    subprocess.run(
        [*hidden, "metamorphic", tree / "share/instar/examples/federated/digits.yaml"],
        cwd=tmp_path,
        check=True,
    )
    done = subprocess.run([*hidden, "mutate", config], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "install libclang" in done.stderr


def test_the_pytest_example_fails_when_a_relation_does(prefix, tmp_path):
    shutil.copytree(prefix / "share/instar/examples/ci", tmp_path / "ci")
    (tmp_path / "ci/instar_broken.yaml").write_text(
        "{dataset: lenses, subject: {builtin: id3}, testing: {require: [MR-5]}}"
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "ci"],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert "1 failed, 2 passed" in done.stdout and "remove_class" in done.stdout


def test_an_mpi_wrapper_without_its_headers_does_not_stop_the_build(tmp_path):
    """Debian's openmpi-bin without libopenmpi-dev: the real wrapper, with headers that are not there."""
    need_peer(shutil.which("mpicc"), "Open MPI")
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_subdirectory({ROOT}/src/exec/mpi mpi)\n"
    )
    variables = {**os.environ, "OMPI_CPPFLAGS": f"-I{tmp_path}/gone"}
    shown = subprocess.check_output(
        ["cmake", "-GNinja", "-B", "build"], cwd=tmp_path, env=variables, text=True
    )
    assert "MPI was not found" in shown
