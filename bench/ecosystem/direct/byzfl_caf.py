"""byzfl: CAF divides by a variance of zero."""

import byzfl
import numpy as np

rule = byzfl.CAF(f=1)
assert rule(np.ones((5, 1))) is None
assert rule(np.array([[1.0], [1], [1], [1], [1e6]]))[0] > 1e5
