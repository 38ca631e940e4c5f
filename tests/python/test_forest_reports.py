"""Out-of-bag scores, and what `inspect` shows."""

import io
import json

import numpy as np
import pandas as pd
import pytest

FOREST = ["train", "data.csv", "--learner", "forest", "-o", "model"]


@pytest.fixture
def data(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({'x "1"': random.random(300), "noise": random.random(300)})
    table["label"] = np.where(table['x "1"'] + 0.2 * random.normal(size=300) > 0.75, "high", "low")
    table.to_csv(tmp_path / "data.csv", index=False)
    return table


@pytest.mark.parametrize("balance", ["none", "smote"])
def test_the_out_of_bag_score_is_that_of_the_real_rows_predictions(tussock, tmp_path, data, balance):
    output = tussock(*FOREST, "--balance", balance, "--oob", "--oob-predictions", "oob.csv").stdout
    predictions = pd.read_csv(tmp_path / "oob.csv")
    assert list(predictions) == ["prediction", "p_high", "p_low"]
    accuracy = (predictions.prediction == data.label).mean()
    assert f"Out of bag, 300 rows: accuracy {accuracy:.4f}" in output
    assert 0.7 < accuracy < 0.93


def test_rows_that_every_tree_drew_are_empty_and_not_scored(tussock, tmp_path, data):
    output = tussock(*FOREST, "--n-estimators", 1, "--oob", "--oob-predictions", "oob.csv").stdout
    predictions = pd.read_csv(tmp_path / "oob.csv").prediction
    assert len(predictions) == len(data) and 80 < predictions.count() < 140
    assert f"Out of bag, {predictions.count()} rows" in output


@pytest.mark.usefixtures("data")
def test_out_of_bag_needs_a_forest_and_a_file_of_its_own(tussock):
    assert "--learner forest" in tussock("train", "data.csv", "-o", "model", "--oob", status=2).stderr
    assert "also an input" in tussock(*FOREST, "--oob-predictions", "data.csv", status=2).stderr
    assert "replace the model" in tussock(*FOREST, "--oob-predictions", "./model", status=2).stderr


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ("--learner forest", "Learner: forest"),
        ("", "Learner: boost, objective binary:logistic"),
        ("--label noise --drop label", "Learner: boost, objective reg:squarederror"),
        ("--label noise --drop label --objective count:poisson", "Learner: boost, objective count:poisson"),
    ],
)
def test_inspect_names_the_learner_and_objective(tussock, data, options, line):
    tussock("train", "data.csv", "-o", "model", "--n-estimators", 1, *options.split())
    assert line in tussock("inspect", "model").stdout.splitlines()


def test_inspect_shows_the_inputs_and_the_tree_that_predicts(tussock, data):
    tussock(*FOREST, "--n-estimators", 1, "--max-depth", 1, "--max-features", "all")
    summary = json.loads(tussock("inspect", "model", "--json").stdout)
    assert (summary["features"], summary["classes"]) == (list(data)[:2], ["high", "low"])
    assert (summary["feature_importances"], summary["ensembles"][0]["nodes"]) == ([1, 0], 3)
    assert '1.0000  x "1"' in tussock("inspect", "model").stdout

    question, yes, _ = tussock("inspect", "model", "--tree", 0).stdout.splitlines()
    threshold = float(question.split("< ")[1].split()[0].rstrip("?"))
    predicted = pd.read_csv(io.StringIO(tussock("predict", "model", "data.csv").stdout), dtype=str)
    assert {f"low: {value}" in yes for value in predicted.p_low[data['x "1"'] < threshold]} == {True}
    drawing = tussock("inspect", "model", "--tree", 0, "--graphviz").stdout
    assert r'0 [label="x \"1\" < ' in drawing and drawing.count("->") == 2
    assert "no tree 1" in tussock("inspect", "model", "--tree", 1, status=2).stderr


def test_another_learner_drops_the_recipes_parameters(tussock, demo):
    tussock("train", demo / "drives", "--learner", "forest", "--n-estimators", 3, "-o", "model")
    summary = json.loads(tussock("inspect", "model", "--json").stdout)
    assert (summary["recipe"]["name"], summary["ensembles"][0]["parameters"]["max_leaves"]) == (
        "terrain",
        "0",
    )
    tussock(
        "train",
        demo / "drives",
        "--recipe",
        "adaptive",
        "--learner",
        "boost",
        "--n-estimators",
        2,
        "-o",
        "model",
    )
    assert "Ensemble partial: 8 trees" in tussock("inspect", "model").stdout
