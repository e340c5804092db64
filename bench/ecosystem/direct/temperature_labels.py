"""scikit-learn: temperature scaling takes labels that are numbers for the positions of their classes."""

from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

X, y = load_wine(return_X_y=True)
model = CalibratedClassifierCV(GaussianNB(), method="temperature")
from_zero, from_one = (model.fit(X, labels).predict_proba(X).max(axis=1).mean() for labels in (y, y + 1))
print(from_zero, from_one)
assert abs(from_zero - from_one) > 0.01
