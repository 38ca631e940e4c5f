"""Each suite runs one comparison and returns it as Markdown."""

import pickle
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import tussock
from bench import datasets, programs, signals
from bench.contenders import Fit, sklearn_forest, tussock_boost, tussock_forest, xgboost_boost
from bench.datasets import Rows
from bench.jobs import jobs
from bench.markdown import table
from bench.measure import measure, timed
from bench.plan import Plan, timing_row
from bench.prediction import prediction
from bench.scores import held_out_scores
from bench.tuning import tuning

SPLITS = 5
BOOSTING_SHAPES = ("paper", "wide", "tall")


def training(job: str, shapes: tuple[str, ...], quality: str, plan: Plan) -> str:
    times, details, predictions = [], [], []
    for name in plan.sets(*shapes):
        for threads, figures in plan.race(job, name, datasets.load(name).split(0)):
            times.append(timing_row(name, threads, figures))
            predictions.append(timing_row(name, threads, figures, "predict_seconds"))
        details.append(
            {"Input": name, **{n: f"{f[quality]:.5g} / {f['megabytes']:.0f} MB" for n, f in figures.items()}}
        )
    return (
        f"Seconds to train:\n\n{table(times)}\n"
        f"Held-out {'loss' if quality == 'loss' else 'accuracy or R2'}, and peak memory added by training on "
        f"{plan.thread_counts[-1]} threads:\n\n{table(details)}\n"
        f"Seconds for each library to predict the held-out rows with its own model:\n\n{table(predictions)}"
    )


def mean_scores(fit: Fit, rows: Rows, threads: int) -> dict[str, float]:
    splits = [rows.split(seed) for seed in range(SPLITS)]
    scores = [held_out_scores(fit(seen, threads)(unseen.features), unseen) for seen, unseen in splits]
    return {key: statistics.mean(score[key] for score in scores) for key in scores[0]}


def boosting_quality(plan: Plan) -> str:
    lines = []
    for name in plan.sets():
        loss = partial(mean_scores, rows=datasets.load(name), threads=plan.thread_counts[-1])
        our_loss, their_loss = loss(tussock_boost())["loss"], loss(xgboost_boost())["loss"]
        excess = our_loss / their_loss - 1
        allowed = 0.01
        if excess > allowed:
            nearby = [their_loss, *(loss(xgboost_boost(bins))["loss"] for bins in (254, 255, 257, 258))]
            allowed = max(allowed, (max(nearby) - min(nearby)) / their_loss)
        lines.append(
            {
                "Input": name,
                "Tussock": f"{our_loss:.5g}",
                "XGBoost": f"{their_loss:.5g}",
                "Difference": f"{excess:+.2%}",
                "Allowed": f"{allowed:.1%}",
                "Level": "yes" if excess <= allowed else "NO",
            }
        )
    return table(lines)


def forest_quality(plan: Plan) -> str:
    lines = []
    for name in plan.sets():
        line = {"Input": name}
        rows = datasets.load(name)
        for contender, fit in (("Tussock", tussock_forest()), ("scikit-learn", sklearn_forest())):
            scores = mean_scores(fit, rows, plan.thread_counts[-1])
            line[f"{contender}: accuracy or R2"] = f"{scores['score']:.4f}"
            line[f"{contender}: macro-F1"] = f"{scores['macro_f1']:.4f}" if rows.classes else ""
        lines.append(line)
    return table(lines)


def forest_file(plan: Plan) -> str:
    rows, _ = datasets.load("tall-200k").split(0)
    our_file, their_file = plan.folder / "forest.tussock", plan.folder / "forest.pickle"
    tussock_forest()(rows, plan.thread_counts[-1]).__self__.save(our_file)
    their_file.write_bytes(pickle.dumps(sklearn_forest()(rows, plan.thread_counts[-1]), protocol=5))

    def unpickle(path: Path) -> None:
        with path.open("rb") as file:
            pickle.load(file)

    return table(
        [
            {
                "File": name,
                "MB": f"{path.stat().st_size / 2**20:.0f}",
                "Seconds to load": f"{timed(partial(load, path))[0]:.3g}",
            }
            for name, path, load in (
                ("Tussock", our_file, tussock.load),
                ("scikit-learn's pickle", their_file, unpickle),
            )
        ]
    )


def growth(plan: Plan) -> str:
    lines = []
    _, columns, classes = datasets.SHAPES["tall"]
    for job, sizes in (("boosting", (100_000, 1_000_000, 10_000_000)), ("forest", (20_000, 200_000))):
        last: dict[str, float] = {}
        for size in sizes:
            with plan.saved(str(size), datasets.make_shape(size, columns, classes).split(0)) as data:
                figures = measure(job, "Tussock", data, plan.thread_counts[-1])
            grown = {
                key: f"{figures[key] / last[key]:.1f}x" if last else "" for key in ("seconds", "megabytes")
            }
            lines.append(
                {
                    "Learner": job,
                    "Rows": f"{size:,}",
                    "Seconds": f"{figures['seconds']:.3g}",
                    "Time grew": grown["seconds"],
                    "MB added": f"{figures['megabytes']:.0f}",
                    "Memory grew": grown["megabytes"],
                }
            )
            last = figures
    return table(lines)


def thinned(rows: Rows) -> Rows:
    """Keeps a smaller share of each successive class, down to a fifth."""
    share = 0.2 ** (rows.labels / (rows.classes - 1))
    return rows.take(np.flatnonzero(np.random.default_rng(0).random(len(share)) < share))


def smote(plan: Plan) -> str:
    lines = []
    for name in plan.sets("paper", "wide", "tall-200k"):
        if name in ("higgs", "housing", "letter", "isolet"):  # These have no small class.
            continue
        rows = thinned(datasets.load(name)) if name in datasets.SHAPES else datasets.load(name)
        for threads, figures in plan.race("smote", name, (rows, rows)):
            lines.append(timing_row(name, threads, figures))
    return table(lines)


SUITES: dict[str, Callable[[Plan], str]] = {
    "boosting": partial(training, "boosting", BOOSTING_SHAPES, "loss"),
    "boosting-quality": boosting_quality,
    "jobs": jobs,
    "forest": partial(training, "forest", ("paper", "wide", "tall-200k"), "score"),
    "forest-quality": forest_quality,
    "forest-file": forest_file,
    "growth": growth,
    "smote": smote,
    "features": lambda plan: table(signals.feature_rows()),
    "online": lambda plan: table(signals.online_rows(plan.folder)),
    "prediction": prediction,
    "reading": programs.reading,
    "processes": programs.processes,
    "scaling": programs.scaling,
}
# These search for a fixed time, and run only when they are named.
FURTHER_SUITES: dict[str, Callable[[Plan], str]] = {"tuning": tuning}
