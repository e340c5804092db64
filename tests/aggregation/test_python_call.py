"""instar.check_aggregator, on the user's functions and on those of Flower and byzfl."""

import importlib.util
from functools import partial

import numpy as np
import pytest
from support.manual import example
from support.programs import need_peer

import instar as api


def need(*packages):
    for package in packages:
        need_peer(importlib.util.find_spec(package), package)


def failing(result):
    return {outcome.relation for outcome in result.outcomes if outcome.status == "FAIL"}


def test_the_manuals_first_example_passes():
    exec(example("aggregators.md", "python"), {"__name__": "__main__"})


def test_a_closure_fails_with_a_counterexample():
    cut = 1
    result = api.check_aggregator(
        lambda u, _: np.sort(u, axis=0)[cut:-cut].mean(axis=0), "robust", byzantine=2
    )
    assert (result.exit_code, failing(result)) == (1, {"outliers"})
    [found] = [each.counterexample.description["followup"] for each in result.outcomes if each.counterexample]
    assert np.shape(found["updates"]) == (7, 1)
    assert found["aggregate"] == pytest.approx(np.sort(found["updates"], axis=0)[1:-1].mean(axis=0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fn": 3}, "must be a function"),
        ({"fn": len, "kind": "sum"}, "sum"),
        ({"fn": len, "rows": 1}, "rows"),
    ],
)
def test_bad_usage_raises(arguments, message):
    with pytest.raises(ValueError, match=message):
        api.check_aggregator(**arguments)


def test_tensors_are_given_to_a_function_that_needs_them():
    need("torch")
    import torch

    result = api.check_aggregator(lambda u, n: torch.sum(u.float() * (n / n.sum()).unsqueeze(1), dim=0))
    assert result.ok
    assert "one tensor" in result.text


def flowers_rule(name):
    from flwr.server.strategy import FedAvg, aggregate
    from flwr.serverapp.strategy import Krum
    from flwr.serverapp.strategy.strategy_utils import aggregate_arrayrecords

    return {
        "pairs": (partial(aggregate.aggregate_krum, num_malicious=1, to_keep=0), "robust"),
        "FitRes": (aggregate.aggregate_inplace, "mean"),
        "records": (partial(aggregate_arrayrecords, weighting_metric_name="num-examples"), "mean"),
        "aggregate_fit": (FedAvg(), "mean"),
        "aggregate_train": (Krum(num_malicious_nodes=1), "robust"),
    }[name]


@pytest.mark.parametrize("name", ["pairs", "FitRes", "records", "aggregate_fit", "aggregate_train"])
def test_each_of_flowers_forms_takes_one_line(name):
    need("flwr")
    api.check_aggregator(*flowers_rule(name)).assert_ok()


def test_flowers_bulyan_empties_its_callers_list():
    need("flwr")
    from flwr.server.strategy.aggregate import aggregate_bulyan, aggregate_krum

    bulyan = partial(aggregate_bulyan, num_malicious=1, aggregation_rule=aggregate_krum, to_keep=0)
    assert failing(api.check_aggregator(bulyan, "robust", clients=7)) == {"inputs_unchanged"}
    with pytest.raises(ValueError, match="also needs num_malicious, to_keep"):
        api.check_aggregator(aggregate_krum, "robust")


@pytest.mark.parametrize(("name", "expected"), [("TrMean", set()), ("SMEA", {"equal_updates", "outliers"})])
def test_byzfls_rules(instar_release, name, expected):
    need("byzfl")
    config = {"aggregator": f"byzfl:{name}", "params": {"f": 1}, "kind": "robust"}
    outcomes = instar_release.config("metamorphic", config, code=int(bool(expected))).outcomes
    assert {each["relation"] for each in outcomes if each["status"] == "FAIL"} == expected
