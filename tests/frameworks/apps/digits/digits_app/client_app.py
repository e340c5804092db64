"""Softmax regression on this node's part of scikit-learn's digits."""

import numpy as np
from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from sklearn.datasets import load_digits

app = ClientApp()


def own_rows(context):
    x, y = load_digits(return_X_y=True)
    edges = (np.linspace(0, 1, int(context.node_config["num-partitions"]) + 1) ** 1.5 * len(y)).astype(int)
    part = int(context.node_config["partition-id"])
    rows = slice(edges[part], edges[part + 1])
    return x[rows] / 16, y[rows]


@app.train()
def train(message, context):
    fault = context.run_config["fault"]
    x, y = own_rows(context)
    [received] = message.content["arrays"].to_numpy_ndarrays()
    w = np.zeros_like(received) if fault == "ignores_global" else received.copy()
    for _ in range(5):
        z = x @ w
        error = np.exp(z - z.max(1, keepdims=True))
        error /= error.sum(1, keepdims=True)
        error[np.arange(len(y)), y] -= 1
        w -= context.run_config["learning-rate"] * x.T @ error / len(y)
    arrays = ArrayRecord([received if fault == "returns_untrained" else w])
    return Message(
        RecordDict({"arrays": arrays, "metrics": MetricRecord({"num-examples": len(y)})}), reply_to=message
    )


@app.evaluate()
def evaluate(message, context):
    x, y = own_rows(context)
    [w] = message.content["arrays"].to_numpy_ndarrays()
    metrics = MetricRecord({"num-examples": len(y), "eval_acc": float(((x @ w).argmax(1) == y).mean())})
    return Message(RecordDict({"metrics": metrics}), reply_to=message)
