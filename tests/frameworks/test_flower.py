import ipaddress
import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.federated import SMALL, check, plugin, with_base
from support.frameworks import (
    ONE_JOB,
    POISON,
    UNEQUAL,
    assert_keeps_the_relations,
    assert_same_model,
    copy_networks,
    need,
    processes_using,
)
from support.programs import plant_other_instars

FLOWER = {"framework": "flwr"}


@pytest.fixture
def flower(instar):
    need("torch", "flwr", "ray")
    shutil.copy(Path(__file__).with_name("strategies.py"), instar.folder)
    copy_networks(instar.folder)
    return instar


def test_strategies_give_the_models_of_our_rules(flower):
    median, masks = (
        {"defenses": [plugin("median")]},
        {"defenses": [plugin("secure_aggregation", mask_scale=1)]},
    )
    own = {"model": "networks.py:with_dropout", "attacks": POISON[:2]}
    # Flower's wrappers clip before an attack on the upload, and norm_clip after it.
    clipped = {"attacks": [], "defenses": [plugin("norm_clip", clip_norm=0.05)]}
    pairs = [
        ({}, {}),
        (own, own),
        (clipped, {"attacks": [], "strategy": "strategies.py:clips_on_clients"}),
        (clipped, {"attacks": [], "strategy": "strategies.py:legacy_clips_on_clients"}),
        ({}, {"strategy": "strategies.py:LegacyMean"}),
        ({}, {"strategy": "FedProx", "params": {"proximal_mu": 0}}),
        (masks, masks),
        (median, {"strategy": "fedmedian"}),
        (median, {"strategy": "strategies.py:make_median"}),
        (median, {"strategy": {"name": "FedTrimmedAvg", "params": {"beta": 0}}, "params": {"beta": 0.4}}),
        (
            {"defenses": [plugin("krum")]},
            {"strategy": {"name": "Krum", "params": {"num_malicious_nodes": 1}}},
        ),
    ]
    others = [{"strategy": "strategies.py:Crashing"}, {"strategy": "FedProx", "params": {"proximal_mu": 5}}]
    runs = [run for ours, theirs in pairs for run in (ours, {**FLOWER, **theirs})]
    runs = [{**FLOWER, **run} for run in others] + runs
    config = {**SMALL, **UNEQUAL, "num_clients": 5, "attacks": POISON, "runs": runs}
    # Ray's actors must import the embedded package too.
    done = flower.config("run", config, *ONE_JOB, PYTHONPATH=plant_other_instars(flower.folder))
    crashed, pulled, *agreeing = done.report["runs"]
    assert "KeyError: 'no such layer'" in json.dumps(crashed)
    assert abs(pulled["final"]["loss"] - agreeing[0]["final"]["loss"]) > 1e-3
    for ours, theirs in zip(agreeing[::2], agreeing[1::2]):
        assert_same_model(ours["final"], theirs["final"])


def test_a_round_in_which_no_client_trains_is_an_error(flower):
    runs = [
        {"params": {"fraction_train": 0.5}},
        {"strategy": "strategies.py:SkipsSecondRound"},
        {"strategy": "strategies.py:LegacyChoosesNobody"},
    ]
    config = {**SMALL, **FLOWER, "runs": runs}
    sampled, skipping, idle = map(json.dumps, flower.config("run", config, *ONE_JOB, code=3).report["runs"])
    assert "without any client's upload" not in sampled and "accuracy" in sampled
    assert "ended round 2 without any client's upload" in skipping
    assert "ended round 1 without any client's upload" in idle


def test_fedavg_keeps_the_relations(flower):
    assert_keeps_the_relations(flower, "flower")


def test_a_faulty_strategy_is_caught(flower):
    relations = [{"relation": name} for name in ("client_order", "client_split", "outlier_bound")]
    relations.append({"relation": "knob_matters", "parameter": "params.momentum", "values": [0, 0.9]})
    done = check(flower, *relations, **FLOWER, strategy="strategies.py:Faulty", arguments=ONE_JOB, code=1)
    assert done.statuses == ["FAIL"] * len(relations)


@pytest.mark.parametrize(
    ("strategy", "params", "relation", "reason"),
    [
        ("FedAvg", {}, "outlier_bound", "FedAvg is not a robust rule"),
        ("FedAvg", {"fraction_train": 0.5}, "client_split", "trains only some of the clients"),
        ("fedMEDIAN", {}, "client_split", "FedMedian gives each client one vote"),
        ("FedTrimmedAvg", {}, "outlier_bound", "rejects no outlier"),
        ("Krum", {}, "client_split", "Krum picks one client"),
        ("Krum", {"num_malicious_nodes": 1}, "client_order", "the closest two tie"),
    ],
)
def test_a_relation_that_does_not_apply_is_skipped(instar, strategy, params, relation, reason):
    done = check(instar, {"relation": relation}, **FLOWER, strategy=strategy, params=params)
    assert done.statuses == ["SKIP"] and reason in done.outcomes[0]["detail"]


