"""Runs each libFuzzer target from well-formed seeds: a fixed number of inputs, or for $FUZZ_SECONDS."""

import bz2
import gzip
import io
import json
import lzma
import os
import struct
import subprocess
import sys

import numpy as np
import pytest
from support.programs import FUZZ, ROOT, environment

CUT = b"@@@@"  # Between the files of one input.
RUNS = {"suite": 300, "worker": 2000}
USUAL_RUNS = 3000
UNTIDY = 'a,b,class\n"1,234.5",2" pipe,u\n"1\u00a0234",NA,v\n\nSource: me, 2020\n\x1a'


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
    yield from (bytes([options]) + UNTIDY.encode() for options in (0, 8, 9))
    yield b"\0@relation r\n@attribute a real\n@attribute y {'\\351','?'}\n@data\n-Infinity,'?'\n"
    yield from (b"\0" + pack(tables[0].replace("@", "").encode()) for pack in (bz2.compress, lzma.compress))
    yield b"\0" + gzip.compress(tables[4].encode(), mtime=0)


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


def saved_runs_seeds(instar):
    for name, array in {"x": np.arange(64, dtype="u1").reshape(4, 4, 4) * 3, "y": np.arange(4) % 2}.items():
        np.save(instar.folder / name, array)
    moves_the_model = {"relation": "neutral_setting", "parameter": "client_lr", "values": [0.1, 0.2]}
    federated = {
        "dataset": {"x": "x.npy", "y": "y.npy", "test_x": "x.npy", "test_y": "y.npy"},
        "model_name": "MLP",
        "dataset_partitions": 2,
        "num_clients": 2,
        "num_rounds": 1,
        "defenses": [{"name": "norm_clip"}],
        "testing": {"metamorphic": [moves_the_model]},
    }
    aggregator = {"aggregator": f"{ROOT}/examples/aggregator/averages.py:plain_mean", "kind": "mean"}
    (instar.folder / "rows.csv").write_text(
        "a,b,y\n" + "".join(f"{row},{'uv'[row % 2]},{row % 3}\n" for row in range(30))
    )
    table = {**federated, "dataset": {"table": "rows.csv", "label": "y"}}
    for config in (federated, table, aggregator):
        outcomes = instar.config("metamorphic", config, code=1).outcomes
        folder = instar.folder / next(
            filter(None, (each["evidence"].get("counterexample") for each in outcomes))
        )
        case = {**json.loads((folder / "case.json").read_text()), "subject_folder": "."}
        paths = [
            folder / f"{name}.npy"
            for name in ("y", "test_y", "x", "test_x", "labels", "test_labels", "typical_y")
        ]
        arrays = [path.read_bytes() for path in paths if path.exists()]
        yield CUT.join([json.dumps(case, separators=",:").encode(), *arrays])


def framed_parts(data):
    while len(data) >= 8:
        end = 8 + int.from_bytes(data[:8], "little")
        yield data[8:end]
        data = data[end:]


def recorded_replies(instar, config):
    recorder, log = instar.folder / "recorder", instar.folder / f"{config.stem}.replies"
    recorder.write_text(
        f'#!/bin/bash\n[[ $1 == */worker/main.py ]] && exec 4> >(tee -a "{log}" >&4)\n'
        f'exec "{sys.executable}" "$@"\n'
    )
    recorder.chmod(0o755)
    instar("metamorphic", config, "-j1", INSTAR_PYTHON=recorder)
    return [list(framed_parts(reply)) for reply in framed_parts(log.read_bytes())]


def call(name, *numbers, weights=b""):
    return [f"call\0{name}\0".encode(), struct.pack(f"{len(numbers)}I", *numbers), weights]


def written_replies():
    """Of the workers that would have to import PyTorch."""
    uploads = [call("upload", client, weights=b"echo") for client in (0, 1)]
    start = [call("cohort"), call("epoch", 0, 0), call("global_weights")]
    end = [call("global_weights"), call("end_round", weights=b"echo")]
    model = [b"call\0model\0", b'[["w", 2], ["b", 1]]', struct.pack("3f", 1, 2, 3)]
    scores = call("scores", 0, 1, weights=struct.pack("2f", 0.5, 2))
    return {
        "framework": [*start, *uploads, call("all_uploads"), *end, [b"result\0\0"]] * 2,
        "own_model": [model, *start, *uploads, *end, scores, call("scores"), [b"result\0\0"]] * 2,
    }


def conversations(instar):
    """For each config, the byte that picks it and its worker's replies."""
    written = written_replies()
    for index, config in enumerate(sorted(ROOT.glob("tests/fuzz/workers/*.yaml"))):
        yield bytes([index]), written.get(config.stem) or recorded_replies(instar, config)


def beginnings(choice, replies, most_bytes):
    """The last one skips ahead, since cases do not run in the order of their checks."""
    parts = [*(replies[:count] for count in (1, 3, 4, 11, 30)), replies[:2] + replies[-2:]]
    starts = [CUT.join(map(b"####".join, part)) for part in parts]
    return [choice + start for start in starts if len(start) < most_bytes]


def suite_seeds(instar):
    for choice, replies in conversations(instar):
        yield from beginnings(choice, replies, 32_000)


def worker_seeds(instar):
    for choice, replies in conversations(instar):
        yield from beginnings(choice, replies, 2000) or [choice + shortened_trace(*replies[0])]
    yield b"\0" + struct.pack("<Q", 8) + b"result\0\0" + struct.pack("<Q", 1) + b"x"


def shortened_trace(head, messages, numbers):
    """An app's first reply, cut down to one exchange."""
    trace = json.loads(messages)
    first = trace["exchanges"][0]
    n_numbers = first["reply"]["start"] + first["reply"]["count"]
    return b"####".join(
        [head, json.dumps({**trace, "exchanges": [first]}).encode(), numbers[: 8 * n_numbers]]
    )


TARGETS = sorted(path.stem for path in ROOT.glob("tests/fuzz/*.c") if not path.with_suffix(".h").exists())


@pytest.mark.parametrize("target", TARGETS)
def test_no_input_breaks_the_reader(target, instar_release, tmp_path):
    (tmp_path / "corpus").mkdir()
    for index, seed in enumerate(globals()[f"{target}_seeds"](instar_release)):
        (tmp_path / "corpus" / str(index)).write_bytes(seed)
    seconds = os.environ.get("FUZZ_SECONDS")
    length = (
        [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={RUNS.get(target, USUAL_RUNS)}"]
    )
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
