"""skrub: ApplyToCols keeps the order of the frame's columns, but names them as in training."""

import pandas as pd
from skrub import ApplyToCols, DatetimeEncoder

X = pd.DataFrame({"age": [30, 40], "income": [1000, 2000], "day": pd.date_range("2024-01-01", periods=2)})
model = ApplyToCols(DatetimeEncoder(), cols="day").fit(X)
assert model.transform(X).age.tolist() == [30, 40]
assert model.transform(X[["income", "age", "day"]]).age.tolist() == [1000, 2000]
