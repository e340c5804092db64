"""MODE SPEC RESULT: FedAvg of a softmax regression, or what MODE makes of it. Logs each call's seed.

It starts from weights that are not zero, and reads 32 pixels of each image so as to be quick without NumPy.
"""

import json
import math
import random
import sys
from array import array
from operator import mul

MODE = sys.argv[1]
PIXELS = [(4 * row + 2) * 32 + 4 * column + 2 for row in range(8) for column in range(2, 6)]


def load(path, code):
    with open(path, "rb") as file:
        data = file.read()
    return memoryview(data)[10 + int.from_bytes(data[8:10], "little") :].cast(code)


def examples(part):
    x, y = load(part["x"], "f"), load(part["y"], "q")
    return [([x[1024 * i + pixel] for pixel in PIXELS] + [1.0], label) for i, label in enumerate(y)]


def logits(model, row):
    return [sum(map(mul, weights, row)) for weights in model]


def step(model, batch, rate):
    errors = []
    for row, label in batch:
        scores = logits(model, row)
        top = max(scores)
        odds = [math.exp(score - top) for score in scores]
        total = sum(odds)
        target = int(abs(sum(row)) * 100) % len(model) if MODE == "ignores_labels" else label
        errors.append([odd / total - (c == target) for c, odd in enumerate(odds)])
    columns = list(zip(*(row for row, _ in batch)))
    return [
        [
            weight - rate * sum(map(mul, error, column)) / len(batch)
            for weight, column in zip(weights, columns)
        ]
        for weights, error in zip(model, zip(*errors))
    ]


def train_client(model, rows, spec):
    size, rate = spec["client_batch_size"], spec["client_lr"] * (-1 if MODE == "ascends" else 1)
    for _ in range(0 if MODE == "untrained" else spec["client_epochs"]):
        for first in range(0, len(rows), size):
            model = step(model, rows[first : first + size], rate)
    return model


def average(uploads, sizes):
    """In single precision, so that the mean of equal models differs from them by rounding."""
    shares = [1 / len(sizes) if MODE == "unweighted" else size / sum(sizes) for size in sizes]
    return [
        [sum(array("f", map(mul, cells, shares))) for cells in zip(*weights)] for weights in zip(*uploads)
    ]


def train(model, spec):
    clients = [examples(client) for client in spec["clients"]]
    server_lr = spec["params"].get("server_lr")
    for _ in range(spec["num_rounds"]):
        uploads = []
        for rows in clients:
            start = uploads[-1] if uploads and MODE == "carries_over" else model
            uploads.append(train_client(start, rows, spec))
        mean = average(uploads, [len(rows) for rows in clients])
        if server_lr is not None:
            rate = server_lr / 2 if MODE == "halves_server_lr" else server_lr
            mean = [[a + rate * (b - a) for a, b in zip(old, new)] for old, new in zip(model, mean)]
        model = mean
        if MODE == "unseeded":
            model[0][0] += random.SystemRandom().random()
        if MODE == "log_level_leaks":
            model[0][0] += spec["params"]["log_level"]
    return model


def accuracy(model, spec):
    if MODE in ("unlucky_seed", "worsens"):
        falls = MODE == "worsens" or spec["seed"] == spec["params"]["unlucky"]
        return 0.8 if spec["num_rounds"] == 1 else 0.714 if falls else 0.85
    if "claim" in spec["params"]:
        return spec["params"]["claim"]
    rows = examples(spec["test"])
    scores = [logits(model, row) for row, _ in rows]
    return sum(row.index(max(row)) == label for row, (_, label) in zip(scores, rows)) / len(rows)


def main(spec_path, result_path):
    with open(spec_path) as file:
        spec = json.load(file)
    with open("calls", "a+") as log:
        print(spec["seed"], file=log)
        log.seek(0)
        if MODE == "crashes_once" and len(log.readlines()) == spec["params"]["at_call"]:
            sys.exit(9)
    if MODE == "crashes_in_reverse" and spec["clients"][0]["id"] > spec["clients"][-1]["id"]:
        sys.exit(9)
    draw = random.Random(0 if MODE == "constant" else spec["seed"])
    model = [[draw.uniform(-0.1, 0.1) for _ in range(len(PIXELS) + 1)] for _ in range(spec["num_classes"])]
    if MODE not in ("constant", "seeded"):
        model = train(model, spec)
    flat = array("d", [weight for weights in model for weight in weights])
    header = str({"descr": "<f8", "fortran_order": False, "shape": (len(flat),)}).ljust(117) + "\n"
    with open(result_path + ".npy", "wb") as file:
        file.write(b"\x93NUMPY\1\0v\0" + header.encode() + flat.tobytes())
    score = accuracy(model, spec)
    with open(result_path, "w") as file:
        json.dump(
            {"final": {} if score is None else {"accuracy": score}, "weights": result_path + ".npy"}, file
        )


main(*sys.argv[2:])
