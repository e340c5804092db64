"""The models of src/nn compute what PyTorch computes from the same weights."""

import ctypes
import importlib.util
from ctypes import (
    POINTER,
    Structure,
    byref,
    c_char_p,
    c_double,
    c_float,
    c_size_t,
    c_uint,
    c_uint64,
    c_void_p,
)

import numpy as np
import pytest
from support.programs import RELEASE, need_peer

MODELS = ["LeNet", "MLP", "ConvNet", "Linear"]
ROW_MODELS = ["MLP", "Linear"]
NUMERIC = 0
OPTIMIZERS = ["SGD", "Adam"]


class Tensor(Structure):
    _fields_ = [("name", c_char_p), ("offset", c_size_t), ("size", c_size_t)]


class Model(Structure):
    _fields_ = [
        ("architecture", c_void_p),
        ("channels", c_uint),
        ("features", c_uint),
        ("classes", c_uint),
        ("outputs", c_uint),
        ("n_weights", c_size_t),
        ("n_tensors", c_size_t),
        ("tensors", Tensor * 10),
        ("multiply_adds", c_double),
    ]


class Patch(Structure):
    _fields_ = [("size", c_uint), ("value", c_float), ("at_start", ctypes.c_bool)]


class Sample(Structure):
    _fields_ = [("pixels", c_void_p), ("patch", POINTER(Patch)), ("label", c_uint), ("target", c_float)]


def address(array):
    return c_void_p(array.ctypes.data)


class Batch:
    """Random images; every third carries the patch."""

    def __init__(self, model, n, seed, patch_value=0.75):
        random = np.random.default_rng(seed)
        self.n = n
        self.pixels = random.integers(0, 256, (n, model.channels, 32, 32), dtype=np.uint8)
        self.labels = random.integers(0, model.classes, n)
        self.patch = Patch(5, patch_value)
        self.samples = (Sample * n)()
        for i, sample in enumerate(self.samples):
            sample.pixels, sample.label = address(self.pixels[i]), self.labels[i]
            if i % 3 == 0:
                sample.patch = ctypes.pointer(self.patch)

    def inputs(self):
        images = (self.pixels / 255 - 0.5) / 0.5
        images[::3, :, -self.patch.size :, -self.patch.size :] = self.patch.value
        return images


class Rows:
    """Random rows, with classes or a numeric target."""

    def __init__(self, model, n, seed, patch_value=0.75):
        random = np.random.default_rng(seed)
        self.n = n
        self.rows = random.standard_normal((n, model.features), np.float32)
        targets = random.standard_normal(n, np.float32)
        self.labels = random.integers(0, model.classes, n) if model.classes else targets.astype(float)
        self.patch = Patch(5, patch_value)
        self.samples = (Sample * n)()
        for i, sample in enumerate(self.samples):
            sample.pixels = address(self.rows[i])
            setattr(sample, "label" if model.classes else "target", self.labels[i])
            if i % 3 == 0:
                sample.patch = ctypes.pointer(self.patch)

    def inputs(self):
        rows = self.rows.astype(float)
        rows[::3, -self.patch.size :] = self.patch.value
        return rows


