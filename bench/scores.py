"""Held-out scores, from predictions in any library's shape."""

from typing import Any

import numpy as np
from sklearn.metrics import f1_score, r2_score

from bench.datasets import Rows


def held_out_scores(predictions: Any, rows: Rows) -> dict[str, float]:
    """`loss` is log loss or RMSE, and `score` is accuracy or R2."""
    predictions = np.asarray(predictions, np.float64).reshape(len(rows.labels), -1)
    if not rows.classes:
        values = predictions[:, 0]
        return {"loss": np.sqrt(np.mean((values - rows.labels) ** 2)), "score": r2_score(rows.labels, values)}
    labels = rows.labels.astype(int)
    chosen = predictions.argmax(axis=1)
    return {
        "loss": -np.log(np.maximum(predictions[np.arange(len(labels)), labels], 1e-15)).mean(),
        "score": np.mean(chosen == labels),
        "macro_f1": f1_score(labels, chosen, average="macro"),
    }
