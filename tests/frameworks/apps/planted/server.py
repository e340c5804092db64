"""The run config's `server` chooses one of Flower's strategies, or a loop with a fault or a design."""

from pathlib import Path

import numpy as np
from flwr.app import ArrayRecord, Message, RecordDict
from flwr.serverapp import ServerApp
from flwr.serverapp import strategy as flower

STRATEGIES = {
    "FedAvg": lambda: flower.FedAvg(),
    "sampling": lambda: flower.FedAvg(fraction_train=0.5, fraction_evaluate=0),
    "waits": lambda: flower.FedAvg(min_available_nodes=50),
    "FedAdam": lambda: flower.FedAdam(tau=1e-9),
    "FedAvgM": lambda: flower.FedAvgM(server_momentum=0.5, server_learning_rate=0.7),
    "FedMedian": lambda: flower.FedMedian(),
    "Krum": lambda: flower.Krum(),
    "noise": lambda: flower.DifferentialPrivacyServerSideFixedClipping(flower.FedAvg(), 0.05, 1, 4),
}
app = ServerApp()


def aggregate(kind, model, replies, known_sizes):
    replies = [reply for reply in replies if kind == "needs_all" or reply.has_content()]
    if kind == "closest_pair":  # As Krum with one neighbour: the first of the two wins.
        flat = np.array([reply.content["arrays"].to_numpy_ndarrays()[0] for reply in replies])
        gaps = np.linalg.norm(flat[:, None] - flat, axis=2)
        replies = [replies[np.sort(gaps)[:, 1].argmin()]]
    if kind == "skips_a_node":
        replies = sorted(replies, key=lambda reply: reply.metadata.src_node_id)[1:]
    sizes = np.array([reply.content["metrics"]["num-examples"] for reply in replies])
    weights = {
        "unweighted": np.ones(len(sizes)) / len(sizes),
        "by_position": np.sort(sizes) / sizes.sum(),
        "divides_twice": sizes / sizes.sum() / len(sizes),
        "divides_by_all": sizes / sum(known_sizes),
    }.get(kind, sizes / sizes.sum())
    layers = zip(*(reply.content["arrays"].to_numpy_ndarrays() for reply in replies))
    mean = [np.tensordot(weights, layer, 1).astype("f4") for layer in layers]
    if kind == "adds_changes":
        return [old + change for old, change in zip(model, mean)]
    return model if kind == "keeps_first" else mean


@app.main()
def main(grid, context):
    kind, rounds = context.run_config["server"], context.run_config["rounds"]
    model = [np.random.normal(size=size).astype("f4") for size in (6, 1)]
    if kind in STRATEGIES:
        STRATEGIES[kind]().start(grid=grid, initial_arrays=ArrayRecord(model), num_rounds=rounds)
        Path("final_model.txt").write_text("overwritten")
        return
    nodes = list(grid.get_node_ids())
    for _ in range(rounds):
        messages = [Message(RecordDict({"arrays": ArrayRecord(model)}), node, "train") for node in nodes]
        if kind == "one_by_one":
            replies = [reply for message in messages for reply in grid.send_and_receive([message])]
        else:
            replies = grid.pull_messages(grid.push_messages(messages))
        model = aggregate(kind, model, replies, [20 + 10 * part for part in range(len(nodes))])
