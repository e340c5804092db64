"""byzfl: SMEA never chooses a subset whose updates are equal."""

import byzfl
import numpy as np
import pytest

rule = byzfl.SMEA(f=1)
assert rule(np.array([[1.0], [1], [1], [1], [1e6]]))[0] == 250000.75
with pytest.raises(IndexError):
    rule(np.ones((5, 1)))
