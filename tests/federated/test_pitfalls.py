"""instar pitfalls"""

import re

import pytest
from support.federated import plugin

LOSSLESS = {"metamorphic": [{"relation": "secagg_lossless", "values": [1, 2]}]}
SOUND = {
    "dataset": {"x": "x.npy", "y": "y.npy", "test_x": "a.npy", "test_y": "b.npy"},  # None of them is there.
    "data_distribution": ["iid", "dirichlet"],
    "metrics": ["per_client"],
    "attacks": [plugin("membership_inference")],
    "testing": LOSSLESS,
}
NOISE, MASKS, RING = "gradient_noise", "secure_aggregation", "mpc_aggregation"
LEAKAGE, PERTURBING = "MEDIUM P5_subtle_leakage", "LOW P6_user_expertise"
SECAGG = "P4_misconfig_secagg"
CASES = [
    ({}, []),
    ({"attacks": []}, ["HIGH P1_threat_models", LEAKAGE]),
    ({"attacks": [plugin("Sign_Flip"), plugin("gaussian")]}, ["MEDIUM P1_threat_models", LEAKAGE]),
    ({"attacks": [{"python": "mine.py:attack"}]}, [LEAKAGE]),
    ({"attacks": [], "runs": [{}, {"attacks": SOUND["attacks"]}]}, []),
    ({"dataset": "mnist"}, ["MEDIUM P2_dataset"]),
    ({"dataset": ["mnist", "cifar10"]}, ["LOW P2_dataset"]),
    ({"data_distribution": "iid"}, ["HIGH P3_iid_only"]),
    ({"metrics": ["accuracy"]}, ["MEDIUM P3_no_personalized"]),
    ({"defenses": [plugin(NOISE, sigma=0)]}, ["HIGH P4_misconfig_dp", PERTURBING]),
    ({"runs": [{"defenses": [plugin(NOISE, sigma=1), plugin("krum")]}]}, ["LOW P4_misconfig_dp"]),
    ({"defenses": [plugin(NOISE), plugin("norm_clip")]}, [PERTURBING]),
    ({"defenses": [plugin(MASKS, mask_scale=0)]}, [f"HIGH {SECAGG}"]),
    ({"defenses": [plugin(RING, dropout_rate=0.1, modulus=2**17 - 1)]}, [f"HIGH {SECAGG}"] * 2),
    ({"defenses": [plugin(RING, quant_bits=8, modulus=2**9)]}, []),
    ({"defenses": [plugin(RING, quant_bits=7)]}, [f"MEDIUM {SECAGG}"]),
    ({"defenses": [plugin(MASKS)], "testing": {}}, ["MEDIUM P4_untested_secagg"]),
    ({"defenses": [plugin(MASKS), plugin("median")]}, ["MEDIUM P4_secagg_vs_robust"]),
]


def findings(out):
    return [" ".join(found) for found in re.findall(r"^  \[(\w+) *\] .*  \((\w+)\)$", out, re.MULTILINE)]


@pytest.mark.parametrize(("keys", "expected"), CASES, ids=[str(keys) for keys, _ in CASES])
def test_each_is_found_where_it_is_and_nowhere_else(instar, keys, expected):
    out = instar.config("pitfalls", {**SOUND, **keys}, code=0).out
    assert findings(out) == expected
    assert re.findall(r"^# (\w+)$", out, re.MULTILINE) == list(dict.fromkeys(f.split()[1] for f in expected))
    assert [path.name for path in instar.folder.iterdir()] == ["config.yaml"]


def test_each_counter_experiment_is_a_config_without_its_pitfall(instar):
    careless = [plugin(NOISE, sigma=0), plugin(MASKS, mask_scale=0), plugin("median")]
    others = {"dataset": "cifar10", "attacks": [plugin("backdoor")], "defenses": [plugin("norm_clip")]}
    configs = [{"defenses": careless}, others, {"defenses": [plugin(RING, quant_bits=2)]}]
    fragments = {
        fragment
        for config in configs
        for fragment in re.findall(r"# (\w+)\n(.*?)\n\n", instar.config("pitfalls", config).out, re.DOTALL)
    }
    assert len({id for id, _ in fragments}) == 10
    for id, text in fragments:
        out = instar.config("pitfalls", text, code=0).out
        # Harder benchmarks are still benchmarks, and both kinds of defense are still in one config.
        assert f"({id})" not in out or id in ("P2_dataset", "P4_secagg_vs_robust")


def test_a_mistake_in_the_config_is_bad_input(instar):
    assert "did you mean 'krum'" in instar.config("pitfalls", {"defenses": [plugin("krun")]}, code=2).err
    assert "tests a classifier" in instar.config("pitfalls", {"subject": {"builtin": "id3"}}, code=2).err
