"""framework: command, and `instar diff` over it."""

import json
import sys

import pytest
import yaml
from support.federated import SMALL, check, codes, finals, plugin, script
from support.programs import ROOT

HERE = ROOT / "tests/federated"
FAULTS = json.loads((HERE / "faults.json").read_text())
ROUNDS = {"relation": "rounds_monotonic", "values": [1, 2]}
# A weight that follows the labels.
LEARNED = "sum(open(spec['clients'][0]['y'], 'rb').read()[128:200])"


def run_planted(instar, fault, wanted=None, **keys):
    config = {**yaml.safe_load((HERE / "planted.yaml").read_text()), **keys}
    command = [sys.executable, str(HERE / "planted.py"), "{spec}", "{result}"]
    config["runs"] = [{"framework": "command", "command": command, "params": {"fault": fault}}]
    if wanted:  # Shrinking takes many runs, and a script's imports load once.
        config["runs"] = [{"framework": "python", "script": command[1:], "params": {"fault": fault}}]
        suite = config["testing"]["metamorphic"]
        suite[:] = [
            item for item in suite if f"{item['relation']} {item.get('parameter', '')}".strip() == wanted
        ]
    return instar.config("metamorphic", config, OPENBLAS_NUM_THREADS=1)


@pytest.mark.parametrize("fault", [fault for fault, relation in FAULTS.items() if relation])
def test_planted_fault_is_caught_and_explained(instar_release, fault):
    (outcome,) = run_planted(instar_release, fault, FAULTS[fault]).outcomes
    assert outcome["status"] == "FAIL"
    assert outcome["detail"].startswith("the models ") and "Usual cause: " in outcome["detail"]


def test_correct_subject_passes_the_whole_suite(instar_release):
    assert set(run_planted(instar_release, None).statuses) == {"PASS"}


@pytest.mark.parametrize(("weight", "status"), [("1.0", "INCONCLUSIVE"), ("sum(rows[128:200])", "PASS")])
def test_equal_models_pass_only_if_they_follow_the_labels(instar, weight, status):
    body = f"""
import site; site.main()
import numpy as np
rows = open(spec["clients"][0]["y"], "rb").read()
np.save(sys.argv[2] + ".npy", np.array([{weight}], dtype=float))
json.dump({{"final": {{"accuracy": 0.9}}, "weights": sys.argv[2] + ".npy"}}, open(sys.argv[2], "w"))
"""
    config = {**SMALL, "runs": script(instar, body), "testing": {"metamorphic": [{"relation": "repeatable"}]}}
    result = instar.config("metamorphic", config, code=0 if status == "PASS" else 3)
    assert result.statuses == [status]
    assert ("does not learn from its rows" in result.out) == (status != "PASS")


def test_equal_models_do_not_pass_when_the_run_on_other_labels_fails(instar):
    body = """
labels = open(spec["clients"][0]["y"], "rb").read()
if not os.path.exists("seen"):
    open("seen", "wb").write(labels)
assert open("seen", "rb").read() == labels
answer([1], accuracy=0.9)
"""
    runs = script(instar, "import os" + body)
    result = check(instar, {"relation": "repeatable"}, runs=runs, arguments=["-j1"], code=3)
    assert result.statuses == ["INCONCLUSIVE"] and "with other labels, every run failed" in result.out


def test_failure_points_at_the_buffers(instar):
    (outcome,) = run_planted(instar, "first_clients_buffers", "client_order").outcomes
    assert 650 <= outcome["evidence"]["index"] < 715


def test_example_passes(instar, monkeypatch):
    monkeypatch.setenv("PATH", sys.executable.rsplit("/", 1)[0])
    result = instar(
        "metamorphic", ROOT / "examples/own_fedavg/fedavg.yaml", "--strict", code=0, OPENBLAS_NUM_THREADS=1
    )
    assert set(result.statuses) == {"PASS"}


