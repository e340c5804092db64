"""No verdict: on so few rows DropHighPSIFeatures drops every column, which leaves nothing to compare."""

from feature_engine.selection import DropHighPSIFeatures
from sklearn.datasets import load_breast_cancer

X = load_breast_cancer(as_frame=True).data.iloc[::2, [0, 1, 4, 5, 8]].sample(214, random_state=0)
assert DropHighPSIFeatures().fit_transform(X).shape == (214, 0)
