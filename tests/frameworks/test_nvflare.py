"""NVFlare starts new processes for every run, so scripts/test leaves it out. Install it to run them all."""

import importlib.util

import pytest
from support.federated import SMALL, plugin
from support.frameworks import UNEQUAL, processes_using
from support.programs import plant_other_instars


@pytest.mark.skipif(not importlib.util.find_spec("nvflare"), reason="nvflare is not installed")
def test_trains_the_simulators_model_and_leaves_nothing(instar):
    temporary = instar.folder / "with a space"
    temporary.mkdir()
    config = {
        **SMALL,
        **UNEQUAL,
        "num_clients": 2,
        "attacks": [plugin("backdoor", [0]), plugin("sign_flip", [1])],
        "runs": [{"framework": "reference"}, {"framework": "flare"}],
        "testing": {"differential": {"metric": "model"}},
    }
    python_path = plant_other_instars(instar.folder)  # The sites must import the embedded package too.
    assert instar.config("diff", config, code=0, TMPDIR=temporary, PYTHONPATH=python_path).statuses == [
        "PASS"
    ]
    assert not processes_using(temporary) and not list(temporary.iterdir())


@pytest.mark.parametrize("version", ["2.4.2", "2.7.1", "2.7.1+3.gabc"])
def test_a_version_that_would_leave_out_attacks_is_refused(instar, version):
    (instar.folder / "old").mkdir()
    (instar.folder / "old" / "nvflare.py").write_text(f"__version__ = '{version}'\n")
    done = instar.config("run", {**SMALL, "framework": "flare"}, code=3, PYTHONPATH=instar.folder / "old")
    assert f"needs NVFlare 2.7.2 or later, and this is {version}" in done.out + done.err
