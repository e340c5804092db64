"""Seeds the global generators, for users' code that takes no seed, as a Flower app does not."""

from __future__ import annotations

import random
import sys

import numpy as np


def seed_generators(*names: object) -> None:
    random.seed(repr(names))
    number = random.getrandbits(31)
    np.random.seed(number)
    # This is where default_rng() without a seed gets one.
    np.random.bit_generator.randbits = random.Random(number).getrandbits
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(number)
    if "tensorflow" in sys.modules:
        sys.modules["tensorflow"].random.set_seed(number)
    if "keras" in sys.modules:
        sys.modules["keras"].utils.set_random_seed(number)
