"""A job in each peer, through its leanest Python call, whatever interface Tussock is timed through."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import sklearn.ensemble
import sklearnex.ensemble
import xgboost

from bench.contenders import BINS, LAMBDA, RATE
from bench.sweep.jobs import Data, Job

# A function that predicts the held-out rows, and one that saves the model.
Trained = tuple[Callable[[], Any], Callable[[Path], object]]
Peer = Callable[[Job, Data], Trained]


def by_task(job: Job, regression: str, binary: str, several: str) -> str:
    return {0: regression, 2: binary}.get(job.classes, several)


def both_classes(job: Job, predictions: Any) -> Any:
    return np.column_stack([1 - predictions, predictions]) if job.classes == 2 else predictions


def xgboost_job(job: Job, data: Data) -> Trained:
    types = ["c" if at in data.levels else "q" for at in range(job.columns)] if data.levels else None
    shared: dict[str, Any] = {"feature_types": types, "enable_categorical": True, "nthread": job.threads}
    seen = xgboost.QuantileDMatrix(data.seen.features, data.seen.labels, **shared)
    unseen = partial(xgboost.DMatrix, data.unseen.features, data.unseen.labels, **shared)
    settings = {
        "objective": by_task(job, "reg:squarederror", "binary:logistic", "multi:softprob"),
        "num_class": job.classes if job.classes > 2 else 0,
        "max_depth": 0 if job.leaves else job.depth,
        "max_leaves": job.leaves,
        "grow_policy": "lossguide" if job.leaves else "depthwise",
        "eta": RATE,
        "subsample": job.row_share,
        "colsample_bytree": job.column_share,
        "nthread": job.threads,
    }
    sets = [(unseen(), "unseen")] if job.validated else []
    model = xgboost.train(settings, seen, job.rounds, evals=sets, verbose_eval=False)
    return lambda: both_classes(job, model.predict(unseen())), lambda path: model.save_model(
        path.with_suffix(".ubj")
    )


def lightgbm_job(job: Job, data: Data, quantised: bool = False) -> Trained:
    settings = {
        "objective": by_task(job, "regression", "binary", "multiclass"),
        "num_class": job.classes if job.classes > 2 else 1,
        "max_depth": -1 if job.leaves else job.depth,
        "num_leaves": job.leaves or 2**job.depth,
        "learning_rate": RATE,
        "max_bin": BINS - 1,
        "lambda_l2": LAMBDA,
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 1,
        "bagging_fraction": job.row_share,
        "bagging_freq": 1,
        "feature_fraction": job.column_share,
        "use_quantized_grad": quantised,
        "num_threads": job.threads,
        "verbose": -1,
    }
    seen = lightgbm.Dataset(data.seen.features, data.seen.labels, categorical_feature=list(data.levels))
    sets = [seen.create_valid(data.unseen.features, data.unseen.labels)] if job.validated else []
    scored = [lightgbm.record_evaluation({})]
    model = lightgbm.train(
        settings, seen, job.rounds, valid_sets=sets, callbacks=scored, keep_training_booster=True
    )
    return lambda: both_classes(job, model.predict(data.unseen.features)), model.save_model


def catboost_job(job: Job, data: Data) -> Trained:
    model = catboost.CatBoost(
        {
            "loss_function": by_task(job, "RMSE", "Logloss", "MultiClass"),
            "iterations": job.rounds,
            "learning_rate": RATE,
            "border_count": BINS - 2,
            "l2_leaf_reg": LAMBDA,
            "leaf_estimation_iterations": 1,
            "rsm": job.column_share,
            "thread_count": job.threads,
            "verbose": False,
            "allow_writing_files": False,
            "use_best_model": False,
            **(
                {"grow_policy": "Lossguide", "max_leaves": job.leaves, "depth": 16}
                if job.leaves
                else {"depth": job.depth}
            ),
            **(
                {"bootstrap_type": "Bernoulli", "subsample": job.row_share}
                if job.row_share < 1
                else {"bootstrap_type": "No"}
            ),
        }
    )
    validation = (data.unseen.features, data.unseen.labels) if job.validated else None
    model.fit(data.seen.features, data.seen.labels, eval_set=validation)
    kind = "Probability" if job.classes else "RawFormulaVal"
    return lambda: model.predict(data.unseen.features, kind), lambda path: model.save_model(str(path))


def forest_job(library: Any, job: Job, data: Data) -> Trained:
    kind = library.RandomForestClassifier if job.classes else library.RandomForestRegressor
    model = kind(n_estimators=job.rounds, max_features="sqrt", n_jobs=job.threads, random_state=0)
    model.fit(data.seen.features, data.seen.labels)
    predict = model.predict_proba if job.classes else model.predict
    return lambda: predict(data.unseen.features), lambda path: path.write_bytes(pickle.dumps(model))


def peers_for(job: Job) -> dict[str, Peer]:
    """The first is the one that the targets name."""
    if job.forest:
        return {
            "scikit-learn": partial(forest_job, sklearn.ensemble),
            "oneDAL": partial(forest_job, sklearnex.ensemble),
        }
    peers: dict[str, Peer] = {
        "XGBoost": xgboost_job,
        "LightGBM": lightgbm_job,
        "LightGBM quantised": partial(lightgbm_job, quantised=True),
    }
    # CatBoost replaces categories by statistics of the label, which is another method.
    return peers if job.kind == "categorical" else {**peers, "CatBoost": catboost_job}
