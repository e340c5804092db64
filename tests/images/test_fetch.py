"""Where data sets are looked for, and downloading them from a loopback mirror."""

import gzip
import hashlib
import io
import os
import pty
import signal
import subprocess
import tarfile
import threading
import time

import pytest
from support.images import fashion_mnist_folder

LABELS = "t10k-labels-idx1-ubyte.gz"
URL = f"/fashion_mnist/{LABELS}"
CACHE = "cache/instar/data/fashion_mnist"


@pytest.fixture(autouse=True)
def own_data_dir(monkeypatch):
    monkeypatch.setenv("INSTAR_DATA_DIR", "mine")


def link_files(folder, without=None):
    folder.mkdir(parents=True)
    for file in fashion_mnist_folder().glob("*.gz"):
        if file.name != without:
            (folder / file.name).symlink_to(file)
    return folder


@pytest.fixture
def labels(tmp_path):
    """The bytes of the one small file that the cache lacks."""
    link_files(tmp_path / CACHE, without=LABELS)
    return (fashion_mnist_folder() / LABELS).read_bytes()


def test_downloads_once_into_the_cache(instar_release, mirror, tmp_path):
    published = {file.name: file.read_bytes() for file in fashion_mnist_folder().glob("*.gz")}
    mirror.replies = {f"/fashion_mnist/{name}": body for name, body in published.items()}
    for _ in range(2):
        assert (
            instar_release("fetch", "Fashion_MNIST", code=0).out
            == f"fashion_mnist is ready in {tmp_path / CACHE}\n"
        )
        assert sorted(mirror.requests) == sorted(mirror.replies)
    assert {file.name: file.read_bytes() for file in (tmp_path / CACHE).iterdir()} == published


def test_digits_need_no_download(instar):
    assert instar("fetch", "digits", code=0).out == "digits is ready in the program itself\n"


def test_search_order(instar_release, tmp_path):
    for folder in (CACHE, "share/datasets/fashion-mnist", "mine/fashion_mnist"):
        link_files(tmp_path / folder)
        assert instar_release("fetch", "fashion_mnist", code=0).out.endswith(f"{folder}\n")


def test_a_file_may_be_gunzipped_and_in_another_folder(instar_release, labels, tmp_path):
    (tmp_path / "mine/fashion_mnist").mkdir(parents=True)
    (tmp_path / "mine/fashion_mnist" / LABELS[:-3]).write_bytes(gzip.decompress(labels))
    assert instar_release("fetch", "fashion_mnist", code=0).out.endswith(f"{CACHE} and mine/fashion_mnist\n")


def test_follows_a_redirect_to_a_recompressed_file(instar_release, mirror, labels):
    mirror.replies[URL] = lambda client: client.reply(b"", 302, Location="/moved")
    mirror.replies["/moved"] = gzip.compress(gzip.decompress(labels), 1)
    instar_release("fetch", "fashion_mnist", code=0)


def one_label_changed(labels):
    contents = bytearray(gzip.decompress(labels))
    contents[100] ^= 1
    return gzip.compress(contents)


BAD_REPLIES = {
    "cut": (lambda c, body: c.reply(body[:999], **{"Content-Length": len(body)}), "transfer closed"),
    "cut with no length": (lambda c, body: c.reply(body[:999], **{"Content-Length": None}), "cut short"),
    "flipped bit": (lambda c, body: c.reply(body[:999] + bytes([body[999] ^ 1]) + body[1000:]), "damaged"),
    "other data": (lambda c, body: c.reply(one_label_changed(body)), "not the published file"),
    "login page": (lambda c, _: c.reply(b"<html>Sign in</html>"), "not the published file"),
    "empty": (lambda c, _: c.reply(b""), "not the published file"),
    "not found": (lambda c, _: c.reply(b"", 404), "404"),
    "huge": (lambda c, _: c.reply(b"", **{"Content-Length": 10**12}), "far larger"),
    "endless redirects": (lambda c, _: c.reply(b"", 302, Location=URL), "redirects"),
}


@pytest.mark.parametrize("case", BAD_REPLIES)
def test_a_bad_reply_is_explained_and_not_kept(instar, mirror, labels, tmp_path, case):
    answer, cause = BAD_REPLIES[case]
    mirror.replies[URL] = lambda client: answer(client, labels)
    message = instar("fetch", "fashion_mnist", code=2).err
    assert cause in message.splitlines()[0]
    assert [line for line in message.splitlines() if line.startswith("  ")] == [
        f"  http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/{LABELS}"
    ]
    assert len(os.listdir(tmp_path / CACHE)) == 3


