aggregator: "averages.py:plain_mean"
kind: mean
