aggregator: "subjects.py:mean"
kind: mean