def mistake(instar, case):
    return instar.config("run", with_base(case + "\nframework: flwr"), code=2).err


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("strategy: FedMedain", "FedMedian"),
        ("strategy: FedXgbBagging", "not supported"),
        ("strategy: Bulyan\nparams: {num_malicious_nodes: 1}", "= 7 clients train, and here 4 do"),
        ("strategy: Bulyan\nparams: {fraction_train: 0.5}", "= 3 clients train, and here 2 do"),
        ("strategy: mine.py", "needs a file and a class"),
        ("strategy: [FedAvg, Krum]", "needs one name"),
        ("strategy: {name: Krum, parms: {}}", "'params'"),
        ("defenses: [{name: median}]\nstrategy: Krum", "median merges the clients' uploads"),
        ("defenses: [{name: mpc_aggregation}]\nstrategy: mine.py:Mine", "nothing to aggregate"),
    ],
)
def test_mistakes_are_refused_before_flower_starts(instar, case, message):
    said = mistake(instar, case)
    assert "config.yaml:1:" in said and message in said


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("strategy: strategies.py:Falty", "did you mean 'Faulty'?"),
        ("strategy: FedTrimmedAvg\nparams: {betta: 0.1}", "did you mean 'beta'?"),
    ],
)
def test_a_class_or_parameter_that_does_not_exist_is_a_mistake(flower, case, message):
    said = mistake(flower, case)
    assert "config.yaml:1:" in said and message in said


@pytest.mark.parametrize(
    ("version", "message"),
    [
        ("1.21.0", "needs Flower 1.23 or later, and this is 1.21.0"),
        ("2.0.0", "run_simulation, which Flower 2.0.0 no longer has"),
    ],
)
def test_a_flower_that_is_too_old_or_too_new_is_refused(instar, version, message):
    package = instar.folder / "other" / "flwr"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(f"__version__ = '{version}'\n")
    (package / "simulation.py").touch()
    done = instar.config("run", {**SMALL, **FLOWER}, code=3, PYTHONPATH=package.parent)
    assert message in done.out and "-m pip install 'flwr[simulation]" in done.out


def tcp_addresses(pids):
    """Both ends of each socket that these processes hold, apart from a listener's unset peer."""
    # Processes and descriptors come and go meanwhile, which find takes in its stride.
    listing = ["find", *(f"/proc/{pid}/fd" for pid in pids), "-printf", "%l\n"]
    held = subprocess.run(listing, capture_output=True, text=True).stdout.splitlines()
    for table in Path("/proc/net").glob("tcp*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            for end in row[1 : 2 if row[3] == "0A" else 3] if f"socket:[{row[9]}]" in held else []:
                raw = bytes.fromhex(end.partition(":")[0])
                address = ipaddress.ip_address(b"".join(raw[i : i + 4][::-1] for i in range(0, len(raw), 4)))
                yield getattr(address, "ipv4_mapped", None) or address


def test_stays_on_loopback_and_leaves_nothing_after_ctrl_c(flower):
    home, temporary = flower.folder / "home", flower.folder / ("a long name " * 9)
    for folder in (home, temporary):
        folder.mkdir()
    (flower.folder / "config.yaml").write_text(json.dumps({**SMALL, **FLOWER, "num_rounds": 10000}))
    command = [flower.path, "run", "config.yaml", *map(str, ONE_JOB)]
    environment = flower.environment(TMPDIR=temporary, HOME=home)
    with subprocess.Popen(command, cwd=flower.folder, env=environment) as running:
        try:
            while running.poll() is None and not list(temporary.glob("*/rows-*")):
                time.sleep(0.1)
            pids = processes_using(temporary)
            addresses = list(tcp_addresses(pids))
            programs = subprocess.run(
                ["cat", *(f"/proc/{pid}/comm" for pid in pids)], capture_output=True
            ).stdout
            logs = {path.name for path in temporary.glob("*/session_2*/logs/*")}
        finally:
            running.send_signal(signal.SIGINT)
    assert b"raylet" in programs and "raylet.out" in logs and "dashboard.log" not in logs
    assert addresses and all(address.is_loopback for address in addresses)
    assert running.returncode in (130, -signal.SIGINT)
    assert not [pid for pid in pids if pid in processes_using(temporary)]
    assert not list(temporary.iterdir()) and not list(home.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["FedAvg", "FedAdagrad", "FedMedian"])
def test_a_built_in_strategy_passes_the_default_suite(flower, strategy):
    config = {"dataset": "digits", "model_name": "MLP", **FLOWER, "strategy": strategy}
    flower.config("metamorphic", config, "-j1", code=0)
