dataset: lenses
splits: 1
subject: {python: "subjects.py:Nearest"}
