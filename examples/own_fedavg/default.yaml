# Tests fedavg.py with the default suite, which tries each attack and defense that is listed here.
name: fedavg_default
dataset: digits
runs: [{framework: python, script: [fedavg.py, "{spec}", "{result}"]}]
attacks:
  - {name: sign_flip, params: {scale: 1.0}, target_clients: [0]}
  - {name: outlier, params: {offset: 1.0}, target_clients: [1]}
defenses:
  - {name: gradient_noise, params: {sigma: 0.01}}
  - {name: median}
  - {name: mpc_aggregation, params: {seed: 1}}
testing:
  traits: []   # Plain FedAvg has none, so any that is found is a fault.
mutation:
  sources: [fedavg.py]
