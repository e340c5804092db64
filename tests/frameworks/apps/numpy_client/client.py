"""Linear regression on made-up rows, in Flower's older API."""

import numpy as np
from flwr.client import ClientApp, NumPyClient

# The server writes to this too. Only a client that shares the server's process would see that.
weights = np.zeros(6)


class Client(NumPyClient):
    def __init__(self, part, fault):
        self.x = np.random.default_rng(part).normal(size=(20 + 10 * part, 6))
        self.y = self.x @ np.arange(6)
        self.fault = fault

    def get_parameters(self, config):
        return [np.random.normal(size=6)]

    def fit(self, parameters, config):
        w = weights if self.fault == "ignores_global" else parameters[0]
        return [w - 0.2 * self.x.T @ (self.x @ w - self.y) / len(self.y)], len(self.y), {}

    def evaluate(self, parameters, config):
        return float(np.mean((self.x @ parameters[0] - self.y) ** 2)), len(self.y), {}


def client_fn(context):
    return Client(context.node_config["partition-id"], context.run_config["fault"]).to_client()


app = ClientApp(client_fn=client_fn)
