"""The suite of boosting jobs beyond a plain dense matrix, each beside XGBoost and LightGBM."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from scipy import sparse
from sklearn.metrics import log_loss, ndcg_score

import tussock
from bench import datasets
from bench.contenders import BINS, BOOSTING, LIGHTGBM
from bench.markdown import table
from bench.measure import timed
from bench.plan import Plan, timing_row

QUERY_ROWS = 50
SHAP_ROWS = 2_000


@dataclass
class Job:
    """The last fifth of the rows is held out. A ranked job's queries are runs of QUERY_ROWS rows."""

    features: Any
    labels: Any
    parameters: dict[str, Any] = field(default_factory=dict)
    ranked: bool = False

    def __post_init__(self) -> None:
        cut = len(self.labels) * 4 // 5
        self.seen = self.features[:cut], self.labels[:cut]
        self.unseen = self.features[cut:], self.labels[cut:]

    def fits(self, threads: int) -> dict[str, Callable[[], Any]]:
        shared = {**BOOSTING, **self.parameters, "max_bin": BINS, "n_jobs": threads}
        ours = tussock.BoostingRanker if self.ranked else tussock.BoostingClassifier
        theirs = xgboost.XGBRanker if self.ranked else xgboost.XGBClassifier
        light = lightgbm.LGBMRanker if self.ranked else lightgbm.LGBMClassifier
        rows = len(self.seen[1])
        queries = {"qid": np.arange(rows) // QUERY_ROWS} if self.ranked else {}
        sizes = {"group": [QUERY_ROWS] * (rows // QUERY_ROWS)} if self.ranked else {}
        for_light = shared | LIGHTGBM
        if sets := self.parameters.get("interaction_constraints"):
            for_light["interaction_constraints"] = json.loads(sets)
        return {
            "Tussock": partial(ours(**shared).fit, *self.seen, **queries),
            "XGBoost": partial(theirs(**shared, enable_categorical=True).fit, *self.seen, **queries),
            "LightGBM": partial(light(**for_light).fit, *self.seen, **sizes),
            "LightGBM quantised": partial(
                light(**for_light, use_quantized_grad=True).fit, *self.seen, **sizes
            ),
        }

    def loss(self, model: Any) -> float:
        features, labels = self.unseen
        if not self.ranked:
            return float(log_loss(labels, model.predict_proba(features)))
        scores = model.predict(features).reshape(-1, QUERY_ROWS)
        return 1 - float(ndcg_score(2 ** labels.reshape(scores.shape) - 1, scores, k=10))


def adult() -> Job:
    frame = pd.read_csv(datasets.SHARED / "tables" / "adult.csv", header=None).sample(frac=1, random_state=0)
    features = frame.iloc[:, :-1].rename(columns="f{}".format)
    texts = features.select_dtypes(exclude="number").columns
    return Job(features.astype(dict.fromkeys(texts, "category")), pd.factorize(frame.iloc[:, -1])[0])


def categories() -> Job:
    """200,000 rows of 28 features, half of which have 3 to 200 levels in no useful order."""
    rows = datasets.load("tall-200k")
    frame = pd.DataFrame(rows.features).rename(columns="f{}".format)
    random = np.random.default_rng(0)
    for name, levels in zip(frame.columns[::2], np.geomspace(3, 200, 14).astype(int), strict=True):
        frame[name] = pd.Categorical(random.permutation(levels)[pd.qcut(frame[name], levels, labels=False)])
    return Job(frame, rows.labels)


def sparse_rows() -> Job:
    """200,000 x 20,000 at 0.2%. One feature in fifty bears on the label."""
    random = np.random.default_rng(0)
    features = sparse.random_array((250_000, 20_000), density=0.002, format="csr", dtype="f4", rng=random)
    effects = 8 * random.standard_normal(20_000) * (random.random(20_000) < 0.02)
    return Job(features, (features @ effects + random.logistic(size=250_000) > 0).astype(int))


def ranking() -> Job:
    """2,000 queries of 50 rows, with 60 features and five grades."""
    rows = datasets.make_shape(100_000, 60, 5)
    return Job(rows.features, rows.labels, ranked=True)


def constraints() -> Job:
    rows = datasets.load("tall-200k")
    sets = [list(range(first, first + 7)) for first in range(0, 28, 7)]
    limits = {"monotone_constraints": (1, 0, -1, 0) * 7, "interaction_constraints": str(sets)}
    return Job(rows.features, rows.labels, limits)


JOBS: dict[str, Callable[[], Job]] = {
    "adult": adult,
    "categories": categories,
    "sparse": sparse_rows,
    "ranking": ranking,
    "constraints": constraints,
}


def training_rows(plan: Plan) -> Iterator[dict[str, str]]:
    for name in plan.shapes(*JOBS):
        if name == "adult" and not datasets.SHARED.is_dir():
            continue
        job = JOBS[name]()
        for threads in plan.thread_counts:
            fits = job.fits(threads)
            runs = {library: timed(fits[library]) for library in plan.contenders(fits)}
            figures = {library: {"seconds": seconds} for library, (seconds, _) in runs.items()}
            losses = " / ".join(f"{job.loss(model):.4f}" for _, model in runs.values())
            yield timing_row(name, threads, figures) | {"Losses, in that order": losses}


def shap_rows(plan: Plan) -> Iterator[dict[str, str]]:
    """Both explain XGBoost's model."""
    for name in plan.shapes("paper", "tall-200k"):
        seen = datasets.load(name).split(0)[0]
        booster = (
            xgboost.XGBClassifier(**BOOSTING).fit(seen.features[:50_000], seen.labels[:50_000]).get_booster()
        )
        booster.save_model(plan.folder / "explained.json")
        rows = seen.features[:SHAP_ROWS]
        for threads in plan.thread_counts:
            model = tussock.load(plan.folder / "explained.json").set_params(n_jobs=threads)
            booster.set_param({"nthread": threads})
            ours, our_values = timed(partial(model.shap_values, rows))
            theirs, their_values = timed(partial(booster.predict, xgboost.DMatrix(rows), pred_contribs=True))
            np.testing.assert_allclose(our_values, their_values, atol=1e-4)
            figures = {"Tussock": {"seconds": ours}, "XGBoost": {"seconds": theirs}}
            yield timing_row(name, threads, figures)


def jobs(plan: Plan) -> str:
    return (
        f"Seconds to train:\n\n{table(list(training_rows(plan)))}\n"
        f"Seconds for the SHAP values of {SHAP_ROWS:,} rows:\n\n{table(list(shap_rows(plan)))}"
    )
