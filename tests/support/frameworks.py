"""What every outside framework must do."""

import importlib.util
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.federated import check, plugin
from support.programs import ROOT, need_peer

ONE_JOB = ("--jobs", 1)  # Each job would import PyTorch.
UNEQUAL = {"data_distribution": "dirichlet", "dataset_partitions": 10}
POISON = [plugin("backdoor", [0]), plugin("label_flip", [1]), plugin("sign_flip", [2])]
OWN_PLUGINS = ROOT / "examples/python_plugins/mine.py"
IN_PYTHON = {
    "attacks": [{"python": f"{OWN_PLUGINS}:inner_product", "target_clients": [0]}],
    "defenses": [{"python": f"{OWN_PLUGINS}:nearest_to_median"}],
}


def need(*modules):
    for module in modules:
        need_peer(importlib.util.find_spec(module), module)


def assert_same_model(ours, theirs):
    assert theirs["loss"] == pytest.approx(ours["loss"], abs=2e-6)
    assert theirs["gm_weight_sum"] == pytest.approx(ours["gm_weight_sum"], abs=1e-3)


def assert_keeps_the_relations(instar, framework):
    relations = [
        {"relation": "client_order"},
        {"relation": "client_split"},
        {"compose": ["client_split", "client_order"]},
        {"relation": "neutral_setting"},
        {"relation": "secagg_matches_plain"},
        {"relation": "knob_matters", "parameter": "client_lr", "values": [0.05, 0.1]},
    ]
    defenses = [plugin("mpc_aggregation")]
    done = check(instar, *relations, framework=framework, defenses=defenses, arguments=ONE_JOB, **UNEQUAL)
    assert done.statuses == ["PASS"] * len(relations), done.out


def processes_using(folder):
    """The live ones whose TMPDIR lies in it."""
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            if f"TMPDIR={folder}".encode() in environment.read_bytes():
                found.append(int(environment.parent.name))
        except OSError:
            continue
    return found


def save_arrays(folder, name, x, y, test_x, test_y):
    """Returns the config's `dataset`."""
    arrays = {"x": x, "y": y, "test_x": test_x, "test_y": test_y}
    for part, array in arrays.items():
        np.save(folder / f"{name}_{part}.npy", array)
    return {**{part: f"{name}_{part}.npy" for part in arrays}, "raw": True}


def save_tokens(folder):
    """Texts of 8 ids below 40, in which each of 4 classes has words of its own."""
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=500)
    telling, common = 1 + 4 * y[:, None] + rng.integers(4, size=(500, 8)), rng.integers(17, 40, size=(500, 8))
    x = np.where(rng.random((500, 8)) < 0.6, telling, common).astype(np.int16)
    return save_arrays(folder, "text", x[:400], y[:400], x[400:], y[400:])


def copy_networks(folder):
    shutil.copy(ROOT / "tests/frameworks/networks.py", folder)
