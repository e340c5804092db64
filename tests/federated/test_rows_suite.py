"""The default suite, and counterexamples, for a program on a table, a numeric target and token ids."""

import numpy as np
import pytest
from support.federated import plugin
from support.programs import ROOT
from support.rows import save_raw, table, token_rows

PROGRAM = ROOT / "tests/federated/switchable.py"
NOISE = [plugin("gradient_noise", clip_norm=1.0, sigma=0.001)]


def data_keys(folder, kind):
    if kind == "tokens":  # The program stops on any value that is no id.
        return {"dataset": save_raw(folder, *token_rows())}
    if kind == "unscaled":  # It diverges at the suite's usual rates.
        rng = np.random.default_rng(0)
        x = rng.normal([60, 130], [12, 15], (200, 2))
        return {"dataset": save_raw(folder, x, x @ [3, 1] + rng.normal(0, 10, 200))}
    return {"classes": table(), "number": table("age"), "one_column": table(ignore=["pressure", "ward"])}[
        kind
    ]


def run(instar, kind, switch, *arguments, code, **keys):
    program = {"framework": "python", "function": f"{PROGRAM}:train", "params": {"switch": switch}}
    config = {**data_keys(instar.folder, kind), **program, "testing": {"traits": []}, **keys}
    return instar.config("metamorphic", config, "-j1", *arguments, code=code, OPENBLAS_NUM_THREADS=1)


@pytest.mark.parametrize(
    ("kind", "keys"), [("one_column", {"defenses": NOISE}), ("unscaled", {}), ("tokens", {})]
)
def test_a_correct_program_passes_with_no_trait(instar_release, kind, keys):
    outcomes = run(instar_release, kind, None, code=0, **keys).outcomes
    assert {outcome["status"] for outcome in outcomes} == {"PASS", "SKIP"}
    passed = {outcome["relation"] for outcome in outcomes if outcome["status"] == "PASS"}
    assert passed >= {
        "learns",
        "mean_of_parts",
        "accuracy_is_test",
        "test_rows_add_up",
        "metrics_follow_model",
    }


@pytest.mark.parametrize(
    ("kind", "switch", "relation", "keys"),
    [
        ("classes", "unweighted", "mean_of_parts", {}),
        ("classes", "noise_doubled", "noise_size", {"defenses": NOISE}),
        ("classes", "sizes_sorted", "client_order", {}),
        ("number", "labels_shuffled", "learns", {}),
        ("number", "never_loads", "clients_synchronize", {}),
        ("number", "scores_training_rows", "accuracy_is_test", {}),
        ("number", "batch_means", "test_rows_add_up", {}),
        ("number", "scores_last_client", "metrics_follow_model", {}),
        ("tokens", "unweighted", "mean_of_parts", {}),
    ],
)
def test_a_planted_fault_fails(instar_release, kind, switch, relation, keys):
    outcomes = run(instar_release, kind, switch, "--only", relation, code=1, **keys).outcomes
    assert [each["relation"] for each in outcomes if each["status"] == "FAIL"] == [relation]


@pytest.mark.parametrize("kind", ["number", "tokens"])
def test_a_counterexample_holds_the_rows_and_replays_without_their_files(instar, kind):
    listed = {"metamorphic": [{"relation": "client_split"}]}
    run(instar, kind, "unweighted", code=1, testing=listed)
    (folder,) = (instar.folder / "reports").glob("*_counterexamples/*")
    x, y = np.load(folder / "x.npy"), np.load(folder / "y.npy")
    if kind == "tokens":
        assert x.dtype == np.int32 and {row.tobytes() for row in x} <= {
            row.tobytes() for row in token_rows()[0]
        }
    else:
        assert y.dtype == np.float32 and y.min() > 20
    for path in instar.folder.glob("*.npy"):
        path.unlink()
    instar("replay", folder, "-j1", code=1)
    np.save(folder / "test_x.npy", np.load(folder / "test_x.npy")[:, 1:])
    assert "wrong type or shape" in instar("replay", folder, code=2).err
