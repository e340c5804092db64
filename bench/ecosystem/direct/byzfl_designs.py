"""byzfl: three rules that break a relation by their definition."""

import byzfl
import numpy as np

updates = np.array([[1.0], [2], [4], [8], [16]])
# Three steps from zero, by default, and a smoothing of a fixed length.
median, patient = byzfl.GeometricMedian(), byzfl.GeometricMedian(T=200)
assert abs(median(updates + 100) - 100 - median(updates)) > 1
assert abs(patient(updates + 100) - 100 - patient(updates)) < 0.01
assert abs(median(updates / 1000) * 1000 - median(updates)) > 1
# A fixed radius around zero.
assert byzfl.CenteredClipping()(updates + 1e4)[0] < 1e3
# The first client is trusted.
assert (
    byzfl.MoNNA(f=1)(np.vstack([[1e6], updates]))[0] > 1e5 > byzfl.MoNNA(f=1)(np.vstack([updates, [1e6]]))[0]
)
