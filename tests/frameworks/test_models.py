"""Models that are not built in: the user's own, torchvision's and the Hub's."""

import copy
import importlib
import json
import runpy

import numpy as np
import pytest
from support.federated import SMALL, plugin
from support.frameworks import ONE_JOB, copy_networks, need, save_arrays, save_tokens

TINY_BERT = {
    "model_type": "bert",
    **{"vocab_size": 40, "hidden_size": 8, "intermediate_size": 8},
    **{"num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 16},
}


@pytest.fixture
def user(instar):
    need("torch")
    copy_networks(instar.folder)
    return instar


def save_hub_model(folder, name, config):
    (folder / name).mkdir()
    (folder / name / "config.json").write_text(json.dumps(config))
    return f"hf:{name}"


def fedavg(make, outputs, clients, test):
    """Two rounds of one full batch. Returns the test loss, and the sum of the distinct real tensors."""
    torch = importlib.import_module("torch")
    regression = outputs == 1
    measure = torch.nn.MSELoss() if regression else torch.nn.CrossEntropyLoss()
    torch.manual_seed(786)
    model = make((3, 2), outputs)
    model.eval()(torch.tensor(test[0]))
    for _ in range(2):
        states = []
        for x, y in clients:
            own = copy.deepcopy(model).train()
            measure(own(torch.tensor(x))[0], torch.tensor(y)).backward()
            torch.optim.SGD(own.parameters(), lr=0.5).step()
            states.append((own.state_dict(), len(y) / sum(len(y) for _, y in clients)))
        real = [name for name, tensor in model.state_dict().items() if tensor.is_floating_point()]
        mean = {name: sum(state[name] * share for state, share in states) for name in real}
        model.load_state_dict(mean, strict=False)
    total = sum(mean[name].sum().item() for name in real if not name.startswith("middle."))
    return measure(model.eval()(torch.tensor(test[0]))[0], torch.tensor(test[1])).item(), total


def test_own_models_train_as_in_plain_pytorch(user):
    rng = np.random.default_rng(1)
    x, sites = rng.normal(size=(40, 3, 2)).astype(np.float32), np.arange(30) < 9
    classes, numbers = rng.integers(3, size=40), x[:, 0, 0] + rng.normal(size=40).astype(np.float32)
    numbers = (numbers - numbers[:30].mean()) / numbers[:30].std()  # As Instar would scale it.
    np.save(user.folder / "sites.npy", sites)
    data = [
        save_arrays(user.folder, name, x[:30].astype(np.float64), y[:30], x[30:].astype(np.float64), y[30:])
        for name, y in [("classes", classes), ("numbers", numbers)]
    ]
    watched = {"metrics": ["per_client"], "attacks": [plugin("membership_inference")]}
    runs = [
        {"dataset": data[0], "framework": "pytorch", **watched},
        {"dataset": data[1], "framework": "reference"},
        {"dataset": data[0], "defenses": [plugin("mpc_aggregation")], "server_batch_size": 3},
        {"dataset": data[0], "client_batch_size": 4},  # Each client's last batch is one row.
        {"dataset": data[0], "model_name": "networks.py:CannotEvaluate"},
        *(
            {"dataset": dataset, "model": model, "framework": framework, "client_lr": 0.05}
            for dataset, model in zip(data, ["MLP", "Linear"])
            for framework in ("reference", "pytorch")
        ),
    ]
    config = {"model": "networks.py:Unusual", "num_rounds": 2, "client_lr": 0.5, "runs": runs}
    config.update(data_distribution="natural", partition_by="sites.npy")
    done = user.config("run", config, *ONE_JOB, code=3)
    on_classes, on_numbers, masked, short, broken, *built_in = (run["final"] for run in done.report["runs"])

    make = runpy.run_path(str(user.folder / "networks.py"))["Unusual"]
    for final, y, outputs in [(on_classes, classes, 3), (masked, classes, 3), (on_numbers, numbers, 1)]:
        clients = [(x[:30][sites == site], y[:30][sites == site]) for site in (False, True)]
        expected = fedavg(make, outputs, clients, (x[30:], y[30:]))
        assert (final["loss"], final["gm_weight_sum"]) == pytest.approx(expected, abs=1e-4)
    assert 0 < on_classes["per_client_acc_min"] < 1 and 0 < on_classes["membership_inference_auc"] < 1
    assert short["loss"] > 0 and broken == {} and "KeyError: 'no such statistic'" in done.out
    for ours, theirs in zip(built_in[::2], built_in[1::2]):
        assert theirs["loss"] == pytest.approx(ours["loss"], abs=1e-5)
    assert done.out.count("no model 'networks.py:Unusual', so it trains in PyTorch") == 1
    assert done.report["runs"][1]["framework"] == "pytorch"


@pytest.mark.parametrize(
    ("data", "correct", "faulty", "relation"),
    [
        ("images", "normalized", "forgets_statistics", "buffers_follow"),
        ("text", "BagOfWords", "AlwaysDrops", "test_rows_add_up"),
    ],
)
def test_the_default_suite_passes_a_model_and_fails_its_fault(
    instar_release, data, correct, faulty, relation
):
    need("torch")
    user = instar_release
    copy_networks(user.folder)
    config = {"dataset": "digits" if data == "images" else save_tokens(user.folder), "framework": "pytorch"}
    config["defenses"] = [plugin("norm_clip")] if data == "images" else []  # Buffers count towards the norm.
    done = user.config("metamorphic", {**config, "model": f"networks.py:{correct}"}, *ONE_JOB, code=0)
    assert {each["relation"]: each["status"] for each in done.outcomes}[relation] == "PASS"
    config["model"] = f"networks.py:{faulty}"
    done = user.config("metamorphic", config, "--only", relation, *ONE_JOB, code=1)
    assert [each["relation"] for each in done.outcomes if each["status"] == "FAIL"] == [relation]


def test_named_models_train(user):
    need("torchvision", "transformers")
    text = {"dataset": save_tokens(user.folder), "model": save_hub_model(user.folder, "bert", TINY_BERT)}
    runs = [
        {**text, "optimizer": "Adam", "client_lr": 0.02, "client_epochs": 3, "num_rounds": 2},
        {"dataset": "digits", "model": "mobilenetv3", "dataset_partitions": 200, "max_test_data_size": 8},
    ]
    done = user.config("run", {"num_clients": 2, "num_rounds": 1, "runs": runs}, *ONE_JOB, code=0)
    bert, mobile = done.report["runs"]
    assert bert["final"]["accuracy"] > 0.7
    assert mobile["params"]["model_name"] == "MobileNetV3"
    assert mobile["final"]["loss"] == pytest.approx(np.log(10), abs=0.5)


def test_a_model_that_moves_both_runs_to_pytorch_leaves_nothing_to_compare(user):
    runs = [{"framework": "reference"}, {"framework": "pytorch"}]
    config = {**SMALL, "model_name": "networks.py:normalized", "num_rounds": 1, "runs": runs}
    assert user.config("diff", config, *ONE_JOB).statuses == ["SKIP"]


def make_learner(folder, name, shape=(3, 2)):
    """In this process, as each mistake would cost a worker's start."""
    training = importlib.import_module("instar.adapters.pytorch.training")
    rows = {"form": "raw", "dtype": "<f4", "shape": shape, "target": "class", "outputs": 3}
    settings = {"model_name": name, "is_built_in": False, "folder": str(folder), "rows": rows}
    settings.update(seed=0, device="cpu")
    return training.Learner(settings, training.initial_model(settings)[1])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nets.py:make", "there is no Python file 'nets.py'"),
        ("networks.py:normalised", "did you mean 'normalized'"),
        ("networks.py:takes_no_shape", r"cannot be called as takes_no_shape\(input_shape, num_classes\)"),
        ("networks.py:forgets_to_return", "must return a torch.nn.Module, and gave NoneType"),
        ("networks.py:has_nothing_to_train", "no parameter to train"),
        ("networks.py:one_output_short", r"the shape \(2, 3\) for a batch of \(2, 3, 2\), and gave \(2, 2\)"),
        ("hf:.", "no config.json could be read"),
    ],
)
def test_a_mistake_in_the_model_is_named(user, name, message):
    mistake = importlib.import_module("instar.worker.failures").Mistake
    with pytest.raises(mistake, match=f"^model '{name}'.*{message}"):
        make_learner(user.folder, name).outputs(importlib.import_module("torch").zeros(2, 3, 2))


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("model: 'hf:'", "needs a model's id or folder"),
        ("model: []", "model is an empty list"),
        ("model: MLP\nmodel_name: MLP", "are one setting"),
    ],
)
def test_a_mistake_in_the_models_name_is_refused_at_once(instar, case, message):
    said = instar.config("run", f"{case}\ndataset: digits\n", code=2).err
    assert "config.yaml:1:" in said and message in said
