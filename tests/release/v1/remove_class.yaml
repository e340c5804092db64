name: remove_class
dataset: lenses
subject: {builtin: id3}
testing:
  metamorphic: [MR-1, MR-2, {relation: MR-5, required: true}, repredict, MR-3.4]
