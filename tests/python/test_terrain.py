"""The recipes on real robots' recordings."""

import io
import json

import pandas as pd
import pytest


def evaluate(tussock, data, *arguments):
    result = tussock("evaluate", data, "--recipe", "statistics", "--json", *arguments)
    return json.loads(result.stdout), result.stderr


def test_borealtc_by_block(tussock, shared_data):
    scores, _ = evaluate(tussock, shared_data / "terrain/borealtc", "--split", "block:5")
    assert scores["split"] == "block:5"
    assert scores["balanced_accuracy"] >= 0.92


def test_borealtc_by_recording(tussock, shared_data):
    scores, notes = evaluate(tussock, shared_data / "terrain/borealtc")
    assert scores["split"] == "recording"
    assert scores["balanced_accuracy"] == pytest.approx(0.78, abs=0.04)
    assert notes.count("share samples") == 1 and "SNOW/12, SNOW/13 share samples" in notes


def test_vulpi(tussock, shared_data):
    scores, _ = evaluate(tussock, shared_data / "terrain/vulpi", "--split", "block:5")
    assert scores["balanced_accuracy"] > 0.75
    _, notes = evaluate(tussock, shared_data / "terrain/vulpi", "--n-estimators", 5)
    assert 'class "DIRT_ROAD" has a single recording' in notes


@pytest.mark.parametrize(
    ("name", "split", "least"),
    [("borealtc", "recording", 0.89), ("borealtc", "block:5", 0.955), ("vulpi", "block:5", 0.96)],
)
def test_the_default_recipe(tussock, shared_data, name, split, least):
    roles = ["--speed", "velL,velR", "--current", "curL,curR"]
    result = tussock("evaluate", shared_data / "terrain" / name, *roles, "--split", split, "--json")
    assert json.loads(result.stdout)["balanced_accuracy"] >= least


def test_careercon(tussock, shared_data):
    series, labels = shared_data / "careercon/X_train.csv", shared_data / "careercon/y_train.csv"
    scores, notes = evaluate(tussock, series, "--labels", labels)
    assert (scores["rows"], len(scores["classes"])) == (98, 9)
    assert 'class "hard_tiles" has a single recording' in notes

    assert (
        "60 features"
        in tussock("train", series, "--labels", labels, "--recipe", "statistics", "-o", "model").stdout
    )
    predicted = pd.read_csv(io.StringIO(tussock("predict", "model", series, "--locate").stdout))
    truth = pd.read_csv(labels).set_index("series_id").surface
    assert list(predicted.prediction) == list(truth[predicted.recording])
