import sys

import pytest
from support.federated import SMALL, plugin
from support.frameworks import IN_PYTHON, ONE_JOB, POISON, UNEQUAL, assert_keeps_the_relations, need

SETTINGS = [
    {"model_name": "LeNet"},
    {"model_name": "ConvNet", "client_epochs": 2},
    {"optimizer": "Adam", "client_lr": 1e-6},
    {"attacks": POISON, "defenses": [plugin("gradient_noise")]},
    {"attacks": [plugin("little_is_enough", [1])]},
    {"defenses": [plugin("krum")]},
    {"attacks": [plugin("little_is_enough_cropped_backdoor", [1], z=1)]},
    IN_PYTHON,
    {"defenses": [plugin("secure_aggregation", mask_scale=1)]},
]


def test_trains_the_simulators_model(instar):
    need("torch")
    runs = [{**each, "framework": name} for each in SETTINGS for name in ("reference", "pytorch")]
    config = {**SMALL, **UNEQUAL, "runs": runs, "testing": {"differential": {"metric": "model"}}}
    assert instar.config("diff", config, *ONE_JOB, code=0).statuses == ["PASS"] * len(SETTINGS)


def test_keeps_the_relations(instar):
    need("torch")
    assert_keeps_the_relations(instar, "pytorch")


def test_a_device_that_does_not_exist_is_a_mistake_in_the_config(instar):
    need("torch")
    done = instar.config("run", "dataset: digits\nframework: pytorch\ndevice: abacus\n", code=2)
    assert "config.yaml:3:9: device 'abacus' cannot be used" in done.err


@pytest.mark.parametrize("framework", ["pytorch", "flower", "flare"])
def test_a_missing_package_gets_the_command_that_installs_it(instar, framework):
    bare = instar.folder / "bare"
    bare.write_text(f'#!/bin/sh\nexec {sys.executable} -S "$@"\n')
    bare.chmod(0o755)
    done = instar.config("run", {**SMALL, "framework": framework}, INSTAR_PYTHON=bare)
    package = {"pytorch": "torch", "flower": "'flwr[simulation]'", "flare": "nvflare"}[framework]
    assert done.code != 0 and f"-m pip install {package}" in done.out + done.err


def test_a_run_that_takes_too_long_is_ended(instar):
    done = instar.config("run", {**SMALL, "framework": "pytorch", "timeout": 0.01})
    assert done.code != 0 and "'pytorch' timed out in round 1" in done.out + done.err
