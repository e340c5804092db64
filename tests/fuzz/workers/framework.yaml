dataset: digits
model_name: MLP
dataset_partitions: 400
num_clients: 2
num_rounds: 1
max_test_data_size: 4
defenses: [{name: median}]
runs: [{framework: pytorch}]
testing: {metamorphic: [{relation: repeatable}], skip: [learns]}
