dataset: {table: lenses}
model_name: Linear
num_clients: 2
num_rounds: 1
defenses: [{python: "subjects.py:defense"}]
testing: {metamorphic: [{relation: repeatable}], skip: [learns]}
