"""Runs each libFuzzer target from well-formed seeds: a fixed number of inputs, or for $FUZZ_SECONDS."""

import gzip
import io
import json
import os
import struct
import subprocess

import numpy as np
import pytest
from support.programs import FUZZ, ROOT, environment

CUT = b"@@@@"  # Between the files of one input.
RUNS = 3000


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def idx(code, array):
    return struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape) + array.tobytes()


def config_seeds(instar):
    yield b"a: &x {b: [1, 2.5e-3, ~], 'c': \"\\u00e9\"}\nd: {<<: *x, e: !!str 1}\nf: |\n  text\n"
    yield from (path.read_bytes() for path in sorted(ROOT.glob("examples/**/*.yaml")))


def table_seeds(instar):
    tables = [
        'a,b,class\n1.5,x,"p,q"\n2,?,r\n3,y,r\n@@@@b,a\nz,1\n',
        "\ufeffA title\n\nId;b;class\r\n1;1,5;u\r\n2;NA;v\r\n@@@@3;2,5\n",
        '"","a","class"\n"1",1e3,"u"\n"2",-,"v"\n',
        "sep=|\n1|2|0\n3|4|1\n",
        "# note\n1  2\t0\n3 4 1\n",
        "% c\n@relation r\n@attribute a real\n@attribute 'b c' {x,'y z'}\n@attribute d date 'yy'\n"
        "@attribute class {u,v}\n@data\n1,x,20,u\n{0 2,1 'y z',2 21,3 v}\n?,?,?,u\n@@@@a,b c,d\n1,x,20\n",
        "+1 qid:3 1:0.5 3:2 # c\n-1 2:1e-3\n@@@@1 2:4\n",
    ]
    yield from (bytes([options]) + text.encode() for text in tables for options in (0, 2, 5))
    yield b"\7" + tables[0].encode("utf-16")


def idx_seeds(instar):
    for code, kind in {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}.items():
        images = idx(code, np.arange(0, 120, 5).reshape(2, 3, 4).astype(kind))
        yield from (images, images + CUT + gzip.compress(idx(8, np.arange(2, dtype="u1")), mtime=0))


def npy_seeds(instar):
    pixels = np.linspace(0, 1, 24)
    for kind, shape in [("<f4", (2, 3, 4)), (">f8", (2, 3, 2, 2)), ("<f2", (2, 2, 2, 3)), ("?", (6, 4))]:
        images = np.asfortranarray(pixels.reshape(shape).astype(kind))
        yield npy(images)
        yield npy(images.copy("C")) + CUT + npy(np.arange(len(images)) % 2)
        yield npy(images) + CUT + npy(np.eye(len(images), dtype="u1"))


def cifar_seeds(instar):
    for labels in (b"\x09", b"\x13\x63"):
        record = labels + bytes(range(256)) * 12
        packed = gzip.compress(record, mtime=0)
        yield from (record + CUT + packed, packed + CUT + packed)


def journal_seeds(instar):
    yield from (b"instar journal 1\n" + bytes(40), b"\x60\0\1\0result", b'\0\0\0\0{"the config": "other"}')


def counterexample_seeds(instar):
    for dataset in ("lenses", "iris"):
        relation = {"relation": "remove_rows", "required": True}
        config = {"dataset": dataset, "subject": {"builtin": "id3"}, "testing": {"metamorphic": [relation]}}
        folder = (
            instar.folder
            / instar.config("metamorphic", config, code=1).outcomes[0]["evidence"]["counterexample"]
        )
        case = {**json.loads((folder / "case.json").read_text()), "subject_folder": "."}
        tables = [
            folder / f"{side}_{part}.csv" for side in ("source", "followup") for part in ("train", "test")
        ]
        yield CUT.join([json.dumps(case, separators=",:").encode(), *(path.read_bytes() for path in tables)])


def reply_seeds(instar):
    yield b'\xef\xbb\xbfa\r\n b c ,tie\n"""1,0"""\n'
    yield b'{"final": {"accuracy": NaN, "s": "Infinity"}, "history": [{"loss": 1}]}'
    for kind in ("f4", ">f8"):
        yield b'{"final": {}, "history": {"1": {}}, "weights": "w.npy"}' + CUT + npy(np.ones(3, kind))
    yield b'{"final": {}, "weights": "w.npy", "uploads": "w.npy"}' + CUT + npy(np.ones((2, 3)))
    for save in (np.savez, np.savez_compressed):
        file = io.BytesIO()
        save(file, weight=np.ones((2, 3), "f4"), count=7)
        yield b'{"final": {}, "weights": "w.npy"}' + CUT + file.getvalue()


TARGETS = sorted(path.stem for path in ROOT.glob("tests/fuzz/*.c") if path.stem != "input")


@pytest.mark.parametrize("target", TARGETS)
def test_no_input_breaks_the_reader(target, instar_release, tmp_path):
    (tmp_path / "corpus").mkdir()
    for index, seed in enumerate(globals()[f"{target}_seeds"](instar_release)):
        (tmp_path / "corpus" / str(index)).write_bytes(seed)
    seconds = os.environ.get("FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={RUNS}"]
    done = subprocess.run(
        [FUZZ / "fuzz" / target, *length, "-timeout=60", "-rss_limit_mb=6000", "corpus"],
        cwd=tmp_path,
        env=environment(TMPDIR=tmp_path),
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, f"the input is in {tmp_path}\n{done.stdout}{done.stderr[-6000:]}"
    print(*done.stderr.splitlines()[-2:], sep="\n")
