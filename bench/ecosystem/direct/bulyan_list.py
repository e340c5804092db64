"""Flower: aggregate_bulyan pops from the caller's list."""

import numpy as np
from flwr.server.strategy.aggregate import aggregate_bulyan, aggregate_krum

results = [([np.array([2.0**client])], 1) for client in range(7)]
aggregate_bulyan(results, 1, aggregate_krum, to_keep=0)
assert len(results) == 2
