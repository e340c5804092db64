dataset: iris
label: 1
rows: 16
splits: 1
task: regression
subject: {python: "subjects.py:Mean"}
