name: models
dataset: digits
dataset_partitions: 40
model_name: [MLP, LeNet, ConvNet]
optimizer: [SGD, Adam]
num_clients: 5
num_rounds: 2
runs:
  - {}
  - data_distribution: dirichlet
    attacks: [{name: backdoor, target_clients: [1]}, {name: gaussian, target_clients: [2]}]
    defenses: [{name: gradient_noise}, {name: trimmed_mean}]
