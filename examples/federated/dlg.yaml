# Rebuilds a client's one image from its upload, with and without noise. The HTML report has the pictures.
name: dlg
dataset: digits
model_name: ConvNet
dataset_partitions: 1500 # One row for each client, so that its upload is one step on that row.
num_clients: 2
num_rounds: 1
client_lr: 0.05
attacks:
  - {name: dlg, params: {source: shared_update, iters: 12}}
runs:
  - {name: undefended}
  - {name: noised, defenses: [{name: gradient_noise, params: {sigma: 0.05}}]}
