"""PyOD: ECOD and COPOD rank a row among the training rows and its own batch."""

import numpy as np
from pyod.models.copod import COPOD
from pyod.models.ecod import ECOD

X = np.random.default_rng(0).normal(size=(100, 2))
for model in (ECOD().fit(X), COPOD().fit(X)):
    assert model.predict([[9, 9]])[0] == 1 and model.predict([[9, 9]] * 100)[0] == 0
