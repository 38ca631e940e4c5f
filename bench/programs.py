"""The suites that time whole programs on files: reading CSV, several processes, and the serial shares."""

import os
import subprocess
import time
from functools import partial
from pathlib import Path

import pyarrow.csv

from bench import c_api, datasets
from bench.datasets import ROOT
from bench.markdown import table
from bench.measure import timed
from bench.plan import Plan, timing_row
from bench.sweep.files import write_csv

TUSSOCK = ROOT / "build" / "tussock"
REPEATS = 3
GIGABYTE_ROWS = 3_400_000


def run(*command: object) -> tuple[float, float]:
    """Of the quickest run: its seconds, and the peak megabytes of its largest process."""
    runs = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        # A child of this process would start with this process's peak.
        watched = ["time", "--format", "%M", *map(str, command)]
        result = subprocess.run(watched, check=True, capture_output=True, text=True)
        runs.append((time.perf_counter() - start, int(result.stderr.split()[-1]) / 1024))
    return min(runs)


def written(rows: datasets.Rows, path: Path) -> Path:
    write_csv(rows, path)
    os.sync()
    return path


def reading(plan: Plan) -> str:
    rows = datasets.make_shape(GIGABYTE_ROWS, 28, 2).split(0)[0]
    file = written(rows, plan.folder / "large.csv")
    lines = []
    for threads in plan.thread_counts:
        pyarrow.set_cpu_count(threads)
        options = pyarrow.csv.ReadOptions(use_threads=threads > 1)
        figures = {
            "Tussock": {"seconds": timed(partial(c_api.BRIDGE.read_table, bytes(file), threads))[0]},
            "pyarrow": {"seconds": timed(partial(pyarrow.csv.read_csv, file, options))[0]},
        }
        lines.append(timing_row(f"{file.stat().st_size / 1e9:.2f} GB", threads, figures))
    _, megabytes = run(TUSSOCK, "train", file, "-o", plan.folder / "model", "--n-estimators", 5)
    file.unlink()
    return (
        f"Seconds to read {len(rows.labels):,} rows of 29 numbers:\n\n{table(lines)}\n"
        f"`tussock train` on that file peaks at {megabytes:.0f} MB. Its features are "
        f"{rows.features.nbytes >> 20} MB as float32, and {rows.features.size >> 20} MB as bins.\n"
    )


def processes(plan: Plan) -> str:
    if not (ROOT / "build" / "libtussock_mpi.so").exists():
        return "This build has no MPI.\n"
    file = written(datasets.load("tall").split(0)[0], plan.folder / "tall.csv")
    training = [TUSSOCK, "train", file, "-o", plan.folder / "model", "--threads", 1]
    launcher = ["mpirun", "--allow-run-as-root", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "-n", 2]
    runs = {"1": run(*training), "2": run(*launcher, *training)}
    file.unlink()
    return table(
        [
            {
                "Processes": count,
                "Seconds, from file to model": f"{seconds:.2f}",
                "Speed-up": f"{runs['1'][0] / seconds:.2f}x",
                "Peak MB in each": f"{megabytes:.0f}",
            }
            for count, (seconds, megabytes) in runs.items()
        ]
    )


def scaling(_: Plan) -> str:
    return subprocess.run(
        [ROOT / "build" / "tussock_scaling"], check=True, capture_output=True, text=True
    ).stdout
