"""scikit-learn: temperature scaling reads y[0], which for a Series is the row with the index 0."""

import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

X, y = load_wine(as_frame=True, return_X_y=True)
CalibratedClassifierCV(GaussianNB(), method="sigmoid").fit(X[1:], y[1:])
with pytest.raises(KeyError):
    CalibratedClassifierCV(GaussianNB(), method="temperature").fit(X[1:], y[1:])
