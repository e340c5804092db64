"""skorch: a pickled net cannot be loaded with this PyTorch."""

import pickle

import numpy as np
import pytest
from skorch import NeuralNetClassifier
from skorch.toy import make_classifier

net = NeuralNetClassifier(make_classifier(input_units=2), max_epochs=1, train_split=None, verbose=0)
saved = pickle.dumps(net.fit(np.eye(2, dtype=np.float32), np.array([0, 1])))
with pytest.raises(pickle.UnpicklingError, match="weights_only"):
    pickle.loads(saved)
