"""scikit-lego: HierarchicalPredictor does so too, in code of its own. The classifier then raises."""

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklego.meta import HierarchicalClassifier, HierarchicalRegressor

X, y = pd.DataFrame({"group": list("aaaabbbb"), "x": range(8)}), [0, 0, 1, 1] * 2
assert HierarchicalRegressor(Ridge(), "group").fit(X, y).predict(X[:1]).shape == ()
model = HierarchicalClassifier(LogisticRegression(), "group").fit(X, y)
assert model.predict(X[:2]).shape == (2,)
with pytest.raises(ValueError, match="axis 1 is out of bounds"):
    model.predict(X[:1])
