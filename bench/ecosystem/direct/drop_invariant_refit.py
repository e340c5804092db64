"""category_encoders: with drop_invariant, a second fit keeps the columns that the first dropped."""

import pandas as pd
from category_encoders import HashingEncoder

X = pd.DataFrame({"kind": list("abab")})
encoder = HashingEncoder(max_process=1, drop_invariant=True)
widths = [encoder.fit(X).transform(X).shape[1] for _ in range(2)]
print(widths)
assert widths[0] < widths[1] == 8
