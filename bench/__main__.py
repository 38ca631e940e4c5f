"""Runs the suites, prints their tables, and on request puts them in docs/benchmarks.md."""

import argparse
import os
import platform
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from bench import c_api
from bench.chart import draw_chart
from bench.datasets import ROOT, SHARED
from bench.markdown import write_section
from bench.plan import Plan
from bench.suites import FURTHER_SUITES, SUITES
from bench.sweep.race import sweep

PEERS = [
    "xgboost-cpu",
    "lightgbm",
    "catboost",
    "scikit-learn",
    "scikit-learn-intelex",
    "ydf",
    "imbalanced-learn",
    "tl2cgen",
    "onnxruntime",
    "pyarrow",
    "optuna",
]


def describe_run(as_avx2: bool, arguments: list[str]) -> str:
    details = subprocess.run(["lscpu"], check=True, capture_output=True, text=True).stdout
    model = re.findall(r"Model name:\s+(.*)", details)[0]
    vectors = "AVX-512" if "avx512f" in details else "AVX2" if "avx2" in details else platform.machine()
    return (
        f"*{len(os.sched_getaffinity(0))} cores of {model} with {vectors}"
        f"{', Tussock on AVX2 only' if as_avx2 else ''}: `{' '.join(['./run bench', *arguments])}`*\n\n"
    )


def describe_versions(_: Plan) -> str:
    return f"Python {platform.python_version()}; {', '.join(f'{peer} {version(peer)}' for peer in PEERS)}.\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description="Times Tussock beside its peers.")
    parser.add_argument(
        "suites",
        nargs="*",
        metavar="SUITE",
        help=f"by default {', '.join(SUITES)}; also {', '.join(FURTHER_SUITES)}",
    )
    parser.add_argument("--sweep", action="store_true", help="race seeded random jobs instead")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="of the sweep; by default a new one"
    )
    parser.add_argument("--jobs", type=int, default=42, help="in the sweep")
    parser.add_argument("--only", nargs="+", type=int, help="only these numbers of the sweep's jobs")
    parser.add_argument("--sets", nargs="+", help="only these inputs")
    parser.add_argument("--peers", nargs="*", help="only these of the further peers")
    parser.add_argument("--threads", nargs="+", type=int, default=sorted({1, len(os.sched_getaffinity(0))}))
    parser.add_argument("--avx2", action="store_true", help="time Tussock without AVX-512")
    parser.add_argument("--write", action="store_true", help="rewrite docs/benchmarks.md and its chart")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - {*SUITES, *FURTHER_SUITES}:
        parser.error(f"there is no suite {unknown.pop()}")
    if arguments.avx2:
        os.environ["TUSSOCK_BENCH_AVX2"] = "1"
        c_api.limit_to_avx2()
    if not SHARED.is_dir():
        print("The public data sets are not in ../shared/data; running the shapes only.", file=sys.stderr)

    page = ROOT / "docs" / "benchmarks.md"
    with tempfile.TemporaryDirectory() as folder:
        plan = Plan(Path(folder), arguments.threads, arguments.sets, arguments.peers)
        numbers = arguments.only or list(range(arguments.jobs))
        parts: dict[str, Callable[[Plan], str]] = {
            **SUITES,
            **FURTHER_SUITES,
            "versions": describe_versions,
            "sweep": lambda _: sweep(plan, arguments.seed, numbers),
        }
        for name in ["versions", *(["sweep"] if arguments.sweep else arguments.suites or SUITES)]:
            text = ("" if name == "versions" else describe_run(arguments.avx2, sys.argv[1:])) + parts[name](
                plan
            )
            print(f"## {name}\n\n{text}", flush=True)
            if arguments.write:
                write_section(page, name, text)
                page.with_name("speed.svg").write_text(draw_chart(page.read_text()))


main()
