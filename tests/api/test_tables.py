"""A model gets its rows and labels as the caller has them."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import instar
from instar.api.numerals import numerals

N_ROWS = 24
NUMBERS = np.random.default_rng(0).normal(size=(N_ROWS, 3))
LABELS = np.arange(N_ROWS) % 2


def cycle(*values):
    return [values[row % len(values)] for row in range(N_ROWS)]


FRAME = pd.DataFrame(
    {
        "id": np.arange(N_ROWS),
        "single": NUMBERS[:, 0].astype("float32"),
        'with gaps, "and quotes"': cycle(0.1, np.nan, 1e-300),
        " small ": np.array(cycle(0, 255), "uint8"),
        "huge": cycle(2**62 + 1, 2**62 + 2),
        "nullable": pd.array(cycle(1, None, 3), "Int16"),
        "flag": cycle(True, False),
        "maybe": pd.array(cycle(True, None, False), "boolean"),
        "day": pd.to_datetime(cycle("2024-02-29", None, "2023-01-01")),
        "moment": pd.to_datetime(cycle("2024-02-29 12:00:00.000000001")).tz_localize("Europe/Paris"),
        "wait": pd.to_timedelta(cycle(1, 2), "h"),
        "size": pd.Categorical(cycle("S", "L", None), ["S", "M", "L"], ordered=True),
        "code": pd.Categorical(cycle(10, 2)),
        "zip": cycle("01", "1", "1.0"),
        "text": cycle("NA", "", " a", "a", 'b,"c"\nd', "é", "e\u0301", "?", None),
        "mixed": pd.Series(cycle(1, "1", None), dtype=object),
    }
)


class Recorder:
    """Its first fit is on the whole table."""

    def fit(self, X, y):
        if not Path("seen").exists():
            Path("seen").write_bytes(pickle.dumps((X, y)))
        self.label = list(y)[0]
        return self

    def predict(self, X):
        return [self.label] * (X.shape[0] if hasattr(X, "shape") else len(X))


def as_the_model_sees(X, y):
    result = instar.check(Recorder, X, y, only=["inputs_unchanged", "predict_twice"], jobs=1)
    assert not {each.status for each in result.outcomes} & {"ERROR", "FAIL"}, result.text
    return pickle.loads(Path("seen").read_bytes())


def test_a_frame_keeps_its_names_values_and_dtypes():
    y = pd.Series(cycle("1", "2"), name="id")
    seen_X, seen_y = as_the_model_sees(FRAME.set_axis(range(100, 100 + N_ROWS)), y)
    pd.testing.assert_frame_equal(seen_X, FRAME, check_exact=True)
    pd.testing.assert_series_equal(seen_y, y)


@pytest.mark.parametrize(
    "X, y",
    [
        (NUMBERS.astype("float32"), LABELS == 1),
        (np.array([cycle("a", "b"), cycle(1.5, 2.5, 3.5)], object).T, LABELS * 1.0),
        (cycle("a text", "another"), np.array(cycle("?", " no"))),
        (scipy.sparse.csc_matrix(np.maximum(9 * NUMBERS, 0).astype("int32")), LABELS),
    ],
    ids=["floats", "objects", "texts", "sparse"],
)
def test_so_do_other_containers(X, y):
    seen_X, seen_y = as_the_model_sees(X, y)
    assert type(seen_X) is type(X)
    dense = [each.toarray() if hasattr(each, "toarray") else each for each in (seen_X, X)]
    np.testing.assert_array_equal(*dense, strict=True)
    np.testing.assert_array_equal(seen_y, y, strict=True)


class NeedsDtypes:
    def features(self, X):
        return np.column_stack([X.amount, X.day.dt.month, X["size"].cat.codes, X.visits.fillna(0)]).astype(
            float
        )

    def fit(self, X, y):
        rows, self.classes = self.features(X), np.unique(y)
        self.unit = rows.std(axis=0) + 1e-9
        self.means = np.array([rows[y.to_numpy() == label].mean(axis=0) for label in self.classes])
        return self

    def predict(self, X):
        return self.classes[(((self.features(X)[:, None] - self.means) / self.unit) ** 2).sum(2).argmin(1)]


class NumbersItsCategoriesByBatch(NeedsDtypes):
    def features(self, X):
        return super().features(X.assign(size=X["size"].cat.remove_unused_categories()))


@pytest.mark.parametrize("model, code", [(NeedsDtypes, 0), (NumbersItsCategoriesByBatch, 1)])
def test_the_suite_on_a_model_that_needs_dtypes(model, code):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "amount": rng.normal(size=120),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=120), "D"),
            "size": pd.Categorical(rng.choice(["S", "M", "L"], 120), ["S", "M", "L"], ordered=True),
            "visits": pd.array(rng.choice([1, 2, 5, None], 120), "Int64"),
        }
    )
    result = instar.check(model, X, X["size"] == "L", jobs=1, only="batch" if code else None)
    assert result.exit_code == code, result.text
    if code:
        rows = result.outcomes[0].counterexample.source.test
        assert rows.dtypes.equals(X.dtypes[rows.columns])


def test_a_crash_on_the_callers_rows_is_not_hidden_by_another_form():
    class TakesOnlyNumbers(Recorder):
        def fit(self, X, y):
            return super().fit(np.asarray(X, float), y)

    result = instar.check(TakesOnlyNumbers, FRAME[["single", "size"]], LABELS, only="batch", jobs=1)
    assert result.exit_code == 3 and "could not convert string to float" in result.text


def test_many_floats_read_back_to_the_same_numbers():
    rng = np.random.default_rng(0)
    edges = [0.0, np.nan, 5e-324, np.finfo(float).max, 0.1, *2.0 ** np.arange(-1074, 1024)]
    any_bits = rng.integers(0, 0x7FF << 52, 50_000).view(float)
    numbers = np.concatenate([edges, np.nextafter(edges, 0), -any_bits, rng.normal(size=50_000)])
    np.testing.assert_array_equal([float(text or "nan") for text in numerals(numbers)], numbers)


def test_a_long_table_reaches_the_model_bit_for_bit():
    cells = np.random.default_rng(0).normal(size=(3000, 2)) * [1, 1e-9]
    known = set(cells.ravel().tolist())

    class Exact:
        def predict(self, X):
            assert set(np.ravel(X).tolist()) <= known
            return np.asarray(X)[:, 0] > 0

    instar.check(Exact(), cells, trained=True, only="predict_twice", jobs=1).assert_ok()
