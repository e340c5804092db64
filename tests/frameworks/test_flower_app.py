"""An unmodified Flower app, run through Instar's own Grid."""

import shutil
import socket

import pytest
from support.frameworks import ONE_JOB, need
from support.programs import ROOT

APPS = ROOT / "tests/frameworks/apps"


def config(app="planted", *, keys=None, **params):
    run = {"framework": "flwr", "app": str(APPS / app), "params": params}
    return {"num_clients": 4, "runs": [run], **(keys or {})}


def check(instar, app="planted", *flags, code, keys=None, **params):
    need("flwr")
    return instar.config("metamorphic", config(app, keys=keys, **params), *ONE_JOB, *flags, code=code)


def named(result, status):
    return {outcome["relation"] for outcome in result.outcomes if outcome["status"] == status}


def test_the_digits_app_passes_with_no_data_of_ours(instar):
    result = check(instar, "digits", "--strict", code=0)
    assert named(result, "SKIP") == {"ignored_arrays"}
    assert len(named(result, "PASS")) == 15
    assert result.report["setup"]["settings"]["num_rounds"] == 3
    assert "dataset" not in result.report["setup"]["settings"]


@pytest.mark.parametrize(
    ("app", "fault", "relations"),
    [
        ("digits", "ignores_global", {"clients_synchronize"}),
        ("digits", "returns_untrained", {"learns", "every_client_trains"}),
        ("digits", "last_reply_wins", {"every_reply_counts", "client_order"}),
        ("numpy_client", "none", set()),
        ("numpy_client", "ignores_global", {"clients_synchronize"}),
        ("numpy_client", "last_reply_wins", {"every_reply_counts", "client_order"}),
    ],
)
def test_faults_fail_in_both_of_flowers_apis(instar, app, fault, relations):
    result = check(instar, app, code=int(bool(relations)), fault=fault)
    assert named(result, "FAIL") == relations
    assert relations or len(named(result, "PASS")) == 15


def test_an_unseeded_pytorch_app_passes(instar):
    need("torch")
    result = check(instar, "pytorch", code=0, keys={"num_clients": 2})
    assert {"repeatable", "clients_synchronize", "every_reply_counts"} <= named(result, "PASS")
    assert not named(result, "WARN")


def test_running_statistics_do_not_count_as_learning(instar):
    need("torch")
    result = check(
        instar, "pytorch", "--only", "learns", code=1, keys={"num_clients": 2}, fault="never_steps"
    )
    assert "every client returned the weights" in result.out


@pytest.mark.parametrize(
    ("params", "relation", "status", "words"),
    [
        ({"client": "one_raises"}, "clients_answer", "FAIL", "partition 1 raised KeyError"),
        ({"client": "one_idle"}, "every_client_trains", "FAIL", "partition 2 always returned"),
        ({"client": "loads_once"}, "clients_synchronize", "FAIL", "in round 2"),
        ({"client": "evaluates_own"}, "metrics_follow_model", "FAIL", "the same metrics"),
        ({"client": "ascends"}, "training_helps", "FAIL", "eval_loss"),
        ({"client": "own_bias"}, "ignored_arrays", "WARN", "the array '1'"),
        ({"client": "frozen_bias"}, "frozen_weights", "WARN", "the array '1'"),
        ({"client": "same_rows"}, "same_rows", "WARN", "return the same arrays"),
        ({"server": "keeps_first"}, "learns", "FAIL", "its first model"),
        ({"server": "skips_a_node"}, "every_reply_counts", "FAIL", "partition 0"),
        ({"server": "by_position"}, "client_order", "FAIL", "reverse order"),
        ({"server": "divides_twice"}, "equal_replies", "FAIL", "0.25 times"),
        ({"server": "divides_by_all"}, "dropped_reply", "FAIL", "without partition 3"),
        ({"server": "needs_all"}, "dropped_reply", "WARN", "ValueError"),
        ({"server": "unweighted"}, "other_weights", "WARN", "the same weight"),
    ],
    ids=lambda value: next(iter(value.values())) if isinstance(value, dict) else "",
)
def test_each_relation_catches_its_fault(instar, params, relation, status, words):
    result = check(instar, "planted", "--only", relation, code=int(status == "FAIL"), **params)
    (outcome,) = result.outcomes
    assert (outcome["relation"], outcome["status"]) == (relation, status)
    assert words in outcome["detail"]


