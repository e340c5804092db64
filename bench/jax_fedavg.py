"""The second baseline: FedAvg with SGD, compiled by JAX, in whichever of several forms is fastest.

The work is Instar's: shuffled batches of 32 with a last short one, and the test loss and accuracy each round.
"""

import time
from functools import partial
from typing import Any, Callable

import jax
import jax.numpy as jnp
import numpy as np

BATCH = 32
Array = Any
Model = list[tuple[Array, Array]]  # Each layer's weights and biases.
Rows = tuple[Array, Array]  # Inputs and labels.
Round = Callable[[Model, Rows, Array], Model]  # The last is each client's rows, in their order.


def initial_model(name: str, features: int, classes: int) -> Model:
    random = np.random.default_rng(786)

    def draw(fan_in: int, *shape: int) -> Array:
        return jnp.float32(random.uniform(-1, 1, shape) / np.sqrt(fan_in))

    layers = {"MLP": [(features, 128), (128, classes)], "Linear": [(features, classes)]}[name]
    return [(draw(n, n, m), draw(n, m)) for n, m in layers]


def logits(model: Model, x: Array) -> Array:
    for weights, biases in model[:-1]:
        x = jax.nn.relu(x @ weights + biases)
    return x @ model[-1][0] + model[-1][1]


def cross_entropy(outputs: Array, y: Array) -> Array:
    return -jnp.take_along_axis(jax.nn.log_softmax(outputs), y[:, None], 1).mean()


@jax.jit
def score(model: Model, test: Rows) -> tuple[Array, Array]:
    outputs = logits(model, test[0])
    return (outputs.argmax(1) == test[1]).mean(), cross_entropy(outputs, test[1])


def step(rate: float, model: Model, train: Rows, batch: Array) -> Any:
    x, y = train[0][batch], train[1][batch]
    gradient = jax.grad(lambda model: cross_entropy(logits(model, x), y))(model)
    return jax.tree.map(lambda weights, slope: weights - rate * slope, model, gradient)


def epoch(rate: float, model: Model, train: Rows, order: Array) -> Any:
    whole = len(order) // BATCH * BATCH
    batches = order[:whole].reshape(-1, BATCH)
    model, _ = jax.lax.scan(lambda model, batch: (step(rate, model, train, batch), None), model, batches)
    return step(rate, model, train, order[whole:]) if whole < len(order) else model


def forms(rate: float) -> dict[str, Round]:
    """The shards are of one size, so FedAvg is a plain mean."""
    one_step, one_epoch = jax.jit(partial(step, rate)), jax.jit(partial(epoch, rate))
    mean = jax.jit(lambda models: jax.tree.map(lambda *each: sum(each) / len(each), *models))

    def by_step(model: Model, train: Rows, orders: Array) -> Any:
        models = [model] * len(orders)
        for client, order in enumerate(orders):
            for first in range(0, len(order), BATCH):
                models[client] = one_step(models[client], train, order[first : first + BATCH])
        return mean(models)

    def by_epoch(model: Model, train: Rows, orders: Array) -> Any:
        return mean([one_epoch(model, train, order) for order in orders])

    def by_round(over_clients: Any, model: Model, train: Rows, orders: Array) -> Any:
        models = over_clients(partial(epoch, rate, model, train), orders)
        return jax.tree.map(lambda stacked: stacked.mean(0), models)

    return {
        "a step compiled": by_step,
        "an epoch compiled": by_epoch,
        "a round compiled": jax.jit(partial(by_round, jax.lax.map)),
        "a round compiled, clients vectorized": jax.jit(partial(by_round, lambda f, each: jax.vmap(f)(each))),
    }


class Baseline:
    """Making one copies the data and compiles and tries every form, so that `run` does neither."""

    def __init__(self, train: Rows, test: Rows, config: dict[str, Any]) -> None:
        self.train, self.test = ((jnp.float32(x), jnp.int32(y)) for x, y in (train, test))
        self.initial = initial_model(config["model_name"], train[0].shape[1], int(train[1].max()) + 1)
        self.n_rounds, shard = config["num_rounds"], len(train[1]) // config["dataset_partitions"]
        self.shards = np.arange(config["num_clients"] * shard, dtype=np.int32).reshape(-1, shard)
        self.forms = forms(config["client_lr"])
        # The first of each form's runs compiles it.
        self.trials = {name: min(self.time(name, 1)[0] for _ in range(3)) for name in self.forms}
        self.form = min(self.trials, key=self.trials.__getitem__)

    def time(self, form: str, n_rounds: int) -> tuple[float, float]:
        model, random, start = self.initial, np.random.default_rng(0), time.process_time()
        for _ in range(n_rounds):
            model = self.forms[form](model, self.train, random.permuted(self.shards, axis=1))
            accuracy, _ = map(float, score(model, self.test))
        return time.process_time() - start, accuracy

    def run(self) -> tuple[float, float]:
        """Returns the CPU seconds and the final accuracy."""
        return self.time(self.form, self.n_rounds)
