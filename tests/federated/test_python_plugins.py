"""Attacks and defenses that the user writes in Python."""

import json
import signal
import subprocess

import numpy as np
import pytest
from support.federated import SMALL, check, codes, in_python, plugin, recorded_rounds
from support.long_runs import wait_until
from support.programs import ROOT

LINEAR = {"model_name": "Linear", "max_test_data_size": 50}
UNEQUAL = {**LINEAR, "data_distribution": "dirichlet", "dataset_partitions": 10, "num_clients": 5}


def run(instar, *runs, code=0, flags=("-j1",), **keys):
    config = {**SMALL, **LINEAR, **keys, "runs": list(runs) or [{}]}
    return instar.config("run", config, *flags, code=code, OPENBLAS_NUM_THREADS=1)


def test_numpy_twins_train_the_models_of_the_built_in_ones(instar):
    clip, little = plugin("norm_clip", clip_norm=0.05), plugin("little_is_enough", [1], z=1.5)
    pairs = [
        ({}, {"defenses": [in_python("unchanged")]}),
        ({"defenses": [clip]}, {"defenses": [in_python("clip", limit=0.05)]}),
        ({"attacks": [little]}, {"attacks": [in_python("below_mean", [1], z=1.5)]}),
        # An attack comes before the clients' own defenses, and a defense after the attacks on the server.
        (
            {"attacks": [plugin("sign_flip", [2], scale=3)], "defenses": [clip]},
            {"attacks": [in_python("flip", [2], scale=3)], "defenses": [clip]},
        ),
        (
            {"attacks": [little], "defenses": [plugin("median")]},
            {"attacks": [little], "defenses": [in_python("median")]},
        ),
    ]
    runs = [
        {**side, "defenses": [*side.get("defenses", []), in_python("record", file=f"{index}{letter}")]}
        for index, pair in enumerate(pairs)
        for letter, side in zip("ab", pair)
    ]
    report = run(instar, *runs, {}, **UNEQUAL).report
    models = [[recorded_rounds(instar, f"{index}{side}")[1][0] for side in "ab"] for index in range(5)]
    assert all(np.abs(ours - theirs).max() < 1e-7 for ours, theirs in models)
    assert all(np.abs(models[0][0] - ours).max() > 1e-4 for ours, _ in models[1:])
    assert report["runs"][1]["final"] == report["runs"][-1]["final"]
    assert report["runs"][7]["params"]["attacks"] == [in_python("flip", [2], scale=3)]


def test_arguments_are_passed_by_name(instar):
    run(instar, {"client_lr": 0.01}, {}, defenses=[in_python("tells")], num_clients=3)
    layers = "{'fc.weight': slice(0, 10240, None), 'fc.bias': slice(10240, 10250, None)}"
    assert (instar.folder / "told.txt").read_text() == f"[75, 75, 75] [0, 1, 2] {layers} [1, 2]\n"


def test_chance_follows_the_seed_round_and_client_alone(instar):
    attacks = [in_python("noise"), in_python("careless_noise", [0])]
    runs = [{"seed": seed, "defenses": [in_python("record", file=seed)]} for seed in (1, 2)]
    one, two = (
        [
            each["final"]
            for each in run(instar, *order, attacks=attacks, client_lr=0, flags=[jobs]).report["runs"]
        ]
        for order, jobs in ((runs, "-j1"), (runs[::-1], "-j2"))
    )
    assert one == two[::-1]
    draws = np.concatenate([updates for seed in "12" for _, updates in recorded_rounds(instar, seed)])
    assert draws.std(axis=1) == pytest.approx([0.01] * 16, rel=0.05)
    assert np.abs(np.corrcoef(draws) - np.eye(16)).max() < 0.06


def test_params_are_swept_even_if_the_config_leaves_them_out(instar):
    sweep = {"relation": "attack_strength", "parameter": "attack.flip.scale", "values": [-1, 3], "repeats": 1}
    relations = [sweep, {**sweep, "expect": "non_decreasing"}, {"relation": "client_order"}]
    keys = {**LINEAR, "attacks": [in_python("noise", sigma=1e-4), in_python("flip", [0, 1])]}
    result = check(instar, *relations, arguments=["-j1"], **keys)
    assert result.statuses == ["PASS", "FAIL", "PASS"]
    assert result.report["setup"]["subject"].endswith("plugins.py:flip")


def test_relations_catch_a_faulty_defense_and_the_case_replays(instar):
    relations = [
        {"relation": name, "with": {"defenses": [in_python(function)]}}
        for name, faulty in (("client_order", "sizes_by_place"), ("outlier_bound", "trims_one_end"))
        for function in ("median", faulty)
    ]
    result = check(instar, *relations, arguments=["-j1"], **UNEQUAL)
    assert result.statuses == ["PASS", "FAIL", "PASS", "FAIL"]
    instar("replay", next(instar.folder.glob("reports/*_counterexamples/*client_order*")), "-j1", code=1)


