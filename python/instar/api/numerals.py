"""Floats as text that reads back to the same bits."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

MANY = 1000
LEAST_POWER = -300
POWERS = np.longdouble(10) ** np.arange(LEAST_POWER, 350)


def numerals(numbers: Any) -> Iterable[str]:
    """NaN becomes an empty text."""
    is_gap = np.isnan(numbers)
    known = np.where(is_gap, 0, numbers)
    if len(known) < MANY or (known == np.rint(known)).all():
        texts: Iterable[str] = map(repr, known.tolist())
    else:
        # repr's search for the shortest digits would be most of a large check's time. A long double holds
        # the 17 or 18 digits that are always enough.
        powers = 18 - np.ceil(np.frexp(known)[1] * np.log10(2)).astype(int)
        digits = np.rint(known * POWERS[powers - LEAST_POWER]).astype(np.int64)
        texts = map("%de%d".__mod__, zip(digits.tolist(), (-powers).tolist()))
    return ["" if gap else text for gap, text in zip(is_gap.tolist(), texts)] if is_gap.any() else texts