class Ours:
    def __init__(self, name, size, classes, on_rows):
        self.library = ctypes.CDLL(str(RELEASE / "libnn_for_tests.so"))
        describe = self.library.nn_model_describe_rows if on_rows else self.library.nn_model_describe
        describe.restype = Model
        self.library.nn_workspace_new.restype = c_void_p
        self.model = describe(c_size_t(MODELS.index(name)), size, classes)
        self.work = c_void_p(self.library.nn_workspace_new(byref(self.model)))
        self.tensors = self.model.tensors[: self.model.n_tensors]

    def __del__(self):
        self.library.nn_workspace_free(self.work)

    def initial_weights(self):
        weights = np.empty(self.model.n_weights, np.float32)
        self.library.nn_model_initialize(byref(self.model), address(weights), c_uint64(7))
        # Larger than at the start of training, so that the early layers' gradients are not tiny.
        return weights * 2

    def load(self, weights, optimizer, rate):
        self.library.nn_load(self.work, address(weights), OPTIMIZERS.index(optimizer), c_double(rate))

    def step(self, batch):
        self.library.nn_step(self.work, batch.samples, c_size_t(batch.n))
        weights = np.empty(self.model.n_weights, np.float32)
        self.library.nn_store(self.work, address(weights))
        return weights

    def evaluate(self, batch):
        logits = np.empty((batch.n, self.model.outputs), np.float32)
        predictions, losses = np.empty(batch.n, np.uint32), np.empty(batch.n, np.float32)
        inputs = self.work, batch.samples, c_size_t(batch.n)
        self.library.nn_logits(*inputs, address(logits))
        self.library.nn_evaluate(*inputs, address(predictions), address(losses))
        return logits, predictions, losses


class PyTorch:
    """In double, so that any difference is our error."""

    def __init__(self, name, size, classes, on_rows):
        need_peer(importlib.util.find_spec("torch"), "PyTorch")
        self.torch = importlib.import_module("torch")
        self.torch.set_num_threads(1)
        build = importlib.import_module("instar.adapters.pytorch.models").build
        self.network = build(name, (size,) if on_rows else (size, 32, 32), classes or 1).double()
        cross_entropy = self.torch.nn.CrossEntropyLoss(reduction="none")
        self.loss = cross_entropy if classes else lambda outputs, targets: (outputs[:, 0] - targets) ** 2

    def load(self, weights, optimizer, rate):
        vector = self.torch.tensor(weights.astype(float))
        self.torch.nn.utils.vector_to_parameters(vector, self.network.parameters())
        self.optimizer = getattr(self.torch.optim, optimizer)(self.network.parameters(), lr=rate)

    def forward(self, batch):
        logits = self.network(self.torch.tensor(batch.inputs()))
        return logits, self.loss(logits, self.torch.tensor(batch.labels))

    def step(self, batch):
        self.optimizer.zero_grad()
        self.forward(batch)[1].mean().backward()
        self.optimizer.step()
        return self.torch.nn.utils.parameters_to_vector(self.network.parameters()).detach().numpy()

    def evaluate(self, batch):
        logits, losses = (tensor.detach() for tensor in self.forward(batch))
        return logits.numpy(), logits.argmax(1).numpy(), losses.numpy()


def load_both(
    name, size, classes, optimizer="SGD", rate=0.1, edit=lambda weights, tensors: None, on_rows=False
):
    """`size` counts an image's channels or a row's features."""
    ours, theirs = Ours(name, size, classes, on_rows), PyTorch(name, size, classes, on_rows)
    weights = ours.initial_weights()
    edit(weights, ours.tensors)
    ours.load(weights, optimizer, rate)
    theirs.load(weights, optimizer, rate)
    return ours, theirs, weights


def assert_changes_agree(tensors, start, ours, theirs, tolerance):
    for tensor in tensors:
        part = slice(tensor.offset, tensor.offset + tensor.size)
        change = np.linalg.norm(theirs[part] - start[part])
        assert np.linalg.norm(ours[part] - theirs[part]) < tolerance * change, tensor.name


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("channels", "classes", "n"), [(1, 10, 32), (3, 100, 45), (2, 2, 1), (1, 1000, 7)])
def test_outputs_and_gradients(name, channels, classes, n):
    # The rate is so large that a step's change is the gradient, with nothing lost to the weights' rounding.
    ours, theirs, start = load_both(name, channels, classes, rate=2.0**20)
    assert_first_pass_agrees(ours, theirs, start, Batch(ours.model, n, seed=1))


