"""instar.check_federated"""

import numpy as np
import pytest

import instar

LABELS = np.arange(300) % 3
IMAGES = np.clip(np.random.default_rng(0).random((300, 8, 8)) / 2 + np.eye(8)[LABELS][:, None] / 2, 0, 1)
CLIENTS, TEST = [(IMAGES[:90], LABELS[:90]), (IMAGES[90:240], LABELS[90:240])], (IMAGES[240:], LABELS[240:])


def make_fedavg(weigh):
    def train(spec):
        def pixels(part):
            x = part["x"] if part["x"].ndim == 3 else part["x"][:, 0, ::4, ::4]
            return x.reshape(-1, 64).astype(float)

        def upload(client, model):
            cuts = range(spec["client_batch_size"], len(client["y"]), spec["client_batch_size"])
            targets = np.eye(spec["num_classes"])[client["y"]]
            batches = list(zip(np.split(pixels(client), cuts), np.split(targets, cuts)))
            for x, wanted in batches * spec["client_epochs"]:
                scores = np.exp(x @ model - (x @ model).max(axis=1, keepdims=True))
                model = model - spec["client_lr"] * x.T @ (scores / scores.sum(1)[:, None] - wanted) / len(x)
            return model

        model = np.zeros((64, spec["num_classes"]))
        for _ in range(spec["num_rounds"]):
            model = np.average([upload(each, model) for each in spec["clients"]], 0, weigh(spec["clients"]))
        accuracy = np.mean((pixels(spec["test"]) @ model).argmax(axis=1) == spec["test"]["y"])
        return {"final": {"accuracy": accuracy}, "weights": model}

    return train


def test_a_correct_closure_passes_on_the_callers_untouched_arrays():
    fedavg = make_fedavg(lambda clients: [len(each["y"]) for each in clients])
    known = {image.tobytes() for image in IMAGES}

    def train(spec):
        for part in (*spec["clients"], spec["test"]):
            assert part["x"].shape[1:] == (8, 8) and {image.tobytes() for image in part["x"]} <= known
        return fedavg(spec)

    result = instar.check_federated(train, clients=CLIENTS, test=TEST, jobs=1)
    result.assert_ok()
    assert result.report["summary"]["PASS"] > 10 and result.report["setup"]["settings"]["num_clients"] == 2


def test_a_mean_that_favours_the_first_client_fails():
    train = make_fedavg(lambda clients: [len(each["y"]) / place for place, each in enumerate(clients, 1)])
    result = instar.check_federated(train, dataset="digits", num_rounds=2, only="mean_of_parts", jobs=1)
    assert result.exit_code == 1 and result.report["setup"]["settings"]["num_rounds"] == 2


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ({}, "either a dataset"),
        ({"dataset": "digits", "clients": CLIENTS, "test": TEST}, "either a dataset"),
        ({"clients": CLIENTS}, "both clients"),
        ({"clients": [(IMAGES.astype(object), LABELS)], "test": TEST}, "dtype object"),
        ({"clients": [(IMAGES.astype("f4"), LABELS)], "test": TEST}, "float32 for client 0"),
        ({"clients": [(IMAGES, LABELS[:9])], "test": TEST}, "client 0 has 300 rows"),
        ({"clients": [(IMAGES[:, :4], LABELS)], "test": TEST}, "the same shape"),
        ({"dataset": "digits", "framework": "reference"}, "takes no 'framework'"),
        ({"dataset": "digits", "num_round": 2}, "num_rounds"),
    ],
)
def test_bad_usage_is_a_value_error(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        instar.check_federated(make_fedavg(len), **arguments)


def test_params_that_are_not_finite_stay_numbers_and_texts_stay_texts():
    def train(spec):
        raise RuntimeError(spec["params"])

    params = {"low": -np.inf, "word": 'say "Infinity" or NaN'}
    assert repr(params) in instar.check_federated(train, dataset="digits", params=params, jobs=1).text
