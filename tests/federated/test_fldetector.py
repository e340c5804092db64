"""fldetector and the detection metrics."""

import numpy as np
import pytest
from support.federated import SMALL, check, codes, in_python, plugin, recorded_rounds

BASE = {**SMALL, "model_name": "Linear", "num_clients": 10, "num_rounds": 7, "metrics": ["detection"]}
WINDOW = 3


def detector(**params):
    return plugin("fldetector", **{"window_size": WINDOW, "start_round": 7, **params})


def run(instar, *runs, code=0, **keys):
    return instar.config(
        "run", {**BASE, **keys, "runs": list(runs)}, "-j1", code=code, OPENBLAS_NUM_THREADS=1
    )


def hessian_times(pairs, vector):
    """By the compact form of Byrd, Nocedal and Schnabel (1994), where Instar applies one update at a time."""
    s, y = (np.array(part).T for part in zip(*[(s, y) for s, y in pairs if s @ y > 1e-12] or [((), ())]))
    if not s.size:
        return 0 * vector
    scale, products = s[:, -1] @ y[:, -1] / (s[:, -1] @ s[:, -1]), s.T @ y
    lower = np.tril(products, -1)
    middle = np.block([[scale * s.T @ s, lower], [lower.T, -np.diag(np.diag(products))]])
    sides = np.hstack([scale * s, y])
    return scale * vector - sides @ np.linalg.solve(middle, sides.T @ vector)


def numpy_scores(rounds):
    steps = np.diff([weights for weights, _ in rounds], axis=0)
    shares = []
    for now in range(2, len(rounds)):
        pairs = [(steps[t], steps[t] - steps[t + 1]) for t in range(now - 1)][-WINDOW:]
        change = rounds[now - 1][1] - rounds[now][1]
        errors = np.linalg.norm(change - hessian_times(pairs, steps[now - 1]), axis=1)
        shares.append(errors / errors.sum())
    return np.mean(shares[-WINDOW:], axis=0)


def test_scores_are_numpys(instar):
    defenses = [in_python("record", file="seen"), detector(start_round=5)]
    history = run(instar, {"defenses": defenses}, data_distribution="dirichlet").report["runs"][0]["history"]
    rounds = recorded_rounds(instar, "seen")
    tested = [int(number) for number, metrics in history.items() if "fldetector_scores" in metrics]
    assert tested[0] == WINDOW + 2
    for number in tested:
        scores = history[str(number)]["fldetector_scores"]
        assert [scores[str(id)] for id in range(10)] == pytest.approx(numpy_scores(rounds[:number]), rel=1e-8)


def numpy_flags(scores, rng):
    """The gap statistic between one cluster and two, with enough references to make it all but certain."""

    def log_costs(values):
        values = np.sort(values)
        splits = [i * values[:i].var() + (10 - i) * values[i:].var() for i in range(1, 10)]
        return np.log([10 * values.var(), min(splits)]), values[np.argmin(splits) + 1]

    references = np.array([log_costs(rng.random(10))[0] for _ in range(400)])
    costs, bound = log_costs(scores)
    gaps = references.mean(axis=0) - costs
    margin = gaps[1] - references[:, 1].std() - gaps[0]
    return None if abs(margin) < 0.15 else np.flatnonzero((scores >= bound) & (margin > 0)).tolist()


def test_flags_are_those_of_numpys_gap_statistic(instar_release):
    runs = [
        {"attacks": [plugin("gaussian", list(range(1 + seed % 4)), sigma=4e-4 * seed)], "seed": seed}
        for seed in range(12)
    ]
    report = run(instar_release, *runs, defenses=[detector(gap_samples=2000)], max_test_data_size=16).report
    rng, pairs = np.random.default_rng(0), []
    for final in (each["final"] for each in report["runs"]):
        expected = numpy_flags(np.array(list(final["fldetector_scores"].values())), rng)
        if expected is not None:
            pairs.append((final["fldetector_detected_clients"], expected))
    assert all(found == expected for found, expected in pairs)
    assert sum(not found for found, _ in pairs) >= 2 and sum(bool(found) for found, _ in pairs) >= 2


def test_attackers_are_found_and_left_out_for_good(instar):
    noise = {"attacks": [plugin("gaussian", [2, 7], sigma=0.3)], "num_rounds": 20}
    defenses = [detector(start_round=5), in_python("record", file="left")]
    result = run(instar, {"defenses": defenses}, {}, **noise)
    defended, plain = (each["final"] for each in result.report["runs"])
    assert defended["fldetector_detected_clients"] == [2, 7] and "[2 7]" in result.out
    assert [len(updates) for _, updates in recorded_rounds(instar, "left")] == [10] * 4 + [8] * 16
    assert defended["detection_f1"] == 1 and defended["loss"] < 0.8 * plain["loss"]
    assert not any(name.startswith("detection") for name in plain)


def test_detection_compares_the_flags_with_every_attacks_targets(instar):
    # Clients 0 and 1 are attackers that do nothing. Client 9 is honest, but its upload is spoilt on the way.
    (instar.folder / "spoil.py").write_text(
        "def spoil(update, client, rng):\n"
        "    return update + (client == 9) * rng.normal(0, 0.3, len(update))\n"
    )
    attacks = [plugin("gaussian", [2, 3, 4], sigma=0.3), plugin("label_flip", [0, 1, 2], shift=0)]
    mixed, everybody = run(
        instar,
        {
            "attacks": [*attacks, plugin("membership_inference")],
            "defenses": [{"python": "spoil.py:spoil"}, detector()],
        },
        {"attacks": [*attacks, plugin("label_flip")], "defenses": [detector()]},
        num_clients=12,
    ).report["runs"]
    assert mixed["final"]["fldetector_detected_clients"] == [2, 3, 4, 9]
    found = {name[10:]: value for name, value in mixed["final"].items() if name.startswith("detection_")}
    expected = {"precision": 3 / 4, "recall": 3 / 5, "f1": 2 / 3, "false_positives": 1, "missed": 2}
    assert found == pytest.approx({**expected, "accuracy": 9 / 12, "fpr": 1 / 7, "fnr": 2 / 5})
    assert "fldetector_scores" in everybody["final"] and "detection_f1" not in everybody["final"]


def test_sweeps_and_relations_take_it(instar_release):
    sweep = {
        "relation": "custom",
        "parameter": "attack.sigma",
        "values": [0, 0.3],
        "expect": "non_decreasing",
    }
    relations = [
        {**sweep, "metric": "detection_recall"},
        {"relation": "client_order", "rounds": 8},
        {"relation": "rounds_monotonic", "values": [1, 7], "tolerance": 1},
    ]
    keys = {**BASE, "attacks": [plugin("gaussian", [2, 7])], "defenses": [detector(), plugin("median")]}
    recall, order, early = check(instar_release, *relations, code=0, **keys).outcomes
    assert recall["evidence"]["detection_recall"][1] == 1 and not codes(recall)
    assert order["status"] == "PASS" and "tests nobody" in early["warnings"][0]["message"]


def test_merged_uploads_and_sampled_clients_are_refused(instar):
    assert (
        "remove clients_per_round" in run(instar, {"defenses": [detector()]}, code=2, clients_per_round=5).err
    )
    assert "list it before" in run(instar, {"defenses": [plugin("median"), detector()]}, code=2).err
