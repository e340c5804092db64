name: sweeps
dataset: digits
dataset_partitions: 20
model_name: MLP
num_clients: 4
num_rounds: 2
client_lr: 0.05
client_batch_size: 16
defenses: [{name: secure_aggregation}]
testing:
  metamorphic:
    - {relation: clients_scale, values: [2, 4]}
    - {relation: rounds_monotonic, values: [1, 3], repeats: 3}
    - {relation: secagg_lossless, values: [1, 2]}
    - {relation: knob_matters, parameter: client_lr, values: [0.05, 0.1]}
    - {relation: client_order}
    - {relation: client_split}
    - {relation: neutral_setting}
    - {relation: secagg_matches_plain}
