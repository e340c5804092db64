"""feature-engine: DatetimeOrdinal does not keep its argument, so it cannot be cloned or cross-validated."""

import pytest
from feature_engine.datetime import DatetimeOrdinal
from sklearn.base import clone

with pytest.raises(AttributeError, match="start_date"):
    clone(DatetimeOrdinal())
