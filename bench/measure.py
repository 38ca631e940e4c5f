"""Times one contender on one input, in a process of its own so that its peak memory is its own."""

import json
import os
import pickle
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import c_api
from bench.contenders import CONTENDERS
from bench.scores import held_out_scores

MOST_REPEATS = 9
ENOUGH_SECONDS = 3


def timed(
    action: Callable[[], Any],
    after_first: Callable[[], None] = lambda: None,
    enough_seconds: float = ENOUGH_SECONDS,
) -> tuple[float, Any]:
    """The median time, over as many runs as start within `enough_seconds`, and the last result."""
    times: list[float] = []
    while len(times) < MOST_REPEATS and sum(times) < enough_seconds:
        result = None
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            after_first()
    return statistics.median(times), result


def resident_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure_here(job: str, contender: str, data: Path, threads: int) -> dict[str, float]:
    if os.environ.get("TUSSOCK_BENCH_AVX2"):
        c_api.limit_to_avx2()
    with data.open("rb") as file:
        training, held_out = pickle.load(file)
    fit = CONTENDERS[job][contender]()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident_megabytes("VmRSS")
    figures: dict[str, float] = {}
    figures["seconds"], result = timed(
        lambda: fit(training, threads), lambda: figures.update(megabytes=resident_megabytes("VmHWM") - before)
    )
    if callable(result):
        figures["predict_seconds"], predictions = timed(lambda: result(held_out.features))
        figures.update(held_out_scores(predictions, held_out))
    return figures


def measure(job: str, contender: str, data: Path, threads: int) -> dict[str, float]:
    """`data` is a pickled pair of training and held-out rows."""
    # These two pin NumPy's BLAS to an old kernel on some machines, which would slow the peers.
    environment = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    environment["OMP_NUM_THREADS"] = str(threads)
    command = [sys.executable, "-W", "ignore", "-m", "bench.measure", job, contender, str(data), str(threads)]
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    figures: dict[str, float] = json.loads(output.splitlines()[-1])
    print(f"{job}, {data.stem}, {threads} threads, {contender}: {figures['seconds']:.3f} s", file=sys.stderr)
    return figures


if __name__ == "__main__":
    print(json.dumps(measure_here(sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]))))
