"""`tussock tune`, under --trials, which does not depend on the clock."""

import json

import numpy as np
import pandas as pd
import pytest


def save(folder, features, labels):
    frame = pd.DataFrame(features).rename(columns="f{}".format).assign(label=labels)
    frame.to_csv(folder / "table.csv", index=False)


@pytest.fixture
def noisy(tmp_path):
    """A weak additive signal, on which the default depth of 6 overfits."""
    random = np.random.default_rng(0)
    features = random.normal(size=(900, 5)).round(2)
    save(tmp_path, features, (features[:, :3].sum(axis=1) + 1.5 * random.logistic(size=900) > 2).astype(int))


def tune(tussock, *options, data="table.csv"):
    return json.loads(tussock("tune", data, "-o", "tuned.model", "--json", *options).stdout)


def test_it_beats_the_defaults_on_the_rows_that_evaluate_would_hold_out(tussock, noisy):
    result = tune(tussock, "--trials", 14)
    defaults = json.loads(tussock("evaluate", "table.csv", "--test-size", 0.2, "--json").stdout)
    assert result["trials"] == 14 and result["rows"] == 180
    assert result["defaults"]["log_loss"] == pytest.approx(defaults["log_loss"])
    assert result["log_loss"] < 0.95 * defaults["log_loss"]
    # The winner's score is that of training on the other rows alone.
    again = tussock("evaluate", "table.csv", "--test-size", 0.2, "--json", "--config", "tuned.config.json")
    assert json.loads(again.stdout)["log_loss"] == pytest.approx(result["log_loss"])


def test_the_config_repeats_the_model_on_any_number_of_threads(tussock, noisy, tmp_path):
    models = []
    for threads in (1, 3):
        tune(tussock, "--trials", 13, "--threads", threads, "--seed", 5, "--max-depth", 3)
        models.append((tmp_path / "tuned.model").read_bytes())
    tussock("train", "table.csv", "--config", "tuned.config.json", "-o", "again.model")
    assert models[0] == models[1] == (tmp_path / "again.model").read_bytes()
    config = json.loads((tmp_path / "tuned.config.json").read_text())
    assert config["max_depth"] == 3 and config["seed"] == 5 and "threads" not in config


def test_shuffled_labels_score_at_chance(tussock, tmp_path):
    random = np.random.default_rng(1)
    save(tmp_path, random.normal(size=(1000, 4)).round(2), random.permutation(1000) % 2)
    result = tune(tussock, "--trials", 12, "--goal", "accuracy", "--test-size", 0.5)
    assert abs(result["accuracy"] - 0.5) < 3 * np.sqrt(0.25 / 500)


def test_a_goal_of_balanced_accuracy_chooses_to_balance(tussock, noisy):
    result = tune(tussock, "--trials", 12, "--goal", "balanced_accuracy")
    assert result["settings"]["balance"] in ("weights", "smote")
    assert result["balanced_accuracy"] > result["defaults"]["balanced_accuracy"]


@pytest.mark.parametrize("given", ["--learner forest", "--objective reg:absoluteerror --eval-metric mae"])
def test_amounts_are_tuned_within_what_is_given(tussock, tmp_path, table, given):
    features, labels = table
    save(tmp_path, features, labels["amount"])
    result = tune(
        tussock, "--trials", 4, *given.split(), "--save-config", "best.json", "--report", "page.html"
    )
    assert result["r2"] > 0.6
    assert result["settings"]["learner"] == ("forest" if "forest" in given else "boost")
    assert "Against the defaults" in (tmp_path / "page.html").read_text()
    tussock("train", "table.csv", "--config", "best.json", "-o", "again.model")
    assert (tmp_path / "again.model").read_bytes() == (tmp_path / "tuned.model").read_bytes()


@pytest.mark.parametrize("split", ["recording", "block:6"])
def test_the_config_of_signals_repeats_a_model_of_all_windows(tussock, demo, tmp_path, split):
    options = ["--recipe", "statistics", "--hop", 3, "--split", split]
    assert tune(tussock, "--trials", 3, *options, data=demo / "drives")["split"] == split
    tussock("train", demo / "drives", "--config", "tuned.config.json", "-o", "again.model")
    assert (tmp_path / "again.model").read_bytes() == (tmp_path / "tuned.model").read_bytes()


def test_the_config_keeps_the_parts_of_columns(tussock, tmp_path):
    rows = np.random.default_rng(2).integers(6, size=(300, 6))
    np.savetxt(tmp_path / "table.csv", rows, "%d", ";")
    options = "--no-header --label 1 --categorical 2,3 --drop 4 --split group:5 --eval-metric auc"
    result = tune(tussock, "--trials", 3, *options.split())
    assert 0.3 < result["auc"] < 0.7 and result["auc"] != result["defaults"]["auc"]
    tussock("train", "table.csv", "--config", "tuned.config.json", "-o", "again.model")
    assert (tmp_path / "again.model").read_bytes() == (tmp_path / "tuned.model").read_bytes()


def test_with_no_time_it_says_so_and_trains_the_defaults(tussock, noisy, tmp_path):
    assert "time ran out" in tussock("tune", "table.csv", "-o", "tuned.model", "--time", 1e-9).stderr
    tussock("train", "table.csv", "-o", "plain.model")
    assert (tmp_path / "plain.model").read_bytes() == (tmp_path / "tuned.model").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--save-config table.csv", "is also an input"),
        ("--save-config tuned.model", "would replace"),
        ("--early-stopping-rounds 5", "chooses the number of rounds"),
        ("--objective reg:quantileerror --quantile-alpha 0.1,0.9", "takes one --quantile-alpha"),
        ("--goal speed", "--goal must be"),
        ("--learner forest --learning-rate 0.3", "learning_rate"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(tussock, noisy, tmp_path, options, message):
    assert message in tussock("tune", "table.csv", "-o", "tuned.model", *options.split(), status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]