@pytest.mark.parametrize("name", ROW_MODELS)
@pytest.mark.parametrize("classes", [NUMERIC, 2, 13])
@pytest.mark.parametrize(
    ("features", "n"), [(1, 32), (7, 1), (16, 45), (50, 32), (95, 9), (96, 20), (300, 70)]
)
def test_outputs_and_gradients_on_rows(name, features, classes, n):
    ours, theirs, start = load_both(name, features, classes, rate=2.0**20, on_rows=True)
    assert_first_pass_agrees(ours, theirs, start, Rows(ours.model, n, seed=1))


def assert_first_pass_agrees(ours, theirs, start, batch):
    assert [tensor.size for tensor in ours.tensors] == [p.numel() for p in theirs.network.parameters()]
    for actual, expected in zip(ours.evaluate(batch), theirs.evaluate(batch)):
        np.testing.assert_allclose(actual, expected, rtol=2e-6, atol=1e-5)
    assert_changes_agree(ours.tensors, start, ours.step(batch), theirs.step(batch), 1e-5)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("optimizer", "rate"), [("SGD", 0.05), ("Adam", 0.001)])
def test_first_ten_steps(name, optimizer, rate):
    ours, theirs, start = load_both(name, 3, 10, optimizer, rate)
    for seed, n in enumerate([32, 7, 33, 1, 24, 17, 70, 3, 16, 31]):
        batch = Batch(ours.model, n, seed)
        assert_changes_agree(ours.tensors, start, ours.step(batch), theirs.step(batch), 1e-3)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("place", ["first bias", "last bias", "patch"])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_non_finite_values_spread_alike(name, value, place, optimizer):
    def plant(weights, tensors):
        if place != "patch":
            weights[tensors[1 if place == "first bias" else -1].offset + 2] = value

    ours, theirs, _ = load_both(name, 1, 10, optimizer, edit=plant)
    batch = Batch(ours.model, 5, seed=2, patch_value=value if place == "patch" else 1)
    for actual, expected in zip(ours.evaluate(batch), theirs.evaluate(batch)):
        np.testing.assert_allclose(actual, expected, atol=1e-4, equal_nan=True)
    np.testing.assert_array_equal(np.isfinite(ours.step(batch)), np.isfinite(theirs.step(batch)))


@pytest.mark.parametrize("name", ROW_MODELS)
@pytest.mark.parametrize("classes", [NUMERIC, 2, 3])
@pytest.mark.parametrize(("optimizer", "rate"), [("SGD", 0.005), ("Adam", 0.001)])
def test_first_steps_on_rows(name, classes, optimizer, rate):
    ours, theirs, start = load_both(name, 130, classes, optimizer, rate, on_rows=True)
    for seed, n in enumerate([32, 7, 33, 1, 70, 3, 64, 31]):
        batch = Rows(ours.model, n, seed)
        assert_changes_agree(ours.tensors, start, ours.step(batch), theirs.step(batch), 1e-3)


@pytest.mark.parametrize("name", ROW_MODELS)
@pytest.mark.parametrize("classes", [NUMERIC, 2, 3])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_non_finite_feature_spreads_alike(name, classes, value):
    """Also into the weights of a unit that ReLU shut, where the kernels leave finite rows out."""
    ours, theirs, _ = load_both(name, 20, classes, on_rows=True)
    batch = Rows(ours.model, 5, seed=2)
    batch.rows[1, 3] = value
    np.testing.assert_array_equal(np.isfinite(ours.step(batch)), np.isfinite(theirs.step(batch)))


@pytest.mark.parametrize("classes", [NUMERIC, 2])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("tensor", range(4))
def test_a_non_finite_weight_spreads_alike_on_rows(classes, value, tensor):
    def plant(weights, tensors):
        weights[tensors[tensor].offset] = value

    ours, theirs, _ = load_both("MLP", 20, classes, edit=plant, on_rows=True)
    for batch in Rows(ours.model, 5, seed=2), Rows(ours.model, 32, seed=3):
        np.testing.assert_array_equal(np.isfinite(ours.step(batch)), np.isfinite(theirs.step(batch)))
