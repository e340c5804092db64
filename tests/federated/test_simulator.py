"""The reference simulator: its bits, its plugins, and FLTest's measured results."""

import json
import os
import re
from pathlib import Path

import pytest
from support.federated import SMALL, check, finals, plugin
from support.programs import ROOT, large_data, need_peer

EVERYTHING = {
    "attacks": [
        plugin("backdoor", [0]),
        plugin("model_replacement", [0], scale=1.5),
        plugin("gaussian", [1], sigma=0.001),
        plugin("little_is_enough", [2]),
        plugin("membership_inference"),
    ],
    "metrics": ["per_client"],
    "num_clients": 5,
    "max_test_data_size": 20,
    "runs": [
        {"defenses": [plugin("gradient_noise", sigma=0.001), plugin("trimmed_mean")]},
        {"defenses": [plugin("krum")], "optimizer": "Adam", "client_lr": 0.001},
        {"defenses": [plugin("secure_aggregation")], "attacks": [], "model_name": "ConvNet"},
        {"defenses": [plugin("mpc_aggregation")], "model_name": "LeNet"},
    ],
}
PINNED = "06df3f7b0265e3437b44a9af4ebde3c1985caad64480393cdca7b0e122776abe"


def cpu_has(flag):
    with open("/proc/cpuinfo") as file:
        # Under scripts/arm the file describes the machine that runs qemu.
        return flag in file.read().split() and "INSTAR_TEST_BUILD" not in os.environ


def test_bits_depend_on_neither_threads_nor_instruction_set(instar_release):
    config = {**SMALL, **EVERYTHING, "dataset_partitions": 150, "client_batch_size": 7}
    sets = ["portable"] + ["avx2"] * cpu_has("avx2") + ["avx512"] * cpu_has("avx512dq")
    reports = [
        instar_release.config("run", config, f"-j{jobs}", code=0, INSTAR_ISA=isa).report
        for jobs, isa in [(1, ""), (3, ""), *((2, isa) for isa in sets)]
    ]
    histories = [[(run["final"], run["history"]) for run in report["runs"]] for report in reports]
    assert all(history == histories[0] for history in histories)
    assert reports[0]["runs"][0]["final"]["model_sha256"] == PINNED


def test_unknown_instruction_set_is_refused(instar):
    assert "INSTAR_ISA" in instar.config("run", SMALL, code=2, INSTAR_ISA="sse9").err


@pytest.mark.parametrize("build", ["instar", "instar_tsan"])
def test_threads_share_runs_and_clients_cleanly(request, build):
    config = {**SMALL, **EVERYTHING, "dataset_partitions": 300, "model_name": "LeNet", "num_rounds": 1}
    assert len(request.getfixturevalue(build).config("run", config, "-j", 3, code=0).report["runs"]) == 4


def test_rounds_scored_beside_the_next_rounds_training_match_shorter_runs(instar_tsan):
    config = {**SMALL, "dataset": "fashion_mnist", "dataset_partitions": 3000, "max_test_data_size": 300}
    whole, short = (
        instar_tsan.config("run", {**config, "num_rounds": rounds}, "-j", 3, code=0).report["runs"][0]
        for rounds in (3, 2)
    )
    assert list(whole["history"]["2"].items()) == list(short["history"]["2"].items())
    assert whole["history"]["2"]["loss"] == short["final"]["loss"] != whole["history"]["1"]["loss"]


def test_more_clients_than_one_window_holds_give_the_same_bits(instar_release):
    config = {**SMALL, "dataset_partitions": 100, "num_clients": 70, "num_rounds": 1}
    one, two = (
        instar_release.config("run", config, "-j", jobs, code=0).report["runs"][0]["final"] for jobs in (1, 2)
    )
    assert one["model_sha256"] and one == two


