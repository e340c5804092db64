"""PyTorch: plain FedAvg, and the clients' training for every framework."""
