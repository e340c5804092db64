"""Checks every aggregation rule of Flower and byzfl, and prints the relations that each does not keep.

PYTHONPATH=python python bench/aggregators.py [BYZANTINE [PART OF A NAME]]
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import byzfl
from flwr.server import strategy as legacy
from flwr.server.strategy import aggregate as functions
from flwr.serverapp import strategy
from flwr.serverapp.strategy.strategy_utils import aggregate_arrayrecords

import instar


def means() -> Iterator[tuple[str, Any]]:
    yield "aggregate", functions.aggregate
    yield "aggregate_inplace", functions.aggregate_inplace
    yield "aggregate_arrayrecords", partial(aggregate_arrayrecords, weighting_metric_name="num-examples")
    yield "server.FedAvg", legacy.FedAvg()
    yield "serverapp.FedAvg", strategy.FedAvg()
    yield "byzfl.Average", byzfl.Average()


def robust_rules(f: int) -> Iterator[tuple[str, Any]]:
    krum = partial(functions.aggregate_krum, num_malicious=f)
    bulyan = partial(functions.aggregate_bulyan, num_malicious=f, aggregation_rule=functions.aggregate_krum)
    yield "aggregate_median", functions.aggregate_median
    yield "aggregate_trimmed_avg", partial(functions.aggregate_trimmed_avg, proportiontocut=0.25)
    yield "aggregate_krum", partial(krum, to_keep=0)
    yield "aggregate_krum, keeping 3", partial(krum, to_keep=3)
    yield "aggregate_bulyan", partial(bulyan, to_keep=0)
    yield "server.FedMedian", legacy.FedMedian()
    yield "server.FedTrimmedAvg", legacy.FedTrimmedAvg()
    yield "server.Krum", legacy.Krum(num_malicious_clients=f)
    yield "server.Bulyan", legacy.Bulyan(num_malicious_clients=f, to_keep=0)
    yield "serverapp.FedMedian", strategy.FedMedian()
    yield "serverapp.FedTrimmedAvg", strategy.FedTrimmedAvg()
    yield "serverapp.Krum", strategy.Krum(num_malicious_nodes=f)
    yield "serverapp.MultiKrum", strategy.MultiKrum(num_malicious_nodes=f, num_nodes_to_select=3)
    yield "serverapp.Bulyan", strategy.Bulyan(num_malicious_nodes=f)
    for name in ("Median", "GeometricMedian", "CenteredClipping"):
        yield f"byzfl.{name}", getattr(byzfl, name)()
    for name in ("TrMean", "Krum", "MultiKrum", "MDA", "MoNNA", "Meamed", "CAF", "SMEA"):
        yield f"byzfl.{name}", getattr(byzfl, name)(f=f)


def show(name: str, result: instar.Result) -> None:
    notable = [
        f"{each.status} {each.relation}" for each in result.outcomes if each.status not in ("PASS", "SKIP")
    ]
    print(f"{name:28} exit {result.exit_code}  {', '.join(notable)}", flush=True)
    if result.exit_code == 3:
        print(result.outcomes[0].detail)


def main(byzantine: str = "1", part: str = "") -> None:
    for name, rule in means():
        if part in name:
            show(name, instar.check_aggregator(rule))
    for name, rule in robust_rules(int(byzantine)):
        if part in name:
            show(name, instar.check_aggregator(rule, "robust", int(byzantine)))


if __name__ == "__main__":
    main(*sys.argv[1:])