@pytest.mark.parametrize(
    ("server", "client", "traits"),
    [
        ("sampling", "correct", set()),
        ("one_by_one", "correct", set()),
        ("adds_changes", "sends_changes", set()),
        *(
            (name, "correct", {"other_aggregation"})
            for name in ("FedAdam", "FedAvgM", "FedMedian", "Krum", "noise")
        ),
        ("closest_pair", "correct", {"other_aggregation", "client_order"}),
    ],
)
def test_other_designs_do_not_fail(instar, server, client, traits):
    result = check(instar, code=0, server=server, client=client)
    assert named(result, "WARN") == traits
    assert {"learns", "clients_synchronize", "every_reply_counts"} <= named(result, "PASS")


def test_a_trait_that_is_not_intended_fails_unless_it_is_known(instar):
    listed = [{"relation": "other_weights"}, {"relation": "ignored_arrays", "known_failure": "personal"}]
    keys = {"testing": {"metamorphic": listed, "traits": ["same_rows"]}, "client_lr": 1}
    result = check(instar, code=1, keys=keys, server="unweighted", client="own_bias")
    assert named(result, "FAIL") == {"other_weights"}
    assert len(result.outcomes) == 2
    assert "not told 'client_lr'" in result.out + result.err


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"client": "unseeded"}, "does not repeat itself"),
        ({"client": "raises"}, 'raise KeyError("no such column")'),
        ({"client": "dies"}, "whose process died"),
        ({"client": "listens"}, "off the network"),
        ({"server": "unweighted", "rounds": 1}, "let the app run a further round"),
    ],
)
def test_what_cannot_be_judged_is_no_pass(instar, params, words):
    result = check(instar, code=3, **params)
    assert words in result.out + result.err


def test_an_app_reaches_no_server(instar):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = check(instar, code=3, client="connects", port=server.getsockname()[1])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "off the network" in result.out


def test_the_apps_folder_is_left_as_it_was(instar):
    folder = shutil.copytree(APPS / "planted", instar.folder / "my app")
    (folder / "final_model.txt").write_text("mine")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    need("flwr")
    instar.config("metamorphic", "runs: [{framework: flower, app: my app}]", "--only", "learns", code=0)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_an_older_flower_is_refused(instar):
    (instar.folder / "old/flwr").mkdir(parents=True)
    (instar.folder / "old/flwr/__init__.py").write_text('__version__ = "1.9.0"')
    result = instar.config("metamorphic", config(), code=3, PYTHONPATH=instar.folder / "old")
    assert "needs Flower 1.21 or later, and this is 1.9.0" in result.out


@pytest.mark.parametrize(
    ("app", "keys", "params", "words"),
    [
        ("nowhere", {}, {}, "a folder with a pyproject.toml"),
        ("planted", {}, {"round": 1}, "did you mean 'rounds'?"),
        ("numpy_client", {}, {"fault": "waits"}, "raise num_clients"),
        ("planted", {}, {"server": "waits"}, "raise num_clients"),
        ("planted", {"strategy": "Krum"}, {}, "its own strategy"),
        ("planted", {"defenses": [{"name": "median"}]}, {}, "cannot add median"),
        ("planted", {"testing": {"extra": [{"relation": "zero_rate"}]}}, {}, "unknown relation"),
    ],
)
def test_mistakes_are_named(instar, app, keys, params, words):
    assert words in check(instar, app, code=2, keys=keys, **params).err


def test_only_flower_takes_an_app_and_only_to_test_it(instar):
    assert "only 'instar metamorphic'" in instar.config("run", config(), code=2).err
    assert "would ignore 'app'" in instar.config("metamorphic", "app: my_app", code=2).err
