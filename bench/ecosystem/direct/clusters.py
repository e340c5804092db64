"""A false alarm: clusterers ignore the labels, so they cannot be asked to learn them."""

from sklearn.base import is_classifier
from sklearn.cluster import Birch, KMeans
from sklearn.datasets import load_iris
from sklearn.mixture import GaussianMixture

X, y = load_iris(return_X_y=True)
for model in (KMeans(3, random_state=0), Birch(), GaussianMixture(2, random_state=0)):
    assert not is_classifier(model)
    assert (model.fit(X, y).predict(X) == model.fit(X, y[::-1]).predict(X)).all()
