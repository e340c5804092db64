"""scikit-lego: GroupedPredictor squeezes the answer for one row into a scalar."""

import pandas as pd
from sklearn.naive_bayes import GaussianNB
from sklego.meta import GroupedClassifier

X, y = pd.DataFrame({"group": list("aaaabbbb"), "x": range(8)}), [0, 0, 1, 1] * 2
model = GroupedClassifier(GaussianNB(), "group").fit(X, y)
assert model.predict(X[:2]).shape == (2,) and model.predict(X[:1]).shape == ()
