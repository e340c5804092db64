"""What the adapters of the federated frameworks share."""
