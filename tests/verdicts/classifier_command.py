"""MODE TRAIN TEST OUT [WEIGHTS]: nearest centroids, or what MODE makes of them. Logs each call."""

import os
import sys


def read(path):
    with open(path, encoding="utf-8") as file:
        return [line.rstrip("\r\n").split(",") for line in file]


def centroids(rows, weights):
    members = {}
    for (*cells, label), weight in zip(rows, weights):
        if weight:
            members.setdefault(label, []).append([weight, *(weight * float(cell) for cell in cells)])
    sums = {label: [sum(cells) for cells in zip(*group)] for label, group in members.items()}
    return {label: [cell / total for cell in cells] for label, (total, *cells) in sums.items()}


def answer(mode, means, row):
    ranked = sorted(means, key=lambda c: sum((float(a) - b) ** 2 for a, b in zip(row, means[c])))
    if mode == "constant":
        return min(means)
    if len(row) <= 4:
        return ranked[0]
    when_wide = {"abstains": "?", "ties_elsewhere": ranked[-1] + ",tie", "ties_in_place": ranked[0] + ",tie"}
    return when_wide.get(mode, ranked[0])


def main(mode, train, test, out, weights=None):
    with open("calls", "a") as log:
        log.write("x")
    if mode == "crashes_once" and os.path.getsize("calls") == 4:
        sys.exit(9)
    rows = read(train)[1:]
    means = centroids(rows, [float(line[0]) for line in read(weights)] if weights else [1] * len(rows))
    with open(out, "w", encoding="utf-8") as file:
        file.writelines(answer(mode, means, row) + "\n" for row in read(test)[1:])


main(*sys.argv[1:])
