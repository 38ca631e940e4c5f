"""Draws a job, and makes up its data."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from bench.datasets import Floats, Rows

KINDS = ("smooth", "few-valued", "skewed", "sorted", "mostly missing", "categorical", "sparse")
INTERFACES = ("C++", "C", "Python", "command line")
MOST_HELD_OUT_ROWS = 20_000
MOST_CELLS = 60_000_000
MOST_CELLS_IN_A_FILE = 8_000_000
# Roughly, in nanoseconds of XGBoost's time on one thread. It bounds a job by cutting its rounds.
MOST_WORK = 4e9
LEAST_ROUNDS = 10


@dataclass(frozen=True)
class Job:
    """`classes` is 0 for regression. `leaves` above 0 means leaf-wise growth, without a limit on depth."""

    seed: int
    rows: int
    columns: int
    classes: int
    kind: str
    forest: bool
    rounds: int
    depth: int
    leaves: int
    row_share: float
    column_share: float
    validated: bool
    interface: str
    threads: int

    def describe(self) -> str:
        growth = f"{self.leaves} leaves" if self.leaves else f"depth {self.depth}"
        parts = [
            f"{self.rows:,} x {self.columns:,} {self.kind}",
            f"{self.classes} classes" if self.classes else "regression",
            f"forest of {self.rounds}" if self.forest else f"{self.rounds} rounds, {growth}",
            *(["sampled"] if self.row_share < 1 or self.column_share < 1 else []),
            *(["validated"] if self.validated else []),
        ]
        return ", ".join(parts)


@dataclass(frozen=True)
class Data:
    """Features are a CSR matrix if the kind is sparse. `levels` has each categorical column's count."""

    seen: Rows
    unseen: Rows
    levels: dict[int, int]


def work_per_round(job: Job) -> float:
    cells = job.rows * job.columns * (0.05 if job.kind == "sparse" else 1)
    if job.forest:
        return 60 * job.rows * math.sqrt(job.columns) * math.log2(job.rows) / 6
    trees = job.classes if job.classes > 2 else 1
    nodes = min(job.leaves or 2**job.depth, job.rows / trees / 12 + 2)
    return trees * (cells * (2 + math.log2(nodes)) + 60 * job.rows + 1500 * nodes * job.columns)


def draw_job(seed: int, number: int, thread_counts: list[int]) -> Job:
    """Sizes are even on a log scale. Those that are too much work even in few rounds are drawn again."""
    random = np.random.default_rng([seed, number])

    def spread(low: int, high: int) -> int:
        return round(math.exp(random.uniform(math.log(low), math.log(high))))

    kind, interface = KINDS[number % len(KINDS)], INTERFACES[random.integers(len(INTERFACES))]
    forest = kind not in ("categorical", "sparse") and random.random() < 0.25
    sampled = not forest and random.random() < 0.3
    validated = not forest and random.random() < 0.3
    if interface in ("C", "C++") and (validated or kind in ("categorical", "sparse")):
        interface = "Python"
    rows = spread(200, 10_000_000)
    for attempt in range(1, 10_000):
        rows = rows if attempt % 100 else rows // 2
        job = Job(
            seed=int(random.integers(2**31)),
            rows=rows,
            columns=spread(50 if kind == "sparse" else 3, 5_000),
            classes=int(random.choice([0, 2, min(spread(3, 100), rows // 20)])),
            kind=kind,
            forest=forest,
            rounds=100,
            depth=int(random.integers(2, 15)),
            leaves=spread(8, 255) if random.random() < 0.25 else 0,
            row_share=float(random.choice([0.5, 0.8, 1])) if sampled else 1,
            column_share=float(random.choice([0.3, 0.8])) if sampled else 1,
            validated=validated,
            interface=interface,
            threads=int(random.choice(thread_counts)),
        )
        rounds = min(job.rounds, int(MOST_WORK / work_per_round(job)))
        cells = job.rows * job.columns * (0.1 if kind == "sparse" else 1)
        if rounds >= LEAST_ROUNDS and cells <= (
            MOST_CELLS_IN_A_FILE if interface == "command line" else MOST_CELLS
        ):
            return Job(**{**vars(job), "rounds": rounds})
    raise ValueError(f"no job fits seed {seed}")


def labels_from(signal: Floats, classes: int, random: np.random.Generator) -> Floats:
    """A noisy non-linear function of up to 20 columns of unit variance."""
    terms = np.hstack([np.tanh(signal), signal * np.roll(signal, 1, axis=1) / 2, np.sin(2 * signal) / 2])
    scores = terms @ random.standard_normal((terms.shape[1], max(classes, 1)), dtype=np.float32)
    scores *= 2 / scores.std()
    if not classes:
        return np.asarray(scores[:, 0] + random.standard_normal(len(scores)), np.float32)
    labels = (scores - scores.mean(axis=0) + random.gumbel(size=scores.shape)).argmax(axis=1)
    labels[: 2 * classes] = np.arange(2 * classes) % classes  # Every library wants each class present.
    return np.asarray(labels, np.float32)


def sparse_features(rows: int, columns: int, random: np.random.Generator) -> tuple[Any, Floats]:
    """As with words, a column is rarer the later it comes."""
    entries = int(rows * max(3, columns * random.uniform(0.005, 0.05)))
    places = random.integers(rows, size=entries), (columns * random.random(entries) ** 2).astype(np.int32)
    features = sparse.csr_matrix((random.exponential(size=entries), places), (rows, columns), np.float32)
    return features, np.asarray(features[:, :20].toarray(), np.float32)


def make_data(job: Job) -> Data:
    random = np.random.default_rng(job.seed)
    rows = job.rows + min(max(job.rows // 4, 500), MOST_HELD_OUT_ROWS)
    levels: dict[int, int] = {}
    if job.kind == "sparse":
        features, signal = sparse_features(rows, job.columns, random)
    else:
        features = random.standard_normal((rows, job.columns), dtype=np.float32)
        features += random.standard_normal((rows, 1), dtype=np.float32) / 2
        if job.kind == "sorted":
            features[: job.rows] = features[np.argsort(features[: job.rows, 0])]
        if job.kind == "mostly missing":
            shares = random.uniform(0.6, 0.98, job.columns).astype(np.float32)
            features[random.random(features.shape, dtype=np.float32) < shares] = np.nan
        signal = np.nan_to_num(features[:, :20])
        if job.kind == "skewed":
            features = np.exp(2 * features)
        if job.kind == "few-valued":
            tops = random.choice([1, 1, 2, 4, 9, 30], job.columns).astype(np.float32)
            features = np.clip(np.round((features / 5 + np.float32(0.4)) * tops), 0, tops)
        for column in range(0, job.columns if job.kind == "categorical" else 0, 2):
            count = levels[column] = int(random.choice([3, 8, 20, 50, 200]))
            ranks = np.clip((features[:, column] / 5 + 0.5) * count, 0, count - 1).astype(int)
            features[:, column] = random.permutation(count)[ranks]
    labels = labels_from(signal, job.classes, random)
    seen, unseen = (
        Rows(features[at], labels[at], job.classes) for at in (slice(job.rows), slice(job.rows, rows))
    )
    return Data(seen, unseen, levels)
