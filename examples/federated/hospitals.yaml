# A table with one client for each site, under the default suite. The patients are made up.
name: hospitals
dataset: {table: hospitals.csv, label: died}
data_distribution: natural
partition_by: site
clients_per_round: 3
model_name: MLP
num_rounds: 10
client_lr: 0.1
client_batch_size: 16
