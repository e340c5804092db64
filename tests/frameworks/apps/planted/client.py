"""Linear regression on made-up rows. The run config's `client` chooses a fault or a design."""

import os
import secrets
import socket

import numpy as np
from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp

app = ClientApp()


def own_rows(context):
    part = 0 if context.run_config["client"] == "same_rows" else context.node_config["partition-id"]
    x = np.random.default_rng(part).normal(size=(20 + 10 * part, 6)).astype("f4")
    return x, x @ np.arange(6, dtype="f4") + 2


def misbehave(kind, context):
    if kind == "raises" or (kind == "one_raises" and context.node_config["partition-id"] == 1):
        raise KeyError("no such column")
    if kind == "dies":
        os._exit(1)
    if kind == "connects":
        socket.create_connection(("127.0.0.1", context.run_config["port"]))
    if kind == "listens":
        socket.create_server(("127.0.0.1", 0))


@app.train()
def train(message, context):
    kind = context.run_config["client"]
    misbehave(kind, context)
    x, y = own_rows(context)
    received = message.content["arrays"].to_numpy_ndarrays()
    w, b = received
    if "own" in context.state and kind == "loads_once":
        w, b = context.state["own"].to_numpy_ndarrays()
    if kind == "own_bias":
        b = np.zeros_like(b)
    rate = -0.1 if kind == "ascends" else 0.1
    for batch in np.array_split(np.random.default_rng().permutation(len(y)), 2):
        error = x[batch] @ w + b - y[batch]
        w, b = w - rate * x[batch].T @ error / len(batch), b - rate * error.mean()
    if kind == "loads_once":
        context.state["own"] = ArrayRecord([w, b])
    if kind == "one_idle" and context.node_config["partition-id"] == 2:
        w, b = received
    if kind == "frozen_bias":
        b = received[1]
    if kind == "sends_changes":
        w, b = w - received[0], b - received[1]
    if kind == "unseeded":
        w = w + secrets.randbelow(10**6) / 1e7
    metrics = MetricRecord({"num-examples": len(y)})
    return Message(RecordDict({"arrays": ArrayRecord([w, b]), "metrics": metrics}), reply_to=message)


@app.evaluate()
def evaluate(message, context):
    x, y = own_rows(context)
    w, b = message.content["arrays"].to_numpy_ndarrays()
    if context.run_config["client"] == "evaluates_own":
        w, b = np.ones_like(w), 0
    metrics = MetricRecord({"num-examples": len(y), "eval_loss": float(np.mean((x @ w + b - y) ** 2))})
    return Message(RecordDict({"metrics": metrics}), reply_to=message)