def test_shorter_run_is_read_off_a_longer_one(instar):
    sweep = {"relation": "rounds_monotonic", "values": [3, 1, 2]}
    same = {"relation": "clients_scale", "values": [4, 5]}
    plan = check(instar, sweep, same, {"relation": "repeatable"}, arguments=["--dry-run"], code=0).out
    assert "7 trainings, done as 3 runs" in plan and re.search(r" 1,2,3 +5$", plan, re.MULTILINE)
    assert not (instar.folder / "reports").exists()
    shared = check(instar, sweep, code=0).outcomes[0]["evidence"]["model_sha256"]
    assert shared == [final["model_sha256"] for final in finals(instar, num_rounds=[3, 1, 2])]


def test_grid_is_expanded_in_fltests_order_and_reported_in_its_fields(instar):
    runs = [{"name": "plain"}, {"name": "robust", "defenses": [{"name": "median"}], "client_lr": 0.1}]
    result = instar.config(
        "run", {**SMALL, "name": "g", "num_rounds": [1, 2], "seed": [5, 6], "runs": runs}, code=0
    )
    seen = [
        (run["params"]["num_rounds"], run["params"]["seed"], run["run_name"]) for run in result.report["runs"]
    ]
    assert seen == [
        (rounds, seed, name) for rounds in (1, 2) for seed in (5, 6) for name in ("plain", "robust")
    ]
    last = result.report["runs"][-1]
    assert (last["status"], last["error"], last["params"]["aggregation"]) == ("success", None, "median")
    assert list(last["history"]) == ["1", "2"] and last["history"]["2"]["loss"] == last["final"]["loss"]
    assert len({run["run_id"] for run in result.report["runs"]}) == 8
    assert "RUN MATRIX: g" in result.out and "Report: reports/g_run.json" in result.out


def test_failed_run_gives_its_cause_and_keeps_the_others(instar):
    runs = [{}, {"defenses": [plugin("mpc_aggregation", quant_bits=62)]}]
    result = instar.config("run", {**SMALL, "runs": runs}, code=3)
    assert [run["status"] for run in result.report["runs"]] == ["success", "failed"]
    assert "Run 2 failed: mpc_aggregation cannot encode round 1" in result.out


def test_seed_flag_replaces_the_configs(instar):
    flagged = instar.config("run", {**SMALL, "runs": [{"seed": 1}]}, "--seed", 9).report["runs"][0]["final"]
    assert [flagged == final for final in finals(instar, seed=[9, 1])] == [True, False]


def hashes(instar, *runs, **keys):
    return [final["model_sha256"] for final in finals(instar, *runs, **keys)]


def test_plugins_agree_where_their_definitions_meet(instar):
    shifted = {str(label): (label + 3) % 10 for label in range(10)}
    pairs = [
        ({"attacks": [plugin("label_flip", shift=-7)]}, {"attacks": [plugin("label_flip", mapping=shifted)]}),
        ({"attacks": [plugin("sign_flip", [1], scale=-4)]}, {"attacks": [plugin("model_replacement", [1])]}),
        ({"defenses": [plugin("median")]}, {"defenses": [plugin("trimmed_mean", trim=9)]}),
        (
            {"defenses": [plugin("norm_clip", clip_norm=0.1)]},
            {"defenses": [plugin("gradient_noise", clip_norm=0.1, sigma=0)]},
        ),
    ]
    seen = hashes(instar, {}, *(run for pair in pairs for run in pair))
    assert seen[1::2] == seen[2::2] and len(set(seen)) == len(pairs) + 1


def test_clipping_bounds_the_update(instar):
    one_step = {
        "relation": "custom",
        "parameter": "defense.clip_norm",
        "values": [0, 0.001],
        "metric": "model",
    }
    seen = check(
        instar, {**one_step, "expect": "differs", "rounds": 1}, defenses=[plugin("norm_clip")], code=0
    )
    assert 0.001 / 132490**0.5 < seen.outcomes[0]["evidence"]["max_difference"] < 0.001


