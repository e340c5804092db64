# Federates a network of your own. `instar metamorphic` gives it the default suite.
name: own_model
dataset: digits
framework: pytorch
model: net.py:make
num_clients: 4
dataset_partitions: 10
num_rounds: 3
client_lr: 0.05
