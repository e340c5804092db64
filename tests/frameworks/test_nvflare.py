"""NVFlare starts new processes for every run, so one short run has to show everything."""

import os

import pytest
from support.federated import SMALL, plugin
from support.frameworks import ONE_JOB, UNEQUAL, assert_same_model, copy_networks, need, processes_using
from support.programs import plant_other_instars


@pytest.mark.skipif(os.environ.get("INSTAR_SKIP_NVFLARE") == "1", reason="INSTAR_SKIP_NVFLARE is 1")
def test_trains_the_model_that_pytorch_does_and_leaves_nothing(instar):
    need("torch", "nvflare")
    copy_networks(instar.folder)
    temporary = instar.folder / "with a space"
    temporary.mkdir()
    config = {
        **SMALL,
        **UNEQUAL,
        "model_name": "networks.py:with_dropout",
        "num_clients": 2,
        "attacks": [plugin("backdoor", [0]), plugin("sign_flip", [1], scale=0.5)],
        "runs": [{"framework": "pytorch"}, {"framework": "flare"}],
    }
    python_path = plant_other_instars(instar.folder)  # The sites must import the embedded package too.
    done = instar.config("run", config, *ONE_JOB, code=0, TMPDIR=temporary, PYTHONPATH=python_path)
    plain, flare = (run["final"] for run in done.report["runs"])
    assert_same_model(plain, flare)
    assert flare["attack_success_rate"] == plain["attack_success_rate"]
    assert not processes_using(temporary) and not list(temporary.iterdir())


@pytest.mark.parametrize("version", ["2.4.2", "2.7.1", "2.7.1+3.gabc"])
def test_a_version_that_would_leave_out_attacks_is_refused(instar, version):
    (instar.folder / "old").mkdir()
    (instar.folder / "old" / "nvflare.py").write_text(f"__version__ = '{version}'\n")
    done = instar.config("run", {**SMALL, "framework": "flare"}, code=3, PYTHONPATH=instar.folder / "old")
    assert f"needs NVFlare 2.7.2 or later, and this is {version}" in done.out + done.err
