"""`tussock tune` beside its own defaults, and beside Optuna with XGBoost given the same time."""

import io
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
import xgboost

from bench import datasets
from bench.datasets import ROOT, Rows
from bench.markdown import table
from bench.plan import Plan
from bench.scores import held_out_scores
from bench.sweep.files import write_csv

SECONDS = 60
MOST_ROUNDS = 3000
PATIENCE = 20


def tussock_loss(verb: list[str], seen: Rows, unseen: Rows, folder: Path) -> tuple[float, float]:
    """The loss, and the seconds that the command took."""
    write_csv(seen, folder / "seen.csv")
    write_csv(unseen, folder / "unseen.csv")

    def run(*arguments: str) -> str:
        command = [str(ROOT / "build" / "tussock"), *arguments]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout

    start = time.perf_counter()
    run(*verb, "seen.csv", "-o", "model")
    seconds = time.perf_counter() - start
    predictions = pd.read_csv(io.StringIO(run("predict", "model", "unseen.csv")))
    return held_out_scores(predictions.iloc[:, 1 if seen.classes else 0 :], unseen)["loss"], seconds


def optuna_loss(seen: Rows, unseen: Rows, threads: int) -> tuple[float, float]:
    """TPE on one validation split, with early stopping. The last fit comes on top of the time."""
    start = time.perf_counter()
    training, validation = (xgboost.DMatrix(part.features, part.labels) for part in seen.split(1))
    task: dict[str, Any] = {"objective": "binary:logistic" if seen.classes else "reg:squarederror"}
    if seen.classes > 2:
        task = {"objective": "multi:softprob", "num_class": seen.classes}
    task["nthread"] = threads

    def loss_of(trial: optuna.Trial) -> float:
        trial.suggest_float("eta", 0.02, 0.3, log=True)
        trial.suggest_int("max_depth", 2, 12)
        trial.suggest_float("min_child_weight", 0.01, 30, log=True)
        trial.suggest_float("lambda", 0.01, 30, log=True)
        trial.suggest_float("subsample", 0.5, 1)
        trial.suggest_float("colsample_bytree", 0.2, 1)
        stopping = {"evals": [(validation, "validation")], "early_stopping_rounds": PATIENCE}
        model = xgboost.train(task | trial.params, training, MOST_ROUNDS, **stopping, verbose_eval=False)
        trial.set_user_attr("rounds", model.best_iteration + 1)
        return float(model.best_score)

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(loss_of, timeout=SECONDS)
    rounds = study.best_trial.user_attrs["rounds"]
    model = xgboost.train(task | study.best_params, xgboost.DMatrix(seen.features, seen.labels), rounds)
    seconds = time.perf_counter() - start
    predictions = model.predict(xgboost.DMatrix(unseen.features))
    both = np.column_stack([1 - predictions, predictions]) if seen.classes == 2 else predictions
    return held_out_scores(both, unseen)["loss"], seconds


def tuning(plan: Plan) -> str:
    lines = []
    threads = plan.thread_counts[-1]
    for name in plan.sets():
        if name == "borealtc":  # A random split of its overlapping windows would reward overfitting.
            continue
        seen, unseen = datasets.load(name).split(0)
        defaults, _ = tussock_loss(["train"], seen, unseen, plan.folder)
        ours = tussock_loss(["tune", f"--time={SECONDS}", f"--threads={threads}"], seen, unseen, plan.folder)
        theirs = optuna_loss(seen, unseen, threads)
        lines.append(
            {
                "Input": name,
                "Defaults": f"{defaults:.5g}",
                "Tuned": f"{ours[0]:.5g}",
                "Optuna and XGBoost": f"{theirs[0]:.5g}",
                "Against the defaults": f"{ours[0] / defaults - 1:+.1%}",
                "Against Optuna": f"{ours[0] / theirs[0] - 1:+.1%}",
                "Seconds, ours / theirs": f"{ours[1]:.0f} / {theirs[1]:.0f}",
            }
        )
    return table(lines)
