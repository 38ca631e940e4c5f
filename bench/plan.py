"""What a run was asked to cover, and the rows in which suites report times."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import datasets
from bench.contenders import CONTENDERS
from bench.datasets import Rows
from bench.measure import measure


@dataclass(frozen=True)
class Plan:
    folder: Path
    thread_counts: list[int]
    only_sets: list[str] | None
    only_peers: list[str] | None

    def shapes(self, *names: str) -> list[str]:
        return [name for name in names if self.only_sets is None or name in self.only_sets]

    def sets(self, *shapes: str) -> list[str]:
        return self.shapes(*shapes, *(datasets.REAL_SETS if datasets.SHARED.is_dir() else []))

    def contenders(self, names: Iterable[str]) -> list[str]:
        """The first two always run."""
        return [n for at, n in enumerate(names) if at < 2 or self.only_peers is None or n in self.only_peers]

    @contextmanager
    def saved(self, name: str, rows: tuple[Rows, Rows]) -> Iterator[Path]:
        """Training and held-out rows, in a file for `measure`."""
        data = self.folder / f"{name}.pickle"
        data.write_bytes(pickle.dumps(rows))
        yield data
        data.unlink()

    def race(self, job: str, name: str, rows: tuple[Rows, Rows]) -> Iterator[tuple[int, dict[str, Any]]]:
        """For each thread count, every contender's figures."""
        names = self.contenders(CONTENDERS[job])
        with self.saved(name, rows) as data:
            for threads in self.thread_counts:
                yield threads, {contender: measure(job, contender, data, threads) for contender in names}


def timing_row(name: str, threads: int, figures: dict[str, Any], key: str = "seconds") -> dict[str, str]:
    seconds = {contender: figure[key] for contender, figure in figures.items()}
    (_, our_time), *peers = seconds.items()
    row = {"Input": name, "Threads": str(threads), **{n: f"{value:.3g}" for n, value in seconds.items()}}
    row[f"Against {peers[0][0]}"] = f"{peers[0][1] / our_time:.1f}x"
    if len(peers) > 1:
        row["Against the fastest"] = f"{min(value for _, value in peers) / our_time:.1f}x"
    return row
