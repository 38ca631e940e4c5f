"""Every library's way to do each job, with equal parameters.

A contender imports its library and returns the function to be timed, so that the import is not.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from bench.datasets import Floats, Rows

Predict = Callable[[Floats], Any]
Fit = Callable[[Rows, int], Any]

ROUNDS, DEPTH, RATE, BINS, LAMBDA = 100, 6, 0.1, 256, 1.0
BOOSTING = {"n_estimators": ROUNDS, "max_depth": DEPTH, "learning_rate": RATE, "reg_lambda": LAMBDA}
# What LightGBM needs besides, to grow the same trees.
LIGHTGBM = {
    "num_leaves": 2**DEPTH,
    "max_bin": BINS - 1,
    "min_child_samples": 1,
    "min_child_weight": 1,
    "verbose": -1,
}


def fitted(estimator: Any, rows: Rows) -> Predict:
    estimator.fit(rows.features, rows.labels)
    predict: Predict = estimator.predict_proba if rows.classes else estimator.predict
    return predict


def tussock_boost() -> Fit:
    import tussock

    def fit(rows: Rows, threads: int) -> Predict:
        kind = tussock.BoostingClassifier if rows.classes else tussock.BoostingRegressor
        return fitted(kind(**BOOSTING, max_bin=BINS, n_jobs=threads), rows)

    return fit


def xgboost_boost(bins: int = BINS) -> Fit:
    import xgboost

    def fit(rows: Rows, threads: int) -> Predict:
        kind = xgboost.XGBClassifier if rows.classes else xgboost.XGBRegressor
        return fitted(kind(**BOOSTING, max_bin=bins, n_jobs=threads), rows)

    return fit


def lightgbm_boost(quantised: bool = False) -> Fit:
    import lightgbm

    def fit(rows: Rows, threads: int) -> Predict:
        kind = lightgbm.LGBMClassifier if rows.classes else lightgbm.LGBMRegressor
        return fitted(kind(**BOOSTING, **LIGHTGBM, use_quantized_grad=quantised, n_jobs=threads), rows)

    return fit


def catboost_boost() -> Fit:
    import catboost

    def fit(rows: Rows, threads: int) -> Predict:
        kind = catboost.CatBoostClassifier if rows.classes else catboost.CatBoostRegressor
        estimator = kind(
            iterations=ROUNDS,
            depth=DEPTH,
            learning_rate=RATE,
            border_count=BINS - 2,
            l2_leaf_reg=LAMBDA,
            bootstrap_type="No",
            leaf_estimation_iterations=1,
            thread_count=threads,
            verbose=False,
            allow_writing_files=False,
        )
        return fitted(estimator, rows)

    return fit


def forest(module: str, prefix: str = "RandomForest") -> Fit:
    library = import_module(module)

    def fit(rows: Rows, threads: int) -> Predict:
        kind = getattr(library, prefix + ("Classifier" if rows.classes else "Regressor"))
        return fitted(kind(n_estimators=ROUNDS, max_features="sqrt", n_jobs=threads, random_state=0), rows)

    return fit


tussock_forest = partial(forest, "tussock", "Forest")
sklearn_forest = partial(forest, "sklearn.ensemble")


def ydf_forest() -> Fit:
    import ydf

    def columns(features: Floats) -> dict[str, Any]:
        return {f"f{at}": features[:, at] for at in range(features.shape[1])}

    def fit(rows: Rows, threads: int) -> Predict:
        learner = ydf.RandomForestLearner(
            label="label",
            task=ydf.Task.CLASSIFICATION if rows.classes else ydf.Task.REGRESSION,
            num_trees=ROUNDS,
            max_depth=-1,
            min_examples=1,
            num_candidate_attributes=int(np.sqrt(rows.features.shape[1])),
            winner_take_all=False,
            compute_oob_performances=False,
            num_threads=threads,
        )
        labels = rows.labels.astype(int) if rows.classes else rows.labels
        model = learner.train({**columns(rows.features), "label": labels}, verbose=0)
        order = np.argsort([int(name) for name in model.label_classes()]) if rows.classes else None

        def predict(features: Floats) -> Any:
            predictions = model.predict(columns(features), num_threads=threads)
            if rows.classes == 2:
                predictions = np.column_stack([1 - predictions, predictions])
            return predictions[:, order] if rows.classes else predictions

        return predict

    return fit


def tussock_smote() -> Fit:
    from tussock import SMOTE

    def fit(rows: Rows, threads: int) -> Any:
        return SMOTE(5, 0, standardize=False, n_jobs=threads).fit_resample(rows.features, rows.labels)[0]

    return fit


def imblearn_smote() -> Fit:
    from imblearn.over_sampling import SMOTE

    return lambda rows, _: SMOTE(k_neighbors=5, random_state=0).fit_resample(rows.features, rows.labels)[0]


# By job. Tussock comes first, then the peer that the targets name.
CONTENDERS: dict[str, dict[str, Callable[[], Fit]]] = {
    "boosting": {
        "Tussock": tussock_boost,
        "XGBoost": xgboost_boost,
        "LightGBM": lightgbm_boost,
        "LightGBM quantised": partial(lightgbm_boost, quantised=True),
        "CatBoost": catboost_boost,
    },
    "forest": {
        "Tussock": tussock_forest,
        "scikit-learn": sklearn_forest,
        "oneDAL": partial(forest, "sklearnex.ensemble"),
        "YDF": ydf_forest,
    },
    "smote": {"Tussock": tussock_smote, "imbalanced-learn": imblearn_smote},
}
