"""CatBoost: after a second fit, a model with categories has the right trees and gives other answers."""

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier

draw = np.random.default_rng(0)
codes = draw.integers(8, size=300)
X, y = pd.DataFrame({"town": codes.astype(str)}), (codes + draw.normal(size=300) > 4).astype(int)
settings = {"iterations": 15, "cat_features": ["town"], "verbose": 0, "allow_writing_files": False}
fresh = CatBoostClassifier(**settings).fit(X, y)
again = CatBoostClassifier(**settings).fit(X, 1 - y).fit(X, y)
print(fresh.score(X, y), again.score(X, y))
assert np.array_equal(fresh.get_leaf_values(), again.get_leaf_values())
assert again.score(X, y) < fresh.score(X, y) - 0.2
