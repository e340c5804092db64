"""Times `build/instar` beside FedAvg compiled by JAX: the least CPU time of runs that take turns on one core.

Run it through bench/against_jax, with MNIST in $INSTAR_DATA_DIR/mnist.
"""

import argparse
import gzip
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import jax
import numpy as np
import yaml
from jax_fedavg import Baseline, Rows

BENCH = Path(__file__).resolve().parent
TEST_ROWS = 2048
TABLE_ROWS, TABLE_COLUMNS = 100_000, 50


def read_mnist(folder: Path, prefix: str) -> Rows:
    def read(name: str, header_size: int) -> Any:
        content = gzip.decompress((folder / f"{prefix}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_size)

    images = read("images-idx3", 16).reshape(-1, 28, 28).astype(np.float32)
    images = jax.image.resize(images, (len(images), 32, 32), "bilinear") / 127.5 - 1
    return images.reshape(len(images), -1), read("labels-idx1", 8)


def write_table(path: Path, n_classes: int) -> Rows:
    """Normal deviates with four decimals, in equal classes that no plane separates."""
    random = np.random.default_rng(0)
    x = random.standard_normal((TABLE_ROWS, TABLE_COLUMNS)).round(4)
    score = x @ random.standard_normal(TABLE_COLUMNS) / 7 + x[:, 0] * x[:, 1]
    y = np.searchsorted(np.quantile(score, np.arange(1, n_classes) / n_classes), score)
    header = ",".join([*(f"x{i}" for i in range(TABLE_COLUMNS)), "y"])
    formats = ["%.4f"] * TABLE_COLUMNS + ["%d"]
    np.savetxt(path, np.column_stack([x, y]), formats, ",", header=header, comments="")
    return x, y


def run_instar(config: dict[str, Any], folder: Path) -> tuple[float, float]:
    """Returns the whole process's CPU seconds and the final accuracy."""
    shutil.rmtree(folder / "reports", ignore_errors=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [str(BENCH.parent / "build/instar"), "run", "-j1", "config.yaml"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"instar ended with {done.returncode}:\n{done.stderr}")
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    run = json.loads(next(folder.glob("reports/*_run.json")).read_text())["runs"][0]
    return seconds, run["final"]["accuracy"]


def compare(name: str, model: str, train: Rows, test: Rows, folder: Path, repeats: int) -> None:
    config = {**yaml.safe_load((BENCH / f"{name}.yaml").read_text()), "model_name": model}
    baseline = Baseline(train, (test[0][:TEST_ROWS], test[1][:TEST_ROWS]), config)
    # One round of one client leaves next to nothing but starting and loading.
    least = {**config, "num_rounds": 1, "num_clients": 1}
    trials = [(baseline.run(), run_instar(config, folder), run_instar(least, folder)) for _ in range(repeats)]
    (theirs, their_accuracy), (whole, accuracy), (short, _) = map(min, zip(*trials))
    n_trainings = config["num_rounds"] * config["num_clients"]
    training = (whole - short) * n_trainings / (n_trainings - 1)
    print(f"{name}.yaml, {model}, {train[1].max() + 1} classes")
    print(f"  JAX {theirs:.2f} s with {baseline.form}, accuracy {their_accuracy:.3f}")
    print(f"  Instar, the whole process  {whole:5.2f} s  {theirs / whole:.2f}x, accuracy {accuracy:.3f}")
    print(f"  Instar, less its loading   {training:5.2f} s  {theirs / training:.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each case (default: 3)")
    parser.add_argument("--only", choices=["mlp", "table"])
    arguments = parser.parse_args()
    mnist = Path(os.environ.get("INSTAR_DATA_DIR", "")).resolve() / "mnist"
    if not mnist.is_dir():
        parser.error("set INSTAR_DATA_DIR to the folder that holds mnist/")
    os.environ["INSTAR_DATA_DIR"] = str(mnist.parent)
    # Before JAX's first computation, which sizes its thread pool.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.only != "table":
            compare(
                "mlp", "MLP", read_mnist(mnist, "train"), read_mnist(mnist, "t10k"), folder, arguments.repeats
            )
        if arguments.only != "mlp":
            cut = TABLE_ROWS * 4 // 5
            for model, n_classes in (("MLP", 2), ("MLP", 3), ("MLP", 10), ("Linear", 2)):
                x, y = write_table(folder / "table.csv", n_classes)
                compare("table", model, (x[:cut], y[:cut]), (x[cut:], y[cut:]), folder, arguments.repeats)


if __name__ == "__main__":
    main()
