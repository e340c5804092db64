dataset: lenses
splits: 1
subject: {builtin: id3}
testing:
  metamorphic: [{relation: "subjects.py:twice", cases: 1}, {relation: "subjects.py:unchanged", cases: 1}]
