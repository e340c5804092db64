"""Instar's own training on tables and raw arrays, and on a sample of the clients."""

import json

import numpy as np
import pytest
from support.federated import plugin
from support.frameworks import ONE_JOB, assert_same_model, need
from support.rows import BY_SITE, save_raw, specs_of, table

FULL_BATCHES = {"model_name": "Linear", "client_batch_size": 1000, "client_lr": 0.2, "num_rounds": 300}
SAMPLED = {"clients_per_round": 3, "num_rounds": 3, "client_lr": 0.1}


def finals(instar, keys, *runs, arguments=()):
    result = instar.config("run", {**keys, "runs": list(runs) or [{}]}, *arguments, code=0)
    return [run["final"] for run in result.report["runs"]]


def test_a_linear_model_on_sites_ends_at_least_squares_on_the_pooled_rows(instar):
    (spec,), _ = specs_of(instar, table("age"))
    x, y = (np.concatenate([client[name] for client in spec["clients"]]).astype(float) for name in "xy")
    errors = spec["test"]["x"] @ np.linalg.lstsq(x, y, rcond=1e-6)[0] - spec["test"]["y"]
    (final,) = finals(instar, {**table("age"), **FULL_BATCHES})
    assert final["loss"] == pytest.approx(np.mean(errors**2) / y.var(), rel=1e-3)
    assert final["r2"] == pytest.approx(1 - np.mean(errors**2) / spec["test"]["y"].var(), abs=1e-3)
    assert "accuracy" not in final


def test_each_round_is_the_mean_by_rows_of_a_new_sample(instar):
    """With x = 0, a step at rate 0.5 takes the bias to the mean target. Each pair has a mean of its own."""
    sizes, values = np.array([1, 2, 3, 4, 5]), np.array([1.5, 10, 100, 1000, 10000])
    np.save(instar.folder / "ids.npy", np.repeat(np.arange(5), sizes))
    dataset = save_raw(instar.folder, np.zeros((16, 1), "i2"), np.r_[np.repeat(values, sizes), 0], 1)
    keys = {**FULL_BATCHES, "client_lr": 0.5, "num_rounds": 60, "clients_per_round": 2}
    result = instar.config("run", {"dataset": dataset, **BY_SITE, "partition_by": "ids.npy", **keys}, code=0)
    pairs = [[a, b] for a in range(5) for b in range(a)]
    means = np.array([np.average(values[pair], weights=sizes[pair]) for pair in pairs])
    biases = np.sqrt([each["loss"] for each in result.report["runs"][0]["history"].values()])
    gaps = abs(biases[:, None] - means)
    assert gaps.min(axis=1).max() < 0.01 and set(gaps.argmin(axis=1)) == set(range(len(pairs)))


def test_attacks_and_defenses_act_on_a_table_and_on_a_sample(instar):
    backdoor = plugin("backdoor", patch_size=1, patch_value=9, infection_rate=0.5, target_label=1)
    plain, masked, shared, flipped, stamped, *others = finals(
        instar,
        {**table(), **SAMPLED, "num_rounds": 8},
        {},
        {"defenses": [plugin("secure_aggregation")]},
        {"defenses": [plugin("mpc_aggregation")]},
        {"attacks": [plugin("label_flip")]},
        {"attacks": [backdoor]},
        *({"defenses": [plugin(name)]} for name in ("median", "krum", "trimmed_mean", "gradient_noise")),
        *({"attacks": [plugin(name, [0])]} for name in ("little_is_enough", "model_replacement", "gaussian")),
        {"attacks": [plugin("little_is_enough_backdoor", [0], patch_size=1)]},
        {"attacks": [plugin("little_is_enough", [0, 1])], "clients_per_round": 1},
    )
    assert masked["loss"] == pytest.approx(plain["loss"], abs=1e-4) and masked["secagg_mask_residual"] == 0
    assert masked["secagg_mask_to_update_ratio"] > 0 and shared["loss"] == pytest.approx(
        plain["loss"], abs=1e-4
    )
    assert flipped["accuracy"] < 0.4 < 0.7 < plain["accuracy"] and stamped["attack_success_rate"] > 0.9
    assert all(each["loss"] is not None and each["model_sha256"] != plain["model_sha256"] for each in others)


def test_listed_relations_hold_on_a_sampled_regression(instar):
    relations = [
        {"relation": "client_order"},
        {"relation": "client_split"},
        {"relation": "rounds_monotonic", "values": [1, 10]},
    ]
    result = instar.config(
        "metamorphic", {**table("age"), **SAMPLED, "testing": {"metamorphic": relations}}, code=0
    )
    assert result.statuses == ["PASS", "SKIP", "PASS"] and "metric=r2" in result.out


def test_a_sweep_of_clients_adds_rows_to_a_table(instar):
    sweep = {"metamorphic": [{"relation": "clients_scale", "values": [2, 6]}]}
    (instar.folder / "count.py").write_text(
        "def train(s):\n    return {'final': {'accuracy': sum(len(c['y']) for c in s['clients']) / 180}}"
    )
    config = {"dataset": table()["dataset"], "framework": "python", "function": "count.py:train"}
    result = instar.config("metamorphic", {**config, "testing": sweep}, "--skip", "learns", "-j1", code=0)
    assert "0.333" in json.dumps(result.outcomes[0])


def test_pytorch_trains_the_same_sampled_models_on_a_table(instar_release):
    need("torch")
    cases = [
        {**table(), "attacks": [plugin("backdoor", [0], patch_size=2)], "defenses": [plugin("median")]},
        {**table("age"), "model_name": "Linear"},
    ]
    runs = [{**each, "framework": name} for each in cases for name in ("reference", "pytorch")]
    results = finals(instar_release, SAMPLED, *runs, arguments=ONE_JOB)
    assert_same_model(*results[:2])
    assert_same_model(*results[2:])


def test_the_simulator_passes_the_default_suite_on_a_numeric_target(instar):
    result = instar.config("metamorphic", {**table("age"), "testing": {"traits": []}}, code=0)
    assert result.statuses.count("PASS") > 25
