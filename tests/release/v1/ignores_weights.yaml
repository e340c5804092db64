name: ignores_weights
dataset: iris
subject: {python: "model.py:Centroids", params: {fault: ignores_weights}}
testing:
  metamorphic: [zero_weight, test_subset]