def test_spec_holds_the_resolved_keys_and_the_data(instar):
    body = """
import site; site.main()
import numpy as np
for part in spec["clients"] + [spec["test"]]:
    x, y = np.load(part.pop("x")), np.load(part.pop("y"))
    part["seen"] = [str(x.dtype), str(y.dtype), x.shape, y.shape, float(x.min()), float(x.max())]
json.dump(spec, open("seen.json", "w"))
json.dump({"final": {"f1": 0.5}, "history": [{"f1": 0.25}]}, open(sys.argv[2], "w"))
"""
    attacks = [{"name": "my_attack", "params": {"any": [1, "a"]}}, plugin("sign_flip", [1], own=1e-4)]
    runs = script(instar, body, params={"mu": 0.1}, model_name="ResNet18", attacks=attacks)
    (run,) = instar.config("run", {**SMALL, "max_test_data_size": 100, "runs": runs}, code=0).report["runs"]
    assert (run["final"], run["history"]) == ({"f1": 0.5}, {"1": {"f1": 0.25}})
    spec = json.loads((instar.folder / "seen.json").read_text())
    expected = {
        "seed": 786,
        "client_epochs": 1,
        "model_name": "ResNet18",
        "num_classes": 10,
        "params": {"mu": 0.1},
    }
    assert spec.items() >= expected.items() and spec["defenses"] == []
    assert spec["attacks"] == [{"target_clients": None, **attack} for attack in attacks]
    assert spec["clients"] == [
        {"id": i, "seen": ["float32", "int64", [75, 1, 32, 32], [75], -1, 1]} for i in range(4)
    ]
    assert spec["test"]["seen"][2] == [100, 1, 32, 32]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("raise ValueError('no such layer')", "ValueError: no such layer"),
        ("os.abort()", "SIGABRT|Abort"),
        ("time.sleep(60)", "time"),
        ("pass", "without writing {result}"),
        ("open(sys.argv[2], 'w').write('{\"final\": ')", "not JSON"),
        ("json.dump({'accuracy': 1}, open(sys.argv[2], 'w'))", 'needs a "final" object'),
        ("answer(acc=1)", "no number for the metric 'accuracy'; it has 'acc'"),
        ("answer(accuracy='high')", "no number for the metric 'accuracy'"),
        ("json.dump({'final': {}, 'weights': 'gone.npy'}, open(sys.argv[2], 'w'))", "gone.npy"),
        ("json.dump({'final': {}, 'weights': [1.0]}, open(sys.argv[2], 'w'))", "must be the path"),
    ],
)
def test_subject_that_cannot_run_is_an_error_with_its_cause(instar, body, cause, monkeypatch):
    (instar.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(instar.folder / "tmp"))
    runs = script(instar, body, timeout=0.3 if "sleep" in body else 60)
    (outcome,) = check(instar, ROUNDS, runs=runs, code=3).outcomes
    assert outcome["status"] == "ERROR" and any(part in outcome["detail"] for part in cause.split("|"))
    assert not list((instar.folder / "tmp").iterdir())


def test_crash_of_a_followup_alone_is_a_violation(instar):
    runs = script(instar, "assert spec['num_rounds'] == 1, 'second round'\nanswer(accuracy=0.9)")
    (outcome,) = check(instar, ROUNDS, runs=runs, code=1).outcomes
    assert (
        outcome["detail"].startswith("run failed at num_rounds=2: ") and "second round" in outcome["detail"]
    )


def test_bare_nan_is_a_metric_that_fails(instar):
    runs = script(instar, "answer(accuracy=float('nan'), note='NaN \\\\\" Infinity', loss=-float('inf'))")
    assert "not a finite number" in check(instar, ROUNDS, runs=runs, code=1).outcomes[0]["detail"]
    final = instar.config("run", {**SMALL, "runs": runs}).report["runs"][0]["final"]
    assert final == {"accuracy": None, "note": 'NaN \\" Infinity', "loss": None}


@pytest.mark.parametrize(
    ("relation", "keys"),
    [
        ({"relation": "clients_scale", "values": [2, 4]}, {}),
        ({"relation": "rounds_monotonic", "values": [1, 2]}, {}),
        (
            {"relation": "attack_strength", "parameter": "attack.x", "values": [-1, -3]},
            {"attacks": [plugin("mine")]},
        ),
        (
            {"relation": "dp_noise", "parameter": "defense.x", "values": [-1, -3]},
            {"defenses": [plugin("mine")]},
        ),
        ({"relation": "secagg_lossless", "values": [1, 2]}, {"defenses": [plugin("mine")]}),
    ],
    ids=lambda value: value.get("relation", ""),
)
def test_sweep_catches_a_subject_that_moves_the_wrong_way(instar, relation, keys):
    body = """
swept = sum(sum(item["params"].values()) for item in spec["attacks"] + spec["defenses"])
answer([swept], accuracy=1 - 0.1 * (spec["num_clients"] + spec["num_rounds"] - swept))
"""
    assert check(instar, relation, runs=script(instar, body), code=1, **keys).statuses == ["FAIL"]


def test_flat_metric_passes_only_when_the_weights_show_a_change(instar):
    flat = check(instar, ROUNDS, runs=script(instar, "answer(accuracy=0.9, seconds=time.time())"), code=3)
    assert codes(flat.outcomes[0]) == ["no_effect"]
    check(
        instar, ROUNDS, runs=script(instar, f"answer([spec['num_rounds'], {LEARNED}], accuracy=0.9)"), code=0
    )


def test_untrained_model_and_ignored_masks_are_pointed_out(instar):
    relations = [{"relation": "secagg_matches_plain", "with": {"defenses": [plugin("mpc_aggregation")]}}]
    (untrained,) = check(instar, *relations, runs=script(instar, "answer([0, 0])"), code=3).outcomes
    (unmasked,) = check(
        instar, *relations, runs=script(instar, f"answer([0, {LEARNED}], accuracy=0.9)"), code=0
    ).outcomes
    assert (codes(untrained), codes(unmasked)) == (["no_effect"], ["idle_plugin"])


