"""Forests, through the command line, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from test_against_xgboost import our_predictions

from bench import datasets
from bench.scores import held_out_scores

ONE_TREE = {"learner": "forest", "n_estimators": 1, "bootstrap": "false", "max_features": "all"}


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 5, "min_samples_split": 40},
        {"min_samples_leaf": 25},
        {"max_leaf_nodes": 20},
        {"min_impurity_decrease": 0.004},
    ],
    ids=str,
)
def test_one_tree_partitions_rows_as_theirs_does(tussock, tmp_path, criterion, limits):
    rows, _ = datasets.make_shape(1500, 20, 3).split(0)
    random = np.random.default_rng(0)
    if criterion == "squared_error":
        targets = rows.labels + random.standard_normal(len(rows.labels), dtype=np.float32)
        rows = datasets.Rows(rows.features, targets, 0)
    # Distinct weights leave no two splits with equal gains.
    weights = random.uniform(0.5, 1.5, len(rows.labels)).astype(np.float32)
    parameters = {"criterion": criterion, **limits}
    tree = (DecisionTreeClassifier if rows.classes else DecisionTreeRegressor)(**parameters)
    tree.fit(rows.features, rows.labels, sample_weight=weights)
    theirs = tree.predict_proba(rows.features) if rows.classes else tree.predict(rows.features)[:, None]
    ours = our_predictions(tussock, tmp_path, rows, rows.features, ONE_TREE | parameters, weights)
    assert tree.get_n_leaves() >= 10
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def our_scores(tussock, folder, rows, unseen):
    """Held out, and out of bag."""
    parameters = {"learner": "forest", "max_features": "sqrt", "oob_predictions": "oob.csv"}
    held_out = our_predictions(tussock, folder, rows, unseen.features, parameters)
    out_of_bag = pd.read_csv(folder / "oob.csv").iloc[:, 1 if rows.classes else 0 :]
    return held_out_scores(held_out, unseen)["score"], held_out_scores(out_of_bag, rows)["score"]


@pytest.mark.parametrize("name", ["mammography", "housing", "letter", "shuttle"])
def test_accuracy_is_level_and_the_out_of_bag_score_tracks_it(tussock, tmp_path, shared_data, name):
    splits = list(map(datasets.load(name).split, range(4)))
    held_out, out_of_bag = np.transpose([our_scores(tussock, tmp_path, *split) for split in splits])
    assert out_of_bag.mean() == pytest.approx(held_out.mean(), abs=0.01)

    rows, unseen = splits[0]
    kind = RandomForestClassifier if rows.classes else RandomForestRegressor
    forest = kind(max_features="sqrt", oob_score=True, random_state=0, n_jobs=-1).fit(
        rows.features, rows.labels
    )
    assert held_out[0] > forest.score(unseen.features, unseen.labels) - 0.005
    assert out_of_bag[0] == pytest.approx(forest.oob_score_, abs=0.005)