def test_only_http_is_spoken(instar, mirror, labels, tmp_path):
    (tmp_path / "fashion_mnist").mkdir()
    (tmp_path / "fashion_mnist" / LABELS).write_bytes(labels)
    mirror.replies[URL] = lambda client: client.reply(b"", 302, Location=tmp_path.as_uri() + URL)
    for variables in ({}, {"INSTAR_DATA_MIRROR": tmp_path.as_uri()}):
        assert 'Protocol "file"' in instar("fetch", "fashion_mnist", code=2, **variables).err


@pytest.mark.parametrize(("name", "n_files"), [("mnist", 4), ("cifar10", 1), ("cifar100", 1)])
def test_offline_says_which_files_to_put_where(instar, tmp_path, name, n_files):
    done = instar("fetch", name, code=2)
    assert done.out == "" and done.err.count("\n  https://") == n_files
    assert f"into {tmp_path}/cache/instar/data/{name}/, or into mine/{name}/" in done.err


def test_fashion_mnist_is_not_taken_for_mnist(instar, tmp_path):
    link_files(tmp_path / "mine/mnist")
    message = instar("fetch", "mnist", code=2).err
    assert message.startswith("mine/mnist/train-images-idx3-ubyte.gz: not mnist's file: its checksum differs")


def test_a_cache_that_cannot_be_written_is_named(instar, mirror, labels, tmp_path):
    link_files(tmp_path / "mine/fashion_mnist", without=LABELS)
    mirror.replies[URL] = labels
    (tmp_path / "a file").touch()
    done = instar("fetch", "fashion_mnist", XDG_CACHE_HOME=tmp_path / "a file")
    assert done.code != 0 and "a file/instar/data/fashion_mnist: cannot create" in done.err


def test_a_terminal_shows_progress_and_ctrl_c_keeps_nothing(instar, mirror, labels, tmp_path):
    ended = threading.Event()

    def trickle(client):
        client.reply(b"", **{"Content-Length": len(labels)})
        for piece in (labels[:1000], labels[1000:2000], labels[2000:3000]):
            client.wfile.write(piece)
            time.sleep(0.2)
        ended.wait(60)

    mirror.replies[URL] = trickle
    screen, terminal = pty.openpty()
    command = [instar.path, "fetch", "fashion_mnist"]
    with subprocess.Popen(command, cwd=tmp_path, env=instar.environment(), stderr=terminal) as process:
        os.close(terminal)
        shown = os.read(screen, 200)
        process.send_signal(signal.SIGINT)
    ended.set()
    os.close(screen)
    assert f"{LABELS} [#".encode() in shown
    assert process.returncode == 128 + signal.SIGINT
    assert len(os.listdir(tmp_path / CACHE)) == 3


@pytest.mark.parametrize(
    ("name", "message"), [("mnst", "did you mean 'mnist'"), ("femnist", "datasets package")]
)
def test_other_names(instar, name, message):
    assert message in instar("fetch", name, code=2).err


@pytest.fixture
def archive():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in ("sample-bin/a.bin", "sample-bin/readme.html", "../b.bin"):
            member = tarfile.TarInfo(name)
            member.size = 20000 * len(name)
            tar.addfile(member, io.BytesIO(name.encode() * 20000))
    return packed.getvalue()


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_archives_wanted_members_go_into_the_cache(driver, mirror, archive, tmp_path, by_hand):
    mirror.replies["/sample/sample.tar.gz"] = archive
    if by_hand:
        (tmp_path / "mine/sample").mkdir(parents=True)
        (tmp_path / "mine/sample/sample.tar.gz").write_bytes(archive)
    assert "not the published file" in driver("archive", "0" * 64, code=2).err
    assert not (tmp_path / "cache").exists()
    paths = driver("archive", hashlib.sha256(archive).hexdigest(), code=0).out.splitlines()
    cached = sorted(file for file in (tmp_path / "cache").rglob("*") if file.is_file())
    assert paths == [str(file) for file in cached]
    assert [file.read_bytes() for file in cached] == [b"sample-bin/a.bin" * 20000, b"../b.bin" * 20000]
    assert len(mirror.requests) == (0 if by_hand else 2)
