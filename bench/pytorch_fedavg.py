"""The baseline: FedAvg in eager PyTorch on one thread, with tensors in memory and no DataLoader.

Arguments: MNIST's folder and a config. Prints the seconds, without import and loading, and the accuracy.
"""

import gzip
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
import yaml
from torch.nn import functional

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
from instar.adapters.pytorch import models as pytorch_models

BATCH, TEST_BATCH, TEST_ROWS = 32, 256, 2048


@dataclass
class Workload:
    model: str
    clients: int
    rounds: int
    rate: float
    partitions: int


def read_idx(path: Path, header_size: int) -> torch.Tensor:
    return torch.tensor(np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header_size))


def read_split(folder: Path, prefix: str) -> tuple[torch.Tensor, torch.Tensor]:
    images = read_idx(folder / f"{prefix}-images-idx3-ubyte.gz", 16).reshape(-1, 1, 28, 28)
    images = functional.interpolate(images.float(), size=32, mode="bilinear").div_(127.5).sub_(1)
    return images, read_idx(folder / f"{prefix}-labels-idx1-ubyte.gz", 8).long()


class Baseline:
    def __init__(self, mnist: Path) -> None:
        torch.set_num_threads(1)
        self.images, self.labels = read_split(mnist, "train")
        self.test_images, self.test_labels = (part[:TEST_ROWS] for part in read_split(mnist, "t10k"))

    def train(self, network: torch.nn.Module, rows: torch.Tensor, rate: float) -> None:
        optimizer = torch.optim.SGD(network.parameters(), lr=rate)
        for batch in rows.split(BATCH):
            optimizer.zero_grad()
            logits = network(self.images.index_select(0, batch))
            functional.cross_entropy(logits, self.labels.index_select(0, batch)).backward()
            optimizer.step()

    def evaluate(self, network: torch.nn.Module) -> tuple[float, float]:
        with torch.inference_mode():
            logits = torch.cat([network(batch) for batch in self.test_images.split(TEST_BATCH)])
            accuracy = (logits.argmax(1) == self.test_labels).float().mean()
            return float(accuracy), float(functional.cross_entropy(logits, self.test_labels))

    def run(self, workload: Workload) -> tuple[float, float]:
        """Returns the seconds taken and the final accuracy."""
        torch.manual_seed(0)
        start = time.perf_counter()
        network, size = pytorch_models.build(workload.model), len(self.labels) // workload.partitions
        weights = torch.nn.utils.parameters_to_vector(network.parameters()).detach()
        # The parameters become views of one vector, so that loading and averaging are one call each.
        local = weights.clone()
        torch.nn.utils.vector_to_parameters(local, network.parameters())
        for _ in range(workload.rounds):
            total = torch.zeros_like(weights)
            for client in range(workload.clients):
                local.copy_(weights)
                self.train(network, client * size + torch.randperm(size), workload.rate)
                total.add_(local, alpha=1 / workload.clients)
            weights = total
            local.copy_(weights)
            accuracy, _ = self.evaluate(network)
        return time.perf_counter() - start, accuracy


def main() -> None:
    baseline, config = Baseline(Path(sys.argv[1])), yaml.safe_load(Path(sys.argv[2]).read_text())
    keys = "model_name", "num_clients", "num_rounds", "client_lr", "dataset_partitions"
    workload = Workload(*({"dataset_partitions": 100, **config}[key] for key in keys))
    # The first calls import modules and compile kernels, which is not to be timed.
    baseline.run(replace(workload, clients=1, rounds=1))
    print(*baseline.run(workload))


if __name__ == "__main__":
    main()
