name: refuses_wide_tables
dataset: iris
subject: {python: "model.py:Centroids", params: {fault: refuses_wide_tables}}
testing:
  metamorphic: [MR-1, scale]
