"""A round as Flower's own types. Each function is the `call` of a Form."""

from __future__ import annotations

import logging
from typing import Any

from instar.adapters.aggregator.layers import as_layers, as_named_layers

SIZE_KEY = "num-examples"


def fit_results(updates: Any, sizes: Any) -> list[tuple[None, Any]]:
    from flwr.common import Code, FitRes, Status, ndarrays_to_parameters

    return [
        (None, FitRes(Status(Code.OK, ""), ndarrays_to_parameters(as_layers(update)), int(size), {}))
        for update, size in zip(updates, sizes)
    ]


def records(updates: Any, sizes: Any, size_key: str) -> list[Any]:
    from flwr.common import Array, ArrayRecord, MetricRecord, RecordDict

    def record(update: Any, size: int) -> Any:
        arrays = ArrayRecord({name: Array(layer) for name, layer in as_named_layers(update).items()})
        return RecordDict({"arrays": arrays, "metrics": MetricRecord({size_key: size})})

    return list(map(record, updates, sizes.tolist()))


def call_with_fit_results(function: Any, updates: Any, sizes: Any) -> tuple[Any, Any]:
    from flwr.common import parameters_to_ndarrays

    results = fit_results(updates, sizes)
    aggregate = function(results)
    layers = [parameters_to_ndarrays(result.parameters) for _, result in results]
    return aggregate, ([result.num_examples for _, result in results], layers)


def call_with_records(function: Any, updates: Any, sizes: Any) -> tuple[Any, Any]:
    contents = records(updates, sizes, SIZE_KEY)
    aggregate = function(contents)
    return aggregate, ([each["metrics"] for each in contents], [each["arrays"] for each in contents])


def call_aggregate_fit(strategy: Any, updates: Any, sizes: Any) -> tuple[Any, None]:
    from flwr.common import parameters_to_ndarrays

    logging.getLogger("flwr").setLevel(logging.ERROR)
    parameters, _ = strategy.aggregate_fit(1, fit_results(updates, sizes), [])
    return parameters and parameters_to_ndarrays(parameters), None


def call_aggregate_train(strategy: Any, updates: Any, sizes: Any) -> tuple[Any, None]:
    from flwr.common import Message, Metadata

    logging.getLogger("flwr").setLevel(logging.WARNING)
    contents = records(updates, sizes, getattr(strategy, "weighted_by_key", SIZE_KEY))
    replies = [
        Message(
            content=content, metadata=Metadata(1, f"reply{node}", node, 1, f"{node}", "1", 0, 1e9, "train")
        )
        for node, content in enumerate(contents, start=2)
    ]
    return strategy.aggregate_train(1, replies)[0], None
