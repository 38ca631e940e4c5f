"""Cross-validation in which every method meets the same folds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import StandardScaler

from bench.datasets import Floats, Rows
from bench.recordings import Integers
from tussock import BoostingClassifier, ForestClassifier

SEED = 42

Folds = list[tuple[Integers, Integers]]
# Trains on some rows, and returns the classes that it predicts for others.
Method = Callable[[Rows, Floats], NDArray[Any]]


def make_folds(labels: Integers, units: Integers, count: int) -> Folds:
    return list(StratifiedGroupKFold(count, shuffle=True, random_state=SEED).split(labels, labels, units))


def our_trees(learner: str = "boost", **parameters: object) -> Method:
    kind = ForestClassifier if learner == "forest" else BoostingClassifier
    return baseline(lambda: kind(n_jobs=1, **parameters))


def baseline(make: Callable[[], Any]) -> Method:
    return lambda rows, unseen: make().fit(rows.features, rows.labels).predict(unseen)


def standardised(method: Method) -> Method:
    def run(rows: Rows, unseen: Floats) -> NDArray[Any]:
        scaler = StandardScaler().fit(rows.features)
        return method(
            Rows(scaler.transform(rows.features), rows.labels, rows.classes), scaler.transform(unseen)
        )

    return run


def score(method: Method, inputs: Floats, labels: Integers, folds: Folds) -> tuple[float, float]:
    """Accuracy and balanced accuracy, in percent, of all held-out predictions together."""
    predicted = []
    for seen, unseen in folds:
        present, positions = np.unique(labels[seen], return_inverse=True)
        rows = Rows(np.ascontiguousarray(inputs[seen]), positions.astype(np.float32), len(present))
        predicted.append(present[method(rows, np.ascontiguousarray(inputs[unseen])).astype(int)])
    pair = np.concatenate([labels[unseen] for _, unseen in folds]), np.concatenate(predicted)
    return 100 * accuracy_score(*pair), 100 * balanced_accuracy_score(*pair)
