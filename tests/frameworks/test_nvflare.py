"""NVFlare starts new processes for every run, so scripts/test leaves it out. Install it to run these."""

import importlib.util

import pytest
from support.federated import SMALL, plugin
from support.frameworks import UNEQUAL, processes_using
from support.programs import plant_other_instars

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("nvflare"), reason="nvflare is not installed")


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
