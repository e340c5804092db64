import shutil
from pathlib import Path

import pytest


@pytest.fixture
def check(instar):
    """Checks a function of rules.py, and takes config keys."""
    shutil.copy(Path(__file__).with_name("rules.py"), instar.folder)

    def run(name, *flags, code, **keys):
        config = {"aggregator": f"rules.py:{name}", **keys}
        return instar.config("metamorphic", config, *flags, code=code, OPENBLAS_NUM_THREADS=1)

    return run
