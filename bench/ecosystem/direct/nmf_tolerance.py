"""A false alarm: NMF stops when its whole batch has converged, so a row alone differs a little."""

import numpy as np
from sklearn.datasets import load_wine
from sklearn.decomposition import NMF, MiniBatchNMF

X = load_wine().data[:, [0, 1, 2, 6, 9]]
for model in (NMF(2, random_state=0).fit(X), MiniBatchNMF(2, random_state=0).fit(X)):
    for tol, least, most in ((1e-4, 1e-5, 1e-2), (0, 0, 1e-9)):
        together = model.set_params(tol=tol).transform(X)[::6]
        alone = np.vstack([model.transform([row]) for row in X[::6]])
        assert least <= (abs(together - alone) / together.mean(axis=0)).max() < most
