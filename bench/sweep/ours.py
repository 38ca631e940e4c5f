"""A job through each of Tussock's interfaces. All give the same model."""

import ctypes
import subprocess
from collections.abc import Callable
from typing import Any

import pandas as pd

import tussock
from bench import c_api
from bench.contenders import RATE
from bench.datasets import ROOT, Rows
from bench.sweep.files import Files
from bench.sweep.jobs import Data, Job


def parameters(job: Job) -> dict[str, Any]:
    shared = {"n_estimators": job.rounds, "n_jobs": job.threads}
    if job.forest:
        return {**shared, "max_features": "sqrt"}
    growth = {"max_depth": 0, "max_leaves": job.leaves, "grow_policy": "lossguide"}
    return {
        **shared,
        **(growth if job.leaves else {"max_depth": job.depth}),
        "learning_rate": RATE,
        "subsample": job.row_share,
        "colsample_bytree": job.column_share,
    }


def text_parameters(job: Job) -> dict[str, Any]:
    objective = {0: "reg:squarederror", 2: "binary:logistic"}.get(job.classes, "multi:softprob")
    return {**parameters(job), "learner": "forest" if job.forest else "boost", "objective": objective}


def with_categories(rows: Rows, levels: dict[int, int]) -> Any:
    if not levels:
        return rows.features
    columns = {
        f"f{at}": pd.Categorical.from_codes(column.astype(int), range(levels[at])) if at in levels else column
        for at, column in enumerate(rows.features.T)
    }
    return pd.DataFrame(columns)


def through_python(job: Job, data: Data) -> Callable[[], Any]:
    """The action returns a function that predicts the held-out rows."""
    kind = getattr(
        tussock, ("Forest" if job.forest else "Boosting") + ("Classifier" if job.classes else "Regressor")
    )
    seen, unseen = with_categories(data.seen, data.levels), with_categories(data.unseen, data.levels)
    validation = {"eval_set": [(unseen, data.unseen.labels)]} if job.validated else {}

    def fit() -> Callable[[], Any]:
        model = kind(**parameters(job)).fit(seen, data.seen.labels, **validation)
        return lambda: (model.predict_proba if job.classes else model.predict)(unseen)

    return fit


def through_cpp(job: Job, data: Data) -> None:
    settings = " ".join(f"{name} {value}" for name, value in text_parameters(job).items()).encode()
    rows = data.seen
    c_api.BRIDGE.train_dense(
        rows.features.ctypes, *map(ctypes.c_size_t, rows.features.shape), rows.labels.ctypes, settings
    )


def through_command_line(job: Job, data: Data, files: Files) -> None:
    command: list[Any] = [ROOT / "build" / "tussock", "train", files.seen, "-o", files.model]
    command += [f"--{name.replace('_', '-')}={value}" for name, value in text_parameters(job).items()]
    command += ["--eval-set", files.unseen] if job.validated else []
    command += ["--categorical", ",".join(f"f{at}" for at in data.levels)] if data.levels else []
    subprocess.run(command, check=True, capture_output=True)


def action(job: Job, data: Data, files: Files | None) -> Callable[[], Any]:
    if files:
        return lambda: through_command_line(job, data, files)
    if job.interface == "C":
        return lambda: c_api.train(data.seen, text_parameters(job))
    return through_python(job, data) if job.interface == "Python" else lambda: through_cpp(job, data)
