"""Boosting, through the command line, against XGBoost."""

import io

import numpy as np
import pandas as pd
import pytest
import xgboost

from bench import datasets
from bench.scores import held_out_scores

OBJECTIVES = {0: "reg:squarederror", 2: "binary:logistic"}


def our_predictions(tussock, folder, rows, unseen, parameters, weights=None):
    def frame(features):
        return pd.DataFrame(features.astype(float)).add_prefix("f")

    training = frame(rows.features).assign(y=rows.labels.astype(int if rows.classes else float))
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in parameters.items()]
    if weights is not None:
        training["w"] = weights.astype(float)
        flags.append("--weight=w")
    training.to_csv(folder / "train.csv", index=False)
    frame(unseen).to_csv(folder / "unseen.csv", index=False)
    objective = OBJECTIVES.get(rows.classes, "multi:softprob")
    tussock("train", "train.csv", "-o", "model", "--label", "y", "--objective", objective, *flags)
    table = pd.read_csv(io.StringIO(tussock("predict", "model", "unseen.csv").stdout))
    return table.iloc[:, 1 if rows.classes else 0 :].to_numpy()


def their_predictions(rows, unseen, parameters, weights=None):
    kind = xgboost.XGBClassifier if rows.classes else xgboost.XGBRegressor
    model = kind(**{"n_estimators": 100, "learning_rate": 0.1, **parameters})
    model.fit(rows.features, rows.labels, sample_weight=weights)
    return model.predict_proba(unseen) if rows.classes else model.predict(unseen)[:, None]


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"reg_lambda": 0, "gamma": 1.5, "min_child_weight": 8},
        {"reg_alpha": 2, "max_delta_step": 1.5},
        {"grow_policy": "lossguide", "max_leaves": 9, "max_depth": 0},
        {"max_leaves": 11},
    ],
    ids=str,
)
def test_training_predictions_agree_when_every_value_has_a_bin(tussock, tmp_path, classes, parameters):
    random = np.random.default_rng(classes)
    features = random.integers(0, 200, (2000, 8)).astype(np.float32)
    signal = np.sin(features[:, 0] / 30) + features[:, 1] * features[:, 2] / 2e4 + random.normal(0, 0.4, 2000)
    features[:, :2][random.random((2000, 2)) < 0.1] = np.nan
    edges = np.quantile(signal, np.linspace(0, 1, classes + 1)[1:-1] ** 1.3)
    rows = datasets.Rows(
        features, (np.digitize(signal, edges) if classes else signal).astype(np.float32), classes
    )
    # Unequal weights leave no exact ties for the two to break differently.
    weights = random.uniform(0.5, 2, 2000).astype(np.float32)
    parameters = {"n_estimators": 10, "learning_rate": 0.3, "max_depth": 4, **parameters}
    if classes == 2 and "max_leaves" in parameters:
        parameters["scale_pos_weight"] = 2.5
    if xgboost.__version__ < "3.4":  # Earlier versions start multi-class training from other scores.
        parameters["base_score"] = 0.5
    ours = our_predictions(tussock, tmp_path, rows, features, parameters, weights)
    np.testing.assert_allclose(ours, their_predictions(rows, features, parameters, weights), atol=1e-4)


@pytest.mark.parametrize("name", ["higgs", "housing", "letter"])
def test_held_out_loss_is_level_on_real_tables(tussock, tmp_path, shared_data, name):
    ours, theirs = [], []
    for seen, unseen in map(datasets.load(name).split, range(3)):
        ours.append(
            held_out_scores(our_predictions(tussock, tmp_path, seen, unseen.features, {}), unseen)["loss"]
        )
        theirs.append(held_out_scores(their_predictions(seen, unseen.features, {}), unseen)["loss"])
    assert np.mean(ours) <= 1.01 * np.mean(theirs)