def test_the_simulator_is_not_trusted_with_a_function_in_it(instar):
    """Neither a model that ignores the rows nor chance may give a PASS, nor one crash a FAIL."""
    idle = {"relation": "knob_matters", "parameter": "attack.unused", "values": [0, 1]}
    rounds = {"relation": "rounds_monotonic", "values": [1, 2], "tolerance": 1}
    relations = [
        {"relation": "client_order", "with": {"defenses": [in_python("constant")]}},
        idle,
        {**rounds, "with": {"defenses": [in_python("dies_once")]}},
    ]
    result = check(instar, *relations, arguments=["-j1"], attacks=[in_python("unseeded")], **LINEAR)
    assert result.statuses == ["INCONCLUSIVE", "INCONCLUSIVE", "PASS"]
    assert "no_effect" in codes(result.outcomes[0]) and (instar.folder / "died").exists()


OWN_CHECKS = [
    "defense_stays_finite",
    "plugin_without_effect",
    "defense_follows_order",
    "defense_ignores_updates",
    "defense_enlarges_updates",
]


@pytest.mark.parametrize(
    ("function", "statuses"),
    [
        ("median", "PASS PASS PASS PASS PASS"),
        ("standardizes", "FAIL PASS SKIP SKIP SKIP"),
        ("unchanged", "PASS WARN PASS PASS PASS"),
        ("sizes_by_place", "PASS WARN WARN PASS PASS"),  # On equal clients it is the mean.
        ("constant", "PASS PASS PASS WARN PASS"),
        ("total", "PASS PASS PASS PASS WARN"),
        ("needs_seven", "SKIP SKIP SKIP SKIP SKIP"),
    ],
)
def test_the_default_suite_tries_each(instar_release, function, statuses):
    config = {**SMALL, **LINEAR, "num_clients": 7, "defenses": [in_python(function)]}
    only = [] if function == "median" else [word for name in OWN_CHECKS for word in ("--only", name)]
    result = instar_release.config("metamorphic", config, "-j1", *only, OPENBLAS_NUM_THREADS=1)
    found = {outcome["relation"]: outcome["status"] for outcome in result.outcomes}
    assert [found[name] for name in OWN_CHECKS] == statuses.split()
    assert function != "median" or result.code == 0


def test_a_function_that_misbehaves_fails_its_run_alone(instar):
    causes = {
        "raises": "raised ValueError: no good",
        "none": "returned None",
        "short": "shape (3, 10250), not (10250,) or (4, 10250)",
        "ragged": "returned a list",
        "complex": "not real numbers",
        "exits": "7",
    }
    runs = [{"defenses": [in_python("misbehaves", how=how)]} for how in causes]
    *failed, last = run(instar, *runs, {"defenses": [in_python("median")]}, code=3).report["runs"]
    for each, cause in zip(failed, causes.values()):
        assert cause in each["error"] and "plugins.py:misbehaves, in round 1" in each["error"]
    assert last["status"] == "success"
    hangs = run(instar, defenses=[in_python("misbehaves", how="hangs")], timeout=0.5, code=3)
    assert "timed out" in hangs.out


@pytest.mark.parametrize(
    ("item", "advice"),
    [
        ({"python": "absent.py:rule"}, "no Python file 'absent.py'"),
        (in_python("medain"), "did you mean 'median'?"),
        (in_python("clip", limt=1), "did you mean 'limit'?"),
        (in_python("below_mean", z=1), "needs 'honest' under `params`; Instar passes only client, rng"),
        (in_python("noise", rng=1), "Instar passes 'rng' itself"),
        (in_python("Rule"), "must be a function"),
    ],
)
def test_a_mistake_is_named_at_its_line(instar, item, advice):
    message = run(instar, defenses=[item], code=2).err
    assert advice in message and "config.yaml:" in message


def test_ctrl_c_ends_a_call_and_resume_notices_a_changed_function(instar):
    source = instar.folder / "mine.py"
    source.write_text("import time\ndef rule(updates):\n    open('called', 'w')\n    time.sleep(60)\n")
    config = {**SMALL, **LINEAR, "runs": [{"num_rounds": 3}, {"defenses": [{"python": "mine.py:rule"}]}]}
    (instar.folder / "config.yaml").write_text(json.dumps(config))
    command = [instar.path, "run", "config.yaml", "-j1"]
    with subprocess.Popen(command, cwd=instar.folder, env=instar.environment()) as process:
        wait_until((instar.folder / "called").exists, process)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
    source.write_text("def rule(updates):\n    return updates\n")
    assert "mine.py" in instar("run", "config.yaml", "--resume", code=2).err


def test_one_that_only_a_later_run_lists_is_reported_untested(instar):
    runs = [{}, {"defenses": [in_python("median")]}]
    (outcome,) = check(instar, {"relation": "client_order"}, runs=runs, **LINEAR).outcomes
    assert "untested_subject" in codes(outcome)


def test_the_manual_shows_the_example():
    page = (ROOT / "docs/attacks-and-defenses.md").read_text()
    assert (ROOT / "examples/python_plugins/mine.py").read_text().split("\n\n\n", 1)[1] in page


def test_fltests_hooks_get_a_pointer(instar):
    out = instar.config("run", {**SMALL, **LINEAR}, code=0, FLTEST_HOOKS="my_hooks").out
    assert "FLTEST_HOOKS" in out and "{python: mine.py:attack}" in out
    assert "FLTEST_HOOKS" not in instar.config("run", {**SMALL, **LINEAR}, code=0, FLTEST_HOOKS="").out
