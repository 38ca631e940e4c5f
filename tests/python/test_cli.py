"""Tables through the command line: the known cases, and scores against scikit-learn."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics


def predictions(tussock, *arguments):
    return pd.read_csv(io.StringIO(tussock("predict", *arguments).stdout))


def scores(tussock, *arguments):
    return json.loads(tussock("evaluate", *arguments, "--json").stdout)


def noisy_table(path, seed, classes=0, rows=300):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    amount = table.a + table.b**2 + random.normal(size=rows)
    table["y"] = np.digitize(amount, np.linspace(0, 3, classes - 1)) if classes else amount
    table["w"] = random.integers(0, 8, rows) / 4
    table.to_csv(path, index=False)
    return table


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("role", ["--weight", "--drop"])
def test_class_scores_match_scikit_learn(tussock, tmp_path, classes, role):
    noisy_table(tmp_path / "train.csv", 1, classes)
    test = noisy_table(tmp_path / "test.csv", 2, classes)
    tussock("train", "train.csv", role, "w", "-o", "model", "--n-estimators", 20)
    found = scores(tussock, "test.csv", "--model", "model", role, "w")
    predicted = predictions(tussock, "model", "test.csv")
    pair = (test.y, predicted.prediction)
    weights = {"sample_weight": test.w if role == "--weight" else None}

    assert list(predicted) == ["prediction"] + [f"p_{name}" for name in found["classes"]]
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(*pair, **weights))
    assert found["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*pair, **weights))
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(*pair, average="macro", **weights))
    probabilities = predicted.iloc[:, 1:].to_numpy(np.float32)
    assert found["log_loss"] == pytest.approx(metrics.log_loss(test.y, probabilities, **weights), rel=1e-5)
    np.testing.assert_allclose(found["confusion"], metrics.confusion_matrix(*pair, **weights))
    per_class = pd.DataFrame(found["per_class"]).loc[["precision", "recall", "f1", "support"]]
    np.testing.assert_allclose(per_class, metrics.precision_recall_fscore_support(*pair, **weights))


def test_regression_scores_match_scikit_learn(tussock, tmp_path):
    noisy_table(tmp_path / "train.csv", 1)
    test = noisy_table(tmp_path / "test.csv", 2)
    tussock("train", "train.csv", "--weight", "w", "-o", "model.json")
    found = scores(tussock, "test.csv", "--model", "model.json", "--weight", "w")
    predicted = predictions(tussock, "model.json", "test.csv")
    assert list(predicted) == ["prediction"]
    oracles = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error}
    for name, oracle in (oracles | {"r2": metrics.r2_score}).items():
        assert found[name] == pytest.approx(oracle(test.y, predicted.prediction, sample_weight=test.w))


def test_repeats_are_averaged_and_a_test_size_is_held_out(tussock, tmp_path):
    noisy_table(tmp_path / "data.csv", 1, classes=3)
    found = scores(tussock, "data.csv", "--repeats", 3, "--test-size", 0.2, "--n-estimators", 5)
    each = [repeat["log_loss"] for repeat in found["per_repeat"]]
    assert len(set(each)) == 3
    assert found["log_loss"] == pytest.approx(np.mean(each))
    assert np.sum(found["confusion"]) == pytest.approx(3 * 60, abs=3)
    assert found["split"] == "random"


def test_a_class_missing_from_a_fold_is_kept_and_named(tussock, cases):
    result = tussock("evaluate", cases / "class_missing_fold.csv", "--split", "group:run", "--json")
    found = json.loads(result.stdout)
    assert found["classes"] == ["0", "1", "2"]
    assert sorted(fold["accuracy"] for fold in found["per_fold"]) == pytest.approx([2 / 3, 1])
    assert 'class "1" has a single group' in result.stderr


@pytest.mark.parametrize("case", ["labels_gap", "csv_empty_cell"])
def test_labels_come_back_as_given(tussock, cases, case):
    data = cases / f"{case}.csv"
    tussock("train", data, "--label", "y", "-o", "model")
    assert list(predictions(tussock, "model", data).prediction) == list(pd.read_csv(data).y)


def test_decimal_commas_are_read_as_fractions(tussock, cases):
    table = tussock("smote", cases / "csv_semicolon_decimal_comma.csv", "--label", 1).stdout
    assert table.splitlines()[1:] == ["1,0.5,2.25", "0,1.5,3.75"]


@pytest.mark.parametrize(("case", "column"), [("nan_label", "y"), ("inf_feature", "x"), ("csv_header", "a")])
def test_bad_cells_are_named_and_leave_no_file(tussock, cases, tmp_path, case, column):
    data = cases / f"{case}.csv"
    cells = pd.read_csv(data, dtype=str, keep_default_na=False)[column]
    bad = {"nan_label": ["", "nan", "NaN"], "inf_feature": ["inf", "-inf"], "csv_header": ["abc"]}[case]
    line = cells.isin(bad).idxmax() + 2
    for command in ("train", "smote"):
        result = tussock(command, data, "--label", "y", "-o", "out", status=1)
        assert f'{case}.csv:{line}: column "{column}"' in result.stderr
        assert not list(tmp_path.iterdir())


def test_infinity_is_ordered_as_a_number_in_prediction(tussock, cases, tmp_path):
    tussock("train", cases / "labels_gap.csv", "-o", "model")
    (tmp_path / "new.csv").write_text("x\n-inf\ninf\n")
    assert list(predictions(tussock, "model", "new.csv").prediction) == [1, 7]


def test_integers_that_merge_in_float32_are_reported(tussock, cases):
    notes = tussock("train", cases / "large_int.csv", "-o", "model").stderr
    assert '"x"' in notes and "float32" in notes


def test_early_stopping_saves_the_best_rounds_only(tussock, cases, tmp_path):
    table = pd.read_csv(cases / "early_stop.csv")
    table[:120].to_csv(tmp_path / "train.csv", index=False)
    table[120:].to_csv(tmp_path / "valid.csv", index=False)
    stopping = ["--eval-set", "train.csv", "--eval-set", "valid.csv", "--early-stopping-rounds", 5]
    result = tussock("train", "train.csv", "-o", "stopped", "--n-estimators", 500, *stopping)
    trees = int(result.stdout.split()[2])
    assert f"stopped early after {trees + 5} rounds" in result.stderr
    tussock("train", "train.csv", "-o", "short", "--n-estimators", trees)
    assert (
        tussock("predict", "stopped", "valid.csv").stdout == tussock("predict", "short", "valid.csv").stdout
    )


def test_smote_shrinks_k_for_a_small_class(tussock, cases, tmp_path):
    result = tussock("smote", cases / "smote_small_class.csv", "-o", "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table.y.value_counts()) == [20, 20]
    assert "k = 2" in result.stderr
    np.testing.assert_allclose(table[:23], pd.read_csv(cases / "smote_small_class.csv"))


def test_smote_keeps_categories(tussock, cases, tmp_path):
    tussock("smote", cases / "smote_mixed.csv", "--categorical", "gait", "-o", "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert set(table.gait) == {0, 2}
    assert table.y.value_counts().nunique() == 1


def test_26_long_class_names_fit_on_a_screen(tussock, tmp_path):
    rows = [f"{index},ground number {index:02}" for index in range(26) for _ in range(20)]
    (tmp_path / "data.csv").write_text("\n".join(["x,y", *rows]))
    report = tussock("evaluate", "data.csv", "--n-estimators", 3, "--min-child-weight", 0).stdout.splitlines()
    assert max(map(len, report)) <= 110
    assert report[-1].split() == ["26", "ground", "number", "25", *["."] * 25, "20"]


def test_a_fold_of_amounts_with_few_distinct_integers_is_still_a_regression(tussock, tmp_path):
    pd.DataFrame({"x": range(1200), "y": range(1200)}).to_csv(tmp_path / "counts.csv", index=False)
    scores = json.loads(tussock("evaluate", "counts.csv", "--folds", 2, "--json").stdout)
    assert scores["r2"] > 0.99
