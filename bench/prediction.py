"""The suite that gives every runtime the same model, and times Python's share of training."""

import json
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tussock
from bench import c_api, datasets
from bench.contenders import BINS, BOOSTING, sklearn_forest, tussock_boost
from bench.datasets import Floats, Rows
from bench.markdown import table
from bench.measure import timed
from bench.plan import Plan, timing_row
from bench.runtimes import RUNTIMES, SharedModel, scorer

# Rows in a batch, and different batches in one timed pass.
BATCHES = {1: 500, 100: 50, 100_000: 1}
INPUTS = {"boosting": ("paper", "wide", "tall-200k"), "forest": ("paper", "wide")}


def tree_from_sklearn(tree: Any) -> dict[str, Any]:
    """As in docs/model-format.md. scikit-learn numbers depth-first, and sends x <= threshold left."""
    lefts, rights = tree.children_left, tree.children_right
    order = [0]
    for node in order:
        order += [lefts[node], rights[node]] if lefts[node] >= 0 else []
    splits = lefts[order] >= 0
    nearest = tree.threshold.astype(np.float32)
    thresholds = np.where(nearest > tree.threshold, nearest, np.nextafter(nearest, np.inf))[order]
    vectors, vector_rows = np.unique(tree.value[order, 0][~splits], axis=0, return_inverse=True)
    indices = tree.feature[order]
    indices[~splits] = vector_rows
    columns = [splits * (2 * np.cumsum(splits) - 1), indices, 0 * indices, thresholds * splits]
    return {
        "nodes": list(zip(*(column.tolist() for column in columns), strict=True)),
        "gains": [0] * len(order),
        "covers": tree.weighted_n_node_samples[order].tolist(),
        "leaf_vectors": vectors.ravel().tolist(),
        "category_sets": [],
        "output": 0,
    }


def forest_from_sklearn(forest: Any, path: Path) -> Any:
    classes = [str(k) for k in range(len(forest.classes_))]
    features = [{"name": f"f{at}", "categories": []} for at in range(forest.n_features_in_)]
    ensemble = {"name": "main", "link": "average", "base_scores": [0] * len(classes), "parameters": {}}
    document = {
        "format": "tussock",
        "version": 1,
        "recipe": None,
        "schema": {"features": features, "label": "", "classes": classes},
        "ensembles": [{**ensemble, "trees": [tree_from_sklearn(each.tree_) for each in forest.estimators_]}],
    }
    path.write_text(json.dumps(document))
    return tussock.load(path)


def shared_model(learner: str, rows: Rows, stem: Path, threads: int) -> SharedModel:
    if learner == "boosting":
        return SharedModel(stem, tussock_boost()(rows, threads).__self__)
    forest = sklearn_forest()(rows, threads).__self__
    return SharedModel(stem, forest_from_sklearn(forest, stem.with_suffix(".converted")), forest)


def unseen_rows(held_out: Rows) -> Floats:
    """Jittered, so that no row repeats."""
    random = np.random.default_rng(0)
    rows = random.choice(held_out.features, max(BATCHES))
    return rows * random.normal(1, 0.05, rows.shape).astype(np.float32)


def race(
    plan: Plan, key: tuple[str, str], model: SharedModel, batches: list[Floats], threads: int
) -> dict[str, Any]:
    expected = np.reshape(scorer(model.ours, threads)(batches[-1]), (len(batches[-1]), -1))
    figures = {}
    for name in plan.contenders(RUNTIMES[key]):
        with RUNTIMES[key][name](model, batches, threads) as run:
            theirs = np.reshape(run(), (len(expected), -1))
            np.testing.assert_allclose(theirs, expected[:, -theirs.shape[1] :], atol=1e-4, err_msg=name)
            figures[name] = {"microseconds": timed(run)[0] / len(batches) * 1e6}
        print(*key, model.stem.name, len(expected), threads, name, figures[name], file=sys.stderr)
    return figures


def prediction_tables(plan: Plan, learner: str) -> Iterator[str]:
    lines = defaultdict(list)
    for name in plan.shapes(*INPUTS[learner]):
        training, held_out = datasets.load(name).split(0)
        model = shared_model(learner, training, plan.folder / f"{learner}-{name}", plan.thread_counts[-1])
        rows = unseen_rows(held_out)
        for size, count in BATCHES.items():
            for threads in plan.thread_counts[: 1 if size == 1 else None]:
                for language in ("C", "Python"):
                    figures = race(
                        plan, (learner, language), model, np.split(rows[: size * count], count), threads
                    )
                    line = timing_row(name, threads, figures, "microseconds")
                    lines[language].append({"Input": name, "Rows": f"{size:,}"} | line)
    for language, rows_of_table in lines.items():
        yield f"Microseconds for one call, {learner} through {language}:\n\n{table(rows_of_table)}"


def training_overhead(plan: Plan) -> str:
    lines = []
    for name in plan.shapes(*INPUTS["boosting"]):
        rows, threads = datasets.load(name).split(0)[0], plan.thread_counts[-1]
        in_c = timed(partial(c_api.train, rows, {**BOOSTING, "max_bin": BINS, "threads": threads}))[0]
        in_python = timed(partial(tussock_boost(), rows, threads))[0]
        lines.append(
            {
                "Input": name,
                "C": f"{in_c:.3g}",
                "Python": f"{in_python:.3g}",
                "Added": f"{in_python / in_c - 1:+.1%}",
            }
        )
    return f"Seconds to train through C and through Python:\n\n{table(lines)}"


def prediction(plan: Plan) -> str:
    warnings.filterwarnings("ignore", "XGBoost cannot average")
    return "\n".join(
        [*prediction_tables(plan, "boosting"), *prediction_tables(plan, "forest"), training_overhead(plan)]
    )
