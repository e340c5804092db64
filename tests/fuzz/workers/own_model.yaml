dataset: {table: lenses}
num_clients: 2
num_rounds: 1
max_test_data_size: 2
runs: [{framework: pytorch, model: "subjects.py:make"}]
testing: {metamorphic: [{relation: repeatable}], skip: [learns]}
