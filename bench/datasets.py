"""The benchmark's inputs: three made-up shapes, and the public sets where they are present."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float32]

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"

# Training rows, features, classes.
SHAPES = {
    "paper": (5_600, 60, 9),
    "wide": (20_000, 373, 4),
    "tall": (1_000_000, 28, 2),
    "tall-200k": (200_000, 28, 2),
}
# File, label column, whether there is a header.
TABLES: dict[str, tuple[str, str | int, bool]] = {
    "higgs": ("higgs.tsv", 0, False),
    "mammography": ("mammography.csv", 6, False),
    "housing": ("housing.csv", "median_house_value", True),
    "letter": ("letter.csv", "lettr", True),
    "shuttle": ("shuttle.csv", "Class", True),
    "isolet": ("isolet.csv", "label", True),
    "cover": ("cover.csv", "label", True),
}
REAL_SETS = [*TABLES, "borealtc"]


@dataclass(frozen=True)
class Rows:
    """`classes` is 0 for regression; otherwise labels are class positions."""

    features: Floats
    labels: Floats
    classes: int

    def take(self, chosen: NDArray[np.intp]) -> "Rows":
        return Rows(np.ascontiguousarray(self.features[chosen]), self.labels[chosen], self.classes)

    def split(self, seed: int) -> tuple["Rows", "Rows"]:
        """Holds out every fifth row of each class, after a shuffle."""
        random = np.random.default_rng(seed)
        order = random.permutation(len(self.labels))
        if self.classes:
            order = order[np.argsort(self.labels[order], kind="stable")]
        held_out = np.zeros(len(order), dtype=bool)
        held_out[order[4::5]] = True
        return self.take(np.flatnonzero(~held_out)), self.take(np.flatnonzero(held_out))


def make_shape(training_rows: int, columns: int, classes: int, seed: int = 0) -> Rows:
    """Correlated features, every third one skewed, and a noisy non-linear label."""
    random = np.random.default_rng(seed)
    rows = training_rows * 5 // 4
    factors = random.standard_normal((rows, 8), dtype=np.float32)
    mixing = random.standard_normal((8, columns), dtype=np.float32) / np.float32(np.sqrt(8))
    features = 0.7 * (factors @ mixing + random.standard_normal((rows, columns), dtype=np.float32))
    used = features[:, random.permutation(columns)[:20]]
    terms = np.hstack([np.tanh(used), used * np.roll(used, 1, axis=1) / 2, np.sin(2 * used) / 2])
    scores = terms @ random.standard_normal((terms.shape[1], classes), dtype=np.float32) / 2
    scores += random.gumbel(size=scores.shape) - scores.mean(axis=0)
    features[:, ::3] = np.exp(features[:, ::3])
    return Rows(features.astype(np.float32), scores.argmax(axis=1).astype(np.float32), classes)


def from_frame(frame: pd.DataFrame, label: str | int, regression: bool = False) -> Rows:
    """Text columns are left out, so that every library sees the same numbers."""
    features = frame.drop(columns=label).select_dtypes("number").to_numpy(np.float32)
    labels, classes = (frame[label], []) if regression else pd.factorize(frame[label], sort=True)
    return Rows(np.ascontiguousarray(features), np.asarray(labels, np.float32), len(classes))


def borealtc_features() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "features.csv"
        source = SHARED / "terrain" / "borealtc"
        command = [ROOT / "build" / "tussock", "features", source, "--recipe", "statistics", "-o", table]
        subprocess.run([str(word) for word in command], check=True, capture_output=True)
        return from_frame(pd.read_csv(table).drop(columns="recording"), "label")


def load(name: str) -> Rows:
    if name in SHAPES:
        return make_shape(*SHAPES[name])
    if name == "borealtc":
        return borealtc_features()
    file, label, has_header = TABLES[name]
    separator = "\t" if file.endswith(".tsv") else ","
    frame = pd.read_csv(SHARED / "tables" / file, sep=separator, header=0 if has_header else None)
    return from_frame(frame, label, regression=name == "housing")
