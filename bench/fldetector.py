"""How often fldetector flags honest clients, and how often it finds attackers.

    python bench/fldetector.py [SEEDS]

Ten clients train the MLP on digits. The defense has its defaults, so it tests in each of rounds 50 to 59,
until it flags somebody. Where there is an attack, clients 0 and 1 make it, under half as many seeds.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

INSTAR = Path(__file__).resolve().parents[1] / "build/instar"
FIRST_TEST, ATTACKERS = 50, [0, 1]
SHARED = {
    "name": "flags",
    "dataset": "digits",
    "dataset_partitions": 10,
    "model_name": "MLP",
    "num_rounds": FIRST_TEST + 9,
    "client_lr": 0.05,
    "max_test_data_size": 16,
    "defenses": [{"name": "fldetector"}],
}
SCENARIOS: list[tuple[str, str | None, dict[str, Any]]] = [
    ("iid", None, {}),
    ("dirichlet", None, {}),
    ("iid", "gaussian", {"sigma": 0.01}),
    ("iid", "sign_flip", {}),
    ("iid", "label_flip", {}),
    ("iid", "backdoor", {}),
    ("iid", "little_is_enough", {"z": 1.5}),
]


def train(seeds: int, distribution: str, attack: str | None, params: dict[str, Any]) -> list[Any]:
    config = {
        **SHARED,
        "data_distribution": distribution,
        "attacks": [{"name": attack, "params": params, "target_clients": ATTACKERS}] if attack else [],
        "runs": [{"seed": seed, "partition_seed": seed} for seed in range(seeds)],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "flags.yaml").write_text(json.dumps(config))
        command = [str(INSTAR), "run", "flags.yaml", "-j1", "-o", "."]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return list(json.loads(Path(folder, "flags_run.json").read_text())["runs"])


def main(most_seeds: int) -> None:
    print(
        "| Shards | Attack | Attackers flagged | Honest clients flagged "
        "| Runs with a false flag | Those in round 50 |"
    )
    print("| --- " * 6 + "|")
    for distribution, attack, params in SCENARIOS:
        seeds = most_seeds // 2 if attack else most_seeds
        runs = train(seeds, distribution, attack, params)
        attackers = set(ATTACKERS if attack else [])
        last = [set(run["final"]["fldetector_detected_clients"]) for run in runs]
        first = [set(run["history"][str(FIRST_TEST)]["fldetector_detected_clients"]) for run in runs]
        cells = [
            distribution,
            " ".join([attack or "none", *(f"{key} {value}" for key, value in params.items())]),
            f"{sum(len(ids & attackers) for ids in last)} of {seeds * len(attackers)}" if attack else "",
            f"{sum(len(ids - attackers) for ids in last)} of {seeds * (10 - len(attackers))}",
            *(f"{sum(bool(ids - attackers) for ids in flags)} of {seeds}" for flags in (last, first)),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
