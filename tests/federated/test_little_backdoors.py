"""The two backdoors of "A Little Is Enough", and the warnings on settings that defeat a plugin."""

import numpy as np
import pytest
from support.federated import SMALL, check, finals, in_python, plugin, recorded_rounds, script

RATE, Z, LABEL, ATTACKERS = 0.01, 3.0, 4, [1, 3]
TRIGGER = {"z": Z, "target_label": LABEL, "patch_size": 6, "patch_value": 0.75}
COPY_ROWS = """
import shutil
for name, rows in [*enumerate(spec["clients"]), ("test", spec["test"])]:
    shutil.copy(rows["x"], f"x{name}.npy"), shutil.copy(rows["y"], f"y{name}.npy")
answer(accuracy=0)
"""


def stamped(x):
    x = x.copy()
    x[:, :, :6, :6] = 0.75
    return x, np.full(len(x), LABEL)


def logits(weights, x):
    return x.reshape(len(x), -1) @ weights[:-10].reshape(10, -1).T + weights[-10:]


def gradient(weights, x, y):
    scores = np.exp(logits(weights, x))
    errors = (scores / scores.sum(axis=1, keepdims=True) - np.eye(10)[y]) / len(y)
    return np.concatenate([(errors.T @ x.reshape(len(x), -1)).ravel(), errors.sum(axis=0)])


def trained(weights, x, y, steps, optimizer, alpha=1, mean=0, room=1):
    first = second = 0
    for step in range(1, steps + 1):
        slope = alpha * gradient(weights, x, y)
        first, second = 0.9 * first + 0.1 * slope, 0.999 * second + 0.001 * slope**2
        adam = first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-8)
        pull = 2 * RATE * (1 - alpha) / np.maximum(room, 1e-5) ** 2
        weights = (weights - RATE * (adam if optimizer == "Adam" else slope) + pull * mean) / (1 + pull)
    return weights


def test_uploads_are_numpys(instar):
    """A batch holds all rows, so their order does not matter."""
    cases = [("SGD", 1), ("SGD", 0.99999), ("SGD", 0.5), ("Adam", 0.999), ("SGD", None)]
    runs = [
        {
            "optimizer": optimizer,
            "attacks": [
                plugin("little_is_enough_backdoor", ATTACKERS, alpha=alpha, epochs=3, **TRIGGER)
                if alpha
                else plugin("little_is_enough_cropped_backdoor", ATTACKERS, **TRIGGER)
            ],
            "defenses": [in_python("record", file=index)],
        }
        for index, (optimizer, alpha) in enumerate(cases)
    ]
    keys = {"model_name": "Linear", "num_clients": 6, "client_batch_size": 500, "client_epochs": 2}
    config = {**SMALL, **keys, "client_lr": RATE, "runs": runs + script(instar, COPY_ROWS)}
    report = instar.config("run", config, "-j1", code=0, OPENBLAS_NUM_THREADS=1).report
    rows = {id: [np.load(instar.folder / f"{part}{id}.npy") for part in "xy"] for id in (*ATTACKERS, "test")}
    for index, (optimizer, alpha) in enumerate(cases):
        (start, updates), (after, _) = recorded_rounds(instar, index)
        honest = start + np.delete(updates, ATTACKERS, axis=0)
        mean, room = honest.mean(axis=0), Z * honest.std(axis=0)
        for id in ATTACKERS:
            if alpha:
                pooled = stamped(np.concatenate([rows[each][0] for each in ATTACKERS]))
                free = trained(mean, *pooled, 3, optimizer, alpha, mean, room)
            else:
                free = trained(start, *map(np.concatenate, zip(rows[id], stamped(rows[id][0]))), 2, optimizer)
            expected = np.clip(free, mean - room, mean + room)
            gap, shift = (np.linalg.norm(expected - other) for other in (start + updates[id], mean))
            assert gap < 0.001 * shift + 1e-7 and shift > 1e-5
        x, y = rows["test"]
        success = np.mean(logits(after, stamped(x[y != LABEL])[0]).argmax(axis=1) == LABEL)
        first_round = report["runs"][index]["history"]["1"]
        assert first_round["attack_success_rate"] == pytest.approx(success, abs=0.005)
        assert first_round["little_is_enough_z"] == Z


@pytest.mark.parametrize("name", ["little_is_enough_backdoor", "little_is_enough_cropped_backdoor"])
def test_more_room_plants_the_backdoor(instar_release, name):
    runs = [{"attacks": [plugin(name, [0, 1, 2], z=z, patch_size=8)]} for z in (0, 5)]
    none, wide = finals(
        instar_release, *runs, model_name="Linear", num_clients=8, num_rounds=10, client_lr=0.02
    )
    assert none["attack_success_rate"] < 0.1 and wide["attack_success_rate"] > 0.5


@pytest.mark.parametrize(
    ("key", "futile", "sound", "words"),
    [
        (
            "defenses",
            plugin("krum", num_byzantine=9),
            plugin("krum", num_byzantine=3),
            "krum cannot withstand",
        ),
        (
            "attacks",
            plugin("little_is_enough", [0, 1]),
            plugin("little_is_enough", [0, 1, 2]),
            "z comes to 0",
        ),
        (
            "attacks",
            plugin("little_is_enough_backdoor", [0]),
            plugin("little_is_enough_backdoor", [0], z=1),
            "z comes to 0",
        ),
    ],
)
def test_a_setting_that_defeats_its_plugin_is_pointed_out(instar, key, futile, sound, words):
    keys = {"model_name": "Linear", "num_clients": 10, "num_rounds": 1, "dataset_partitions": 100}
    relations = [{"relation": "client_order", "with": {key: [item]}} for item in (futile, sound)]
    warned, silent = check(instar, *relations, code=0, **keys).outcomes
    assert words in warned["warnings"][0]["message"] and not silent["warnings"]
    out = instar.config("run", {**SMALL, **keys, "runs": [{key: [futile]}, {key: [sound]}]}, code=0).out
    assert "In run 1, " in out and "In run 2, " not in out
