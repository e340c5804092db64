"""Each bomb writes its files into a folder, and returns arguments, an exit code and part of the message."""

import bz2
import gzip
import io
import json
import zipfile

import numpy as np

MEMORY_CAP = 10**9


def config(folder, text, command="metamorphic"):
    (folder / "config.yaml").write_text(text if isinstance(text, str) else json.dumps(text))
    return [command, "config.yaml", "-j1"]


def two_gigabytes(pack, filler):
    return pack(filler * ((1 << 22) // len(filler))) * 512


def column_of_distinct_texts(folder):
    rows = (f"{row % 7},text {row},{row % 2}\n" for row in range(10_000))
    (folder / "a.csv").write_text("x,remark,y\n" + "".join(rows))
    subject = ["--sklearn", "sklearn.naive_bayes.GaussianNB"]
    return ["check", "a.csv", "--rows", "0", "-j1", *subject], 3, "'remark' has too many values"


def aliases_of_a_long_text(folder):
    text = f"a: &a {'x' * 100_000}\nb: &b [{'*a, ' * 200}]\nc: [{'*b, ' * 200}]\n"
    return config(folder, text), 2, "passes the limit of 8 MiB"


def forty_doublings(folder):
    testing = {"metamorphic": [{"compose": ["duplicate_rows"] * 40}]}
    keys = {"dataset": "lenses", "subject": {"builtin": "id3"}, "testing": testing}
    return [*config(folder, keys), "--dry-run"], 2, "training rows 40 times"


def doublings_by_depth(folder):
    testing = {"metamorphic": [{"relation": "duplicate_class"}], "compose": {"depth": 40}}
    keys = {"dataset": "lenses", "subject": {"builtin": "id3"}, "testing": testing}
    return config(folder, keys), 2, "depth"


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def gzipped_npy(folder):
    images = gzip.compress(saved(np.zeros((20, 28, 28), np.uint8)))
    (folder / "x").write_bytes(images + two_gigabytes(gzip.compress, b"\0"))
    (folder / "y").write_bytes(saved(np.arange(20) % 2))
    keys = {"dataset": {"x": "x", "y": "y", "test_x": "x", "test_y": "y"}}
    return config(folder, keys, "run"), 2, "that its header declares"


def zipped_weights(folder):
    with zipfile.ZipFile(folder / "w.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("w.npy", saved(np.zeros(3)) + bytes(1 << 22))
    script = f"""echo '{{"final": {{}}, "weights": "{folder}/w.npz"}}' > $0"""
    run = {"framework": "command", "command": ["sh", "-c", script, "{result}", "{spec}"]}
    keys = {"dataset": "digits", "num_rounds": 1, "runs": [run]}
    return config(folder, keys, "run"), 3, "but its header declares"


def endless_device(_):
    return ["inspect", "/dev/zero"], 2, "larger than the limit"


def gzipped_table(folder):
    (folder / "a.csv.gz").write_bytes(two_gigabytes(gzip.compress, b"1,p\n"))
    return ["inspect", "a.csv.gz"], 2, "more than the limit of"


def bzipped_table(folder):
    (folder / "a.csv.bz2").write_bytes(two_gigabytes(bz2.compress, b"\n"))
    return ["inspect", "a.csv.bz2"], 2, "more than the limit of 64"


BOMBS = [
    column_of_distinct_texts,
    aliases_of_a_long_text,
    forty_doublings,
    doublings_by_depth,
    gzipped_npy,
    zipped_weights,
    endless_device,
    gzipped_table,
    bzipped_table,
]
