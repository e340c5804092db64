# One MLP simulation on a table of 100,000 rows by 50 columns, which against_jax.py writes:
# 1,600,000 training samples and 20 evaluations of 2,048 rows.
name: table
dataset: {table: table.csv, label: y, test: 0.2}
model_name: MLP
num_clients: 10
num_rounds: 20
client_lr: 0.05
dataset_partitions: 10