def test_little_is_enough_moves_the_mean_by_its_share(instar):
    (final,) = finals(instar, num_clients=10, num_rounds=1, attacks=[plugin("little_is_enough", [0, 1, 2])])
    assert final["little_is_enough_z"] == pytest.approx(0.180012369792705)  # The normal quantile of 4/7.
    assert final["little_is_enough_absorption"] == pytest.approx(0.3, abs=0.01)


def test_membership_inference_finds_an_overfitted_client(instar_release):
    attacks = [plugin("membership_inference")]
    honest, overfitted = finals(
        instar_release,
        {"attacks": attacks, "client_lr": 0},
        {"attacks": attacks, "num_clients": 1, "client_epochs": 100, "dataset_partitions": 100},
    )
    assert honest["membership_inference_auc"] == pytest.approx(0.5, abs=0.1)
    assert overfitted["membership_inference_auc"] > 0.85 and overfitted["membership_loss_gap"] > 0.5


def test_masks_hide_each_upload_and_leave_nothing(instar):
    masked, missing = finals(
        instar,
        {"defenses": [plugin("secure_aggregation", mask_scale=5000)]},
        {"defenses": [plugin("secure_aggregation", mask_scale=5000, num_participants=5)]},
    )
    # Three masks of deviation 5000, over 75 rows, against weights of about 0.018.
    assert masked["secagg_mask_to_update_ratio"] == pytest.approx(3**0.5 * 5000 / 75 / 0.0185, rel=0.1)
    assert masked["secagg_mask_residual"] == masked["secagg_participant_mismatch"] == 0
    assert missing["secagg_mask_residual"] > 10 and missing["secagg_participant_mismatch"] == 1


def test_ring_sum_is_the_mean_within_its_quantization(instar):
    fine, odd, coarse = finals(
        instar,
        *(
            {"defenses": [plugin("mpc_aggregation", **keys)]}
            for keys in ({}, {"modulus": 2**61 - 1}, {"quant_bits": 2})
        ),
    )
    assert fine["model_sha256"] == odd["model_sha256"] and fine["mpc_overflow_rate"] == 0
    assert 0 < fine["mpc_agg_max_abs_error"] <= 2**-17 / 75 < coarse["mpc_agg_max_abs_error"] <= 2**-3 / 75


def data_folder(dataset):
    if dataset == "mnist":
        return large_data("mnist").parent
    need_peer(Path("/usr/share/datasets/fashion-mnist").is_dir(), "Fashion-MNIST")
    return ""


@pytest.mark.parametrize("dataset", ["mnist", "fashion_mnist"])
def test_worked_example_lands_near_fltests_results(instar_release, dataset):
    example = json.loads((ROOT / "tests/federated/fltest_results.json").read_text())
    runs = [{"name": name, **scenario} for name, scenario in example["scenarios"].items()]
    config = {**example["config"], "dataset": dataset, "runs": runs}
    report = instar_release.config("run", config, code=0, INSTAR_DATA_DIR=data_folder(dataset)).report
    assert len(report["runs"]) == 9
    for run in report["runs"]:
        for metric, (low, high) in example["ranges"][dataset][run["run_name"]].items():
            margin = (
                0.15 if metric == "attack_success_rate" else 0.1 if run["run_name"] == "gaussian" else 0.04
            )
            assert low - margin <= run["final"][metric] <= high + margin, (run["run_name"], metric)


@pytest.mark.parametrize("name", ["clients_and_rounds", "secagg_lossless", "attack_strength", "dp_noise"])
def test_fltests_example_passes(instar_release, name):
    result = instar_release(
        "metamorphic", ROOT / f"examples/federated/{name}.yaml", code=0, INSTAR_DATA_DIR=data_folder("mnist")
    )
    assert set(result.statuses) == {"PASS"}


@pytest.mark.parametrize("name", ["digits", "whole_model"])
def test_example_without_download_passes_strictly(instar_release, name):
    result = instar_release("metamorphic", ROOT / f"examples/federated/{name}.yaml", "--strict", code=0)
    assert set(result.statuses) == {"PASS"}
