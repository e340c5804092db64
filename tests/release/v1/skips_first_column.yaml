name: skips_first_column
dataset: iris
subject: {python: "model.py:Centroids", params: {fault: skips_first_column}}
testing:
  metamorphic: [MR-2, {compose: [MR-4, rename_labels, MR-2]}, shuffle_rows]
