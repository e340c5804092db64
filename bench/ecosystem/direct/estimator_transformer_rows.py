"""scikit-lego: EstimatorTransformer stacks the columns of predict_proba into one."""

from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB
from sklego.meta import EstimatorTransformer

X, y = load_iris(return_X_y=True)
assert len(X) == 150
assert EstimatorTransformer(GaussianNB(), "predict_proba").fit(X, y).transform(X).shape == (450, 1)
