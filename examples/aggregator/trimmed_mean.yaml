aggregator: "averages.py:trimmed_mean"
params: {cut: 2}
kind: robust
byzantine: 2
