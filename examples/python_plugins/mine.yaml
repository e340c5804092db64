name: mine
dataset: digits
dataset_partitions: 10
model_name: MLP
num_clients: 5
num_rounds: 4
client_lr: 0.05
attacks: [{python: "mine.py:inner_product", params: {scale: 5}, target_clients: [0]}]
defenses: [{python: "mine.py:nearest_to_median", params: {drop: 1}}]
testing:
  metamorphic:
    - {relation: attack_strength, parameter: attack.scale, values: [0, 2, 5], with: {defense.drop: 0}}
    - {relation: custom, parameter: defense.drop, values: [0, 1], expect: non_decreasing}
    - {relation: client_order}
    - {relation: outlier_bound, with: {attacks: []}}