def test_relation_on_the_model_needs_weights(instar):
    (outcome,) = check(
        instar, {"relation": "repeatable"}, runs=script(instar, "answer(accuracy=1)"), code=3
    ).outcomes
    assert outcome["status"] == "ERROR" and '"weights"' in outcome["detail"]


def test_models_of_different_sizes_differ(instar):
    runs = script(instar, "answer([0] * len(spec['clients']))")
    assert "1 weights and the other 4" in check(instar, {"relation": "client_split"}, runs=runs, code=1).out


def test_ignored_outlier_and_chance_differences_show_nothing(instar):
    outlier = {"relation": "outlier_bound", "with": {"defenses": [plugin("median")]}}
    ignored = check(instar, outlier, runs=script(instar, "answer([1.0])"), code=3)
    knob = {"relation": "knob_matters", "parameter": "params.mu", "values": [0, 1]}
    unseeded = script(instar, "import random\nanswer([random.random() for _ in range(100)])")
    assert ignored.statuses == check(instar, knob, runs=unseeded, code=3).statuses == ["INCONCLUSIVE"]


@pytest.mark.parametrize("build", ["instar", "instar_tsan"])
def test_runs_that_save_under_one_name_are_kept_apart(request, build):
    instar = request.getfixturevalue(build)
    runs = script(instar, "answer([spec['clients'][0]['id']], path='w.npy')\ntime.sleep(0.2)")
    result = check(instar, {"relation": "client_order"}, runs=runs, arguments=["-j", 2], code=1)
    assert result.outcomes[0]["evidence"]["max_difference"] == 3


def diff(instar, runs, code, **differential):
    config = {**SMALL, "runs": runs, "testing": {"differential": differential}}
    return instar.config("diff", config, code=code)


def test_diff_compares_frameworks_on_the_same_task(instar, monkeypatch):
    monkeypatch.setitem(SMALL, "dataset_partitions", 100)
    monkeypatch.setitem(SMALL, "max_test_data_size", 20)
    (reference,) = instar.config("run", SMALL).report["runs"]
    runs = [
        {},
        *script(instar, f"answer(accuracy={reference['final']['accuracy'] + 0.03})"),
        {"num_clients": 3},
    ]
    result = diff(instar, runs, 0)
    assert result.statuses == ["PASS", "SKIP"] and result.report["mode"] == "cross_framework"
    assert result.outcomes[0]["name"] == "digits/iid MLP c4 r2 :: ['reference', 'command']"
    assert result.outcomes[0]["detail"] == "max|Δ|=0.0300 (tol=0.05)"
    assert diff(instar, runs, 1, tolerance=0.01).statuses[0] == "FAIL"
    assert diff(instar, [{}], 3).statuses == ["SKIP"]
    assert diff(instar, [{}, *script(instar, "answer(loss=1)")], 3).statuses == ["ERROR"]
    assert "not enabled" in diff(instar, runs, 2, enabled=False).err


def test_determinism_is_exact_by_default(instar):
    runs = [{}, *script(instar, "answer(list(os.urandom(8)), accuracy=0.5)")]
    assert diff(instar, runs, 1, mode="determinism").statuses == ["PASS", "FAIL"]
    assert diff(instar, runs, 0, mode="determinism", tolerance=0.05).statuses == ["PASS", "PASS"]


def test_mutants_of_a_federated_command_are_scored(instar):
    (instar.folder / "mean.py").write_text(
        "def mean(values, sizes):\n    return sum(v * n for v, n in zip(values, sizes)) / sum(sizes)\n"
    )
    body = """
from mean import mean
labels = [open(client["y"], "rb").read()[128::8] for client in spec["clients"]]
answer([mean([sum(rows) / len(rows) for rows in labels], [len(rows) for rows in labels])])
"""
    config = {
        **SMALL,
        "runs": script(instar, body),
        "testing": {"metamorphic": [{"relation": "repeatable"}, {"relation": "client_split"}]},
        "mutation": {"sources": ["mean.py"], "operators": ["AOR"]},
    }
    mutants = instar.config("mutate", config, code=0).report["mutants"]
    killers = {killer for mutant in mutants for killer in mutant["killed_by"]}
    # Floor division may leave a model that the labels do not move, of which nothing can be judged.
    assert {mutant["status"] for mutant in mutants if "//" in mutant["diff"]} == {"crashed", "survived"}
    assert {mutant["status"] for mutant in mutants if "//" not in mutant["diff"]} == {
        "killed",
        "survived",
    }
    assert len(killers) == 1 and killers.pop().startswith("client_split")


def test_names_of_attacks_and_defenses_reach_it_as_written(instar):
    runs = script(
        instar, 'answer(accuracy=0, names=[each["name"] for each in spec["attacks"] + spec["defenses"]])'
    )
    keys = {"attacks": [plugin("SIGN_FLIP")], "defenses": [plugin("Krum"), plugin("Bulyan")]}
    assert finals(instar, *runs, **keys)[0]["names"] == ["SIGN_FLIP", "Krum", "Bulyan"]
