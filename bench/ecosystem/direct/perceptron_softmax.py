"""mlxtend: MultiLayerPerceptron.predict_proba takes the softmax of a softmax."""

import numpy as np
from mlxtend.classifier import MultiLayerPerceptron

X, y = np.array([[-3.0], [3.0]] * 20), np.array([0, 1] * 20)
model = MultiLayerPerceptron(epochs=200, hidden_layers=[5], random_seed=0).fit(X, y)
print(model.predict_proba(X).max())
assert abs(model.predict_proba(X).max() - np.e / (np.e + 1)) < 1e-3
