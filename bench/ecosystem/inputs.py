"""The survey's tables, as X and y: three real ones, a seeded one with categories, and variants of them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

ROWS = 240


def cancer() -> tuple[Any, Any]:
    X, y = datasets.load_breast_cancer(as_frame=True, return_X_y=True)
    return X.iloc[::2, [0, 1, 4, 5, 8]].reset_index(drop=True), y[::2].reset_index(drop=True)


def wine() -> tuple[Any, Any]:
    X, y = datasets.load_wine(as_frame=True, return_X_y=True)
    return X[["alcohol", "malic_acid", "ash", "flavanoids", "color_intensity"]], y


def diabetes() -> tuple[Any, Any]:
    X, y = datasets.load_diabetes(as_frame=True, return_X_y=True, scaled=False)
    return X.loc[::2, ["age", "bmi", "bp", "s3", "s5"]].reset_index(drop=True), y[::2].reset_index(drop=True)


def wine_array() -> tuple[Any, Any]:
    X, y = wine()
    return X.to_numpy(), y.to_numpy()


def wine_from_one() -> tuple[Any, Any]:
    """With the classes 1, 2 and 3, as in the original file."""
    X, y = wine_array()
    return X, y + 1


def wine_float32() -> tuple[Any, Any]:
    X, y = wine_array()
    return X.astype(np.float32), y


def diabetes_array() -> tuple[Any, Any]:
    X, y = diabetes()
    return X.to_numpy(), y.to_numpy()


def with_gaps(X: Any) -> Any:
    return X.mask(np.random.default_rng(1).random(X.shape) < 0.08)


def cancer_gaps() -> tuple[Any, Any]:
    X, y = cancer()
    return with_gaps(X), y


def mixed() -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    towns = ["Ayr", "Bath", "Cork", "Derby", "Ely", "Fife"]
    X = pd.DataFrame(
        {
            "town": rng.choice(towns, ROWS, p=[0.3, 0.25, 0.2, 0.12, 0.09, 0.04]),
            "plan": rng.choice(["basic", "plus", "gold"], ROWS),
            "age": rng.integers(18, 80, ROWS),
            "income": rng.lognormal(3, 0.5, ROWS).round(2),
        }
    )
    score = X.town.isin(towns[::2]) * 1.5 + (X.plan == "gold") + (X.age - 50) / 20 + rng.normal(0, 0.8, ROWS)
    return X, (score > 1.4).astype(int).rename("leaves")


def mixed_gaps() -> tuple[Any, Any]:
    X, y = mixed()
    return with_gaps(X), y


def categories() -> tuple[Any, Any]:
    X, y = mixed()
    return X[["town", "plan"]], y


def dates() -> tuple[Any, Any]:
    X, y = mixed()
    hours = np.random.default_rng(2).integers(0, 20000, (2, ROWS))
    start, end = (pd.Timestamp("2021-01-01") + pd.to_timedelta(each, unit="h") for each in hours)
    return pd.DataFrame({"start": start, "end": end, "age": X.age}), y


def texts() -> tuple[Any, Any]:
    X, y = mixed()
    return (X.plan + " plan in " + X.town + " at " + X.age.astype(str)).rename("note"), y


def mixed_typed() -> tuple[Any, Any]:
    X, y = mixed_gaps()
    return X.astype({"town": "category", "plan": "category"}), y


def grouped() -> tuple[Any, Any]:
    X, y = diabetes()
    return X.assign(group=np.where(X.age > 50, "older", "younger")), y


def cancer_scaled() -> tuple[Any, Any]:
    X, y = cancer()
    return ((X - X.mean()) / X.std()).to_numpy(), y.to_numpy()


def unlabelled() -> tuple[Any, None]:
    return cancer_scaled()[0], None
