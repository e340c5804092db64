runs: [{framework: flwr, app: ../../frameworks/apps/planted}]
