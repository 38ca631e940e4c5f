"""Window features and online classification, against SciPy and the command line."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.pipeline import make_pipeline

from bench import numpy_features
from tussock import ForestClassifier, OnlineClassifier, WindowFeatures, load


def test_window_statistics_match_scipy():
    windows = np.random.default_rng(0).exponential(size=(150, 2, 50)).astype(np.float32)[:, ::-1]
    transformer = WindowFeatures(channels=["ax", "az"])
    functions = [np.mean, np.std, np.max, np.min, stats.skew, stats.kurtosis]
    expected = np.stack([function(windows.astype(float), axis=2) for function in functions], axis=2)
    np.testing.assert_allclose(
        transformer.fit_transform(windows), expected.reshape(150, -1), rtol=1e-5, atol=1e-6
    )
    assert transformer.get_feature_names_out()[7] == "az_std"


def test_the_adaptive_recipe_reads_the_channel_that_is_named_vertical():
    windows = np.random.default_rng(0).normal(size=(5, 2, 150))
    features = WindowFeatures("adaptive", 100, vertical="c1").fit_transform(windows)
    np.testing.assert_allclose(features, numpy_features.adaptive(windows[:, 1], 100), rtol=1e-3, atol=1e-3)


def test_a_model_that_switches_by_speed_is_not_loaded_as_an_estimator(tussock, tmp_path):
    tussock("demo", "-o", "drives")
    roles = ["--speed", "speed", "--critical-speed", "0.5"]
    tussock("train", "drives", "-o", "model", "--recipe", "adaptive", "--n-estimators", "2", *roles)
    with pytest.raises(ValueError, match="use OnlineClassifier"):
        load(tmp_path / "model")


def test_window_features_feed_a_classifier_and_name_bad_input():
    loud = np.arange(60) % 2
    windows = np.random.default_rng(0).normal(size=(60, 1, 64)) * (1 + 3 * loud[:, None, None])
    pipeline = make_pipeline(WindowFeatures(), ForestClassifier()).fit(windows[:40], loud[:40])
    assert pipeline.score(windows[40:], loud[40:]) == 1
    with pytest.raises(ValueError, match=r"shape \(1, 64\)"):
        pipeline.predict(windows[:, :, :32])
    windows[3, 0, 9] = np.nan
    with pytest.raises(ValueError, match=r"X\[3, 0\]"):
        pipeline.predict(windows)


def test_online_decisions_are_those_of_offline_prediction(tussock, tmp_path):
    random = np.random.default_rng(0)
    for name, spread in (("ice", 1), ("rock", 1.2)):
        (tmp_path / "data" / name).mkdir(parents=True)
        log = pd.DataFrame({"time": np.arange(2000) / 100, "az": random.normal(0, spread, 2000).round(3)})
        log.to_csv(tmp_path / "data" / name / "run.csv", index=False)
    tussock("train", "data", "-o", "model", "--recipe", "statistics", "--n-estimators", "5")
    expected = pd.read_csv(io.StringIO(tussock("predict", "model", "data/rock/run.csv").stdout))

    online = OnlineClassifier(tmp_path / "model")
    assert (online.streams, online.classes_) == ([{"az": 100}], ["ice", "rock"])
    decisions = [
        each for at, row in enumerate(log[["az"]].to_numpy()) for each in online.push(at * 10**7, row)
    ]
    decisions += online.finish()
    assert [decision.label for decision in decisions] == list(expected.prediction)
    np.testing.assert_allclose(
        [decision.probabilities for decision in decisions], expected.iloc[:, 1:], rtol=1e-6
    )
    assert set(online.repairs().values()) == {0}

    doubtful = OnlineClassifier(tmp_path / "model", [{"other": 0, "az": 100}], min_confidence=1)
    assert {each.label for at in range(200) for each in doubtful.push(at * 10**7, [0, log.az[at]])} == {
        "unsure"
    }
