"""Two false alarms: boosted trees refuse objects, and their splits on sets follow the order of the labels."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from xgboost import XGBClassifier

rng = np.random.default_rng(0)
X = pd.DataFrame({"kind": pd.Categorical(rng.choice(list("abcdefgh"), 200)), "x": rng.normal(size=200)})
y = rng.integers(0, 2, 200)
for model in (LGBMClassifier(verbose=-1), XGBClassifier(enable_categorical=True)):
    model.fit(X.assign(copy=X.kind), y)
    with pytest.raises(ValueError, match="dtypes"):
        model.fit(X.assign(copy=X.kind.astype(object)), y)
for model in (
    XGBClassifier(n_estimators=5, enable_categorical=True),
    HistGradientBoostingClassifier(max_iter=5),
):
    for rows, is_symmetric in ((X, False), (pd.get_dummies(X), True)):
        usual = model.fit(rows[:150], y[:150]).predict_proba(rows)[:, 1]
        exchanged = model.fit(rows[:150], 1 - y[:150]).predict_proba(rows)[:, 0]
        assert np.allclose(usual, exchanged, atol=1e-4) == is_symmetric
