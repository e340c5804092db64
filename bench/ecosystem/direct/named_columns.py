"""A false alarm: these encoders keep the order of the columns that they get, each under its own name."""

import category_encoders
import pandas as pd

X = pd.DataFrame({"kind": list("abca"), "size": [1.0, 2, 3, 4], "age": [5, 6, 7, 8]})
names = [name for name in category_encoders.__all__ if name.endswith("Encoder") and name != "GLMMEncoder"]
for name in names:
    model = getattr(category_encoders, name)()
    if hasattr(model, "max_process"):
        model.set_params(max_process=1)
    usual = model.fit(X, pd.Series([0, 1, 1, 0])).transform(X)
    assert model.transform(X.iloc[:, ::-1])[usual.columns].equals(usual), model
