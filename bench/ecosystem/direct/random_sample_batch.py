"""feature-engine: by default RandomSampleImputer has one seed for the whole frame, as its manual says."""

import pandas as pd
from feature_engine.imputation import RandomSampleImputer

imputer = RandomSampleImputer(random_state=0).fit(pd.DataFrame({"x": map(float, range(100))}))
gaps = pd.DataFrame({"x": [float("nan")] * 2})
assert imputer.transform(gaps).x[1] != imputer.transform(gaps[1:]).x[1]
