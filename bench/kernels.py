"""Prints each kernel's share of the measured FMA peak, at batch size 32, with oneDNN beside it."""

import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

BENCH = Path(__file__).resolve().parent
ONEDNN_LIMITS = {"avx512": "AVX512_CORE", "avx2": "AVX2"}
# The reorders to and from oneDNN's preferred layouts are left out, in its favour.
PRIMITIVE_MILLISECONDS = re.compile(r",exec,cpu,(?:convolution|inner_product|matmul),.*,(\S+)$", re.M)


def onednn_seconds(isa: str, models: list[str]) -> list[float]:
    """For each layer, the forward and then the backward pass."""
    log = subprocess.check_output(
        [sys.executable, BENCH / "onednn_layers.py", *models],
        env={**os.environ, "ONEDNN_MAX_CPU_ISA": ONEDNN_LIMITS[isa]},
        text=True,
    )
    return [
        median(sum(map(float, PRIMITIVE_MILLISECONDS.findall(trial))) for trial in one.split("trial\n")[1:])
        / 1e3
        for one in log.split("pass\n")[1:]
    ]


def report(isa: str, timings: str) -> None:
    fields = [line.split("\t") for line in timings.splitlines()]
    (_, _, seconds, amount), *rows = [(group, name, float(s), float(n)) for group, name, s, n in fields]
    peak = amount / seconds
    models = list(dict.fromkeys(row[0] for row in rows if row[0] not in ("values", "table")))
    theirs = iter(onednn_seconds(isa, models))
    print(f"\n{isa}: the FMA peak is {2 * peak / 1e9:.1f} GFLOP/s")
    print(f"{'':26}{'microseconds':>13}{'of peak':>9}{'oneDNN':>9}")
    for group, name, seconds, amount in rows:
        if group != "values":
            is_compared = group in models and not name.startswith("whole")
            beside = f"{amount / next(theirs) / peak:9.0%}" if is_compared else ""
            print(f"{group:8}{name:18}{seconds * 1e6:13.1f}{amount / seconds / peak:9.0%}{beside}")
    print(f"{'':26}{'ns a value':>13}")
    for group, name, seconds, amount in rows:
        if group == "values":
            print(f"{name:26}{seconds / amount * 1e9:13.2f}")


def main() -> None:
    print(__doc__)
    print("Ours include the activation, pooling and a dense layer's update; oneDNN's do not.")
    for isa in ONEDNN_LIMITS:
        done = subprocess.run([BENCH.parent / "build/time_kernels", isa], capture_output=True, text=True)
        if done.returncode == 0:
            report(isa, done.stdout)
        else:
            print(f"\n{isa}: not measured. {done.stderr}", end="")


if __name__ == "__main__":
    main()
