"""A federated FAIL on the whole model is cut down, saved, and can be run again."""

import json
import shutil

import numpy as np
import pytest
from support.federated import plugin
from support.programs import ASAN, ROOT, Instar
from verdicts.helpers import federated, program

FILES = {name: f"{name}.npy" for name in ("x", "y", "test_x", "test_y")}
N_CLIENTS, N_ROUNDS, N_ROWS = 5, 3, 60
SIZE = {"data_distribution": "iid", "dataset_partitions": N_CLIENTS, "num_clients": N_CLIENTS}
SAME_MODEL = {"metric": "model", "expect": "exactly_equal"}
VIOLATED_BY = {
    "carries_over": {"relation": "client_order"},
    "unweighted": {"relation": "client_split"},
    "unseeded": {"relation": "repeatable"},
    "halves_server_lr": {
        "relation": "neutral_setting",
        "parameter": "params.server_lr",
        "values": [None, 1.0],
    },
    "log_level_leaks": {
        "relation": "custom",
        "parameter": "params.log_level",
        "values": [0, 1],
        **SAME_MODEL,
    },
}


def fail(instar, run, relation, **keys):
    """The result and the saved folder of a FAIL on data files, which are then deleted."""
    digits = np.loadtxt(ROOT / "data/digits.csv", delimiter=",", skiprows=1, max_rows=2 * N_ROWS)
    x, y = (digits[:, :64] * 15).astype(np.uint8).reshape(-1, 8, 8), digits[:, 64].astype(np.int64)
    for name, array in zip(FILES.values(), (x[:N_ROWS], y[:N_ROWS], x[N_ROWS:], y[N_ROWS:])):
        np.save(instar.folder / name, array)
    result = federated(instar, run, {**relation, "rounds": N_ROUNDS}, dataset=FILES, code=1, **SIZE, **keys)
    for name in FILES.values():
        (instar.folder / name).unlink()
    assert result.statuses == ["FAIL"]
    return result, instar.folder / result.outcomes[0]["evidence"]["counterexample"]


def sides(folder):
    case = json.loads((folder / "case.json").read_text())
    return case["source"], case["followup"]


def rows_of(side):
    return [row for client in side["clients"] for row in client["rows"]]


def assert_shrunk(result, folder):
    assert "Shrunk from" in result.out
    x, y = np.load(folder / "x.npy"), np.load(folder / "y.npy")
    assert len(x) == len(y)
    for side in sides(folder):
        assert 1 <= side["settings"]["num_rounds"] < N_ROUNDS
        assert 1 <= len({client["id"] for client in side["clients"]}) == len(side["clients"]) < N_CLIENTS
        assert 1 <= len(rows_of(side)) < N_ROWS / 2 and set(rows_of(side)) <= set(range(len(y)))


def edit_program(instar, old, new):
    path = instar.folder / "fl.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("fault", VIOLATED_BY)
def test_a_fail_is_shrunk_and_replays_until_the_program_is_mended(instar, fault):
    result, folder = fail(instar, program(instar, fault), VIOLATED_BY[fault])
    assert_shrunk(result, folder)
    assert instar("replay", folder, code=1).statuses == ["FAIL"]
    moved = shutil.move(folder, instar.folder / "else where")
    assert instar("replay", moved, code=1).statuses == ["FAIL"]
    edit_program(instar, "MODE = sys.argv[1]", "MODE = 'correct'")
    assert instar("replay", moved, code=0).statuses == ["PASS"]


def test_a_fail_on_the_simulator_is_shrunk_and_replays(instar_release):
    masks = [plugin("secure_aggregation", mask_scale=5000, exact=False)]
    relation = {"relation": "secagg_lossless", "values": [1, 2]}
    result, folder = fail(instar_release, {}, relation, defenses=masks, model_name="MLP", client_lr=0.05)
    assert_shrunk(result, folder)
    moved = shutil.move(folder, instar_release.folder / "else where")
    assert instar_release("replay", moved, code=1).statuses == ["FAIL"]


def test_an_idle_knob_is_saved_whole_and_replays(instar):
    relation = {"relation": "knob_matters", "parameter": "params.mu", "values": [0.5, 1.0]}
    result, folder = fail(instar, program(instar, "correct"), relation)
    assert "Shrunk from" not in result.out
    for side in sides(folder):
        size = len(side["clients"]), side["settings"]["num_rounds"], len(rows_of(side))
        assert size == (N_CLIENTS, N_ROUNDS, N_ROWS)
    assert instar("replay", folder, code=1).statuses == ["FAIL"]
    edit_program(instar, '.get("server_lr")', '.get("mu")')
    assert instar("replay", folder, code=0).statuses == ["PASS"]


def test_a_pass_saves_no_counterexample(instar):
    (outcome,) = federated(instar, program(instar, "correct"), "client_order", code=0).outcomes
    assert not outcome["evidence"].get("counterexample") and not list(instar.folder.rglob("case.json"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    instar = Instar(ASAN, tmp_path_factory.mktemp("saved"))
    return fail(instar, program(instar, "carries_over"), VIOLATED_BY["carries_over"])[1]


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "case")


def test_a_shrunk_case_still_shows_the_relations_change(folder):
    source, followup = sides(folder)
    assert len(source["clients"]) > 1 and followup["clients"] == source["clients"][::-1]


@pytest.mark.parametrize("name", ["case.json", "x.npy", "y.npy"])
def test_a_cut_or_missing_file_is_refused(instar, folder, name):
    whole = (folder / name).read_bytes()
    for length in (len(whole) - 5, 20, 0):
        (folder / name).write_bytes(whole[:length])
        assert instar("replay", folder, code=2).err
    (folder / name).unlink()
    assert instar("replay", folder, code=2).err


def test_labels_that_do_not_fit_the_rows_are_refused(instar, folder):
    labels = np.load(folder / "y.npy")
    for damaged in (labels[:-1], labels - 1000):
        np.save(folder / "y.npy", damaged)
        assert instar("replay", folder, code=2).err


@pytest.mark.parametrize("side", ["source", "followup"])
def test_a_damaged_side_is_refused(instar, folder, side):
    case = json.loads((folder / "case.json").read_text())
    whole = case[side]
    bad_rows = ([len(np.load(folder / "y.npy"))], [-1], [2**40], [0.5], ["0"], 3, None)
    for damaged in (
        None,
        [],
        {"clients": whole["clients"]},
        {"settings": whole["settings"]},
        {**whole, "settings": {**whole["settings"], "num_rounds": -1}},
        *({**whole, "clients": clients} for clients in ([], [3], "all")),
        *({**whole, "clients": [{"id": 0, "rows": rows}]} for rows in bad_rows),
    ):
        (folder / "case.json").write_text(json.dumps({**case, side: damaged}))
        assert instar("replay", folder, code=2).err, damaged
