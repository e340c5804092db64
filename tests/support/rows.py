"""Small tables and arrays for federated configs, and what a program gets of them."""

import pickle

import numpy as np

from support.programs import ROOT

HOSPITALS = ROOT / "examples/federated/hospitals.csv"
BY_SITE = {"data_distribution": "natural", "partition_by": "site"}
PARTS = ("x", "y", "test_x", "test_y")
RECORDER = """
import pickle

def train(spec):
    for part in (*spec["clients"], spec["test"]):
        part["type"] = part["x"].dtype.str  # Pickle drops the byte order.
    with open(f"spec-{spec['params'].get('name')}.pickle", "wb") as file:
        pickle.dump(spec, file)
    return {"final": {}}
"""


def table(label="died", **options):
    return {"dataset": {"table": str(HOSPITALS), "label": label, **options}, **BY_SITE}


def save_raw(folder, x, y, n_test=None, name="", **options):
    """The dataset whose last rows are the test rows."""
    cut = len(x) - (n_test or len(x) // 4)
    for part, array in zip(PARTS, (x[:cut], y[:cut], x[cut:], y[cut:])):
        np.save(folder / f"{name}{part}.npy", array)
    return {**{part: f"{name}{part}.npy" for part in PARTS}, "raw": True, **options}


def token_rows(n_rows=320):
    """Twelve ids below 40 a row, of which a few tell the class."""
    rng = np.random.default_rng(1)
    y = rng.integers(0, 2, n_rows)
    telling, other = 5 * y[:, None] + rng.integers(1, 6, (n_rows, 12)), rng.integers(0, 40, (n_rows, 12))
    return np.where(rng.random((n_rows, 12)) < 0.3, telling, other).astype(np.int32), y


def specs_of(instar, *runs, **variables):
    """The spec that a function gets under each set of keys, and the result of the one command."""
    (instar.folder / "recorder.py").write_text(RECORDER)
    entries = [{**keys, "params": {"name": index}} for index, keys in enumerate(runs)]
    config = {"framework": "python", "function": "recorder.py:train", "runs": entries}
    result = instar.config("run", config, "-j1", code=0, **variables)
    paths = [instar.folder / f"spec-{index}.pickle" for index in range(len(runs))]
    return [pickle.loads(path.read_bytes()) for path in paths], result
