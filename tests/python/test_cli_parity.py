"""LibSVM, ranking, explanations and the control of training, through the command line."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from sklearn.metrics import ndcg_score


def table_in(result):
    return pd.read_csv(io.StringIO(result.stdout))


@pytest.fixture
def drives(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, 3)).round(3), columns=["a", "b", "c"])
    frame["y"] = frame.a * 2 + frame.b + random.normal(0, 0.3, 600)
    frame.to_csv(tmp_path / "data.csv", index=False)
    return frame


def test_the_parameter_page_is_what_the_table_prints(tussock):
    assert (ROOT / "docs/parameters.md").read_text() == tussock("parameters").stdout, (
        "run: build/tussock parameters > docs/parameters.md"
    )


def test_an_absent_entry_is_zero_unless_asked(tussock, tmp_path):
    (tmp_path / "data.svm").write_text("# three levels\n" + "1.5 3:-1\r\n+2.5\n\n3.5 3:1 # high\n" * 10)
    (tmp_path / "new.svm").write_text("0 7:1\n0 3:0\n")
    exact = ["--n-estimators=1", "--eta=1", "--lambda=0"]
    tussock("train", "data.svm", "-o", "model", *exact)
    assert table_in(tussock("predict", "model", "new.svm")).prediction.tolist() == [2.5, 2.5]
    tussock("train", "data.svm", "-o", "model", "--absent=missing", *exact)
    assert table_in(tussock("predict", "model", "new.svm")).prediction.tolist() == [2.5, 3.5]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2:x", '"2:x" is not INDEX:VALUE'),
        ("1 4:1 4:2", "index 4 occurs twice"),
        ("one 2:1", '"one" is not a numeric label'),
        ("1 qid:3 1:1", "every row needs one qid"),
    ],
)
def test_a_fault_in_libsvm_names_its_line(tussock, tmp_path, line, message):
    (tmp_path / "data.svm").write_text(f"0 1:1 2:1\n\n{line}\n")
    assert f"data.svm:3: {message}" in tussock("train", "data.svm", "-o", "model", status=1).stderr


def test_ranking_takes_its_queries_from_a_column_a_qid_or_a_file_of_sizes(tussock, tmp_path, drives):
    drives["y"], drives["q"] = np.digitize(drives.y, [0, 2]), np.arange(600) // 20
    drives.to_csv(tmp_path / "data.csv", index=False)
    lines = [(row.y, row.q, f"0:{row.a} 1:{row.b} 2:{row.c}\n") for row in drives.itertuples()]
    (tmp_path / "qid.svm").write_text("".join(f"{y} qid:{q} {rest}" for y, q, rest in lines))
    (tmp_path / "sized.svm").write_text("".join(f"{y} {rest}" for y, _, rest in lines))
    (tmp_path / "sized.svm.query").write_text("20\n" * 30)
    sources = (["data.csv", "--query=q"], ["qid.svm"], ["sized.svm"])
    scores = [
        json.loads(tussock("evaluate", *each, "--objective=rank:ndcg", "--json").stdout)["ndcg@10"]
        for each in sources
    ]
    assert scores[0] == scores[1] == scores[2] > 0.9

    tussock(
        "train",
        "data.csv",
        "--query=q",
        "--objective=rank:ndcg",
        "-o",
        "model",
        "--max-depth=2",
        "--n-estimators=60",
    )
    predicted = table_in(tussock("predict", "model", "data.csv")).prediction - 1e-9 * np.arange(600)
    expected = ndcg_score(
        (2**drives.y - 1).to_numpy().reshape(30, 20), predicted.to_numpy().reshape(30, 20), k=10
    )
    assert json.loads(tussock("evaluate", "data.csv", "--query=q", "--model=model", "--json").stdout)[
        "ndcg@10"
    ] == pytest.approx(expected)


def test_explanations_add_up_and_find_the_features_that_matter(tussock, drives):
    tussock("train", "data.csv", "-o", "model", "--n-estimators=30")
    values = table_in(tussock("predict", "model", "data.csv", "--shap"))
    assert list(values) == ["a", "b", "c", "expected"]
    np.testing.assert_allclose(
        values.sum(axis=1), table_in(tussock("predict", "model", "data.csv")).prediction, atol=1e-4
    )
    assert table_in(tussock("predict", "model", "data.csv", "--leaves", "--rounds", "3:7")).shape == (600, 4)
    assert table_in(
        tussock("evaluate", "data.csv", "--model=model", "--permutation-importance")
    ).feature.tolist() == ["a", "b", "c"]


def test_going_on_from_a_model_its_margins_or_a_checkpoint_equals_one_run(tussock, tmp_path, drives):
    tussock("train", "data.csv", "-o", "whole", "--n-estimators=8", "--checkpoint=progress")
    expected = table_in(tussock("predict", "whole", "data.csv")).prediction
    tussock("train", "data.csv", "-o", "half", "--n-estimators=4")
    tussock("train", "data.csv", "-o", "more", "--n-estimators=4", "--start-from=half")
    assert (table_in(tussock("predict", "more", "data.csv")).prediction == expected).all()

    drives["m"] = table_in(tussock("predict", "whole", "data.csv", "--rounds=0:7")).prediction
    drives.to_csv(tmp_path / "margins.csv", index=False)
    tussock("train", "margins.csv", "-o", "last", "--n-estimators=1", "--base-margin=m")
    np.testing.assert_allclose(
        table_in(tussock("predict", "last", "margins.csv", "--base-margin=m")).prediction, expected, atol=1e-4
    )

    tussock("train", "data.csv", "-o", "again", "--n-estimators=8", "--checkpoint=progress")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "whole").read_bytes()
    assert (
        "not a checkpoint of this data"
        in tussock("train", "data.csv", "-o", "other", "--checkpoint=progress", status=1).stderr
    )


def test_several_targets_and_an_automatic_hold_out(tussock, drives):
    options = ["--more-labels=c", "--early-stopping-rounds=3", "--eta=0.5"]
    assert "stopped early" in tussock("train", "data.csv", "-o", "model", *options).stderr
    assert list(table_in(tussock("predict", "model", "data.csv"))) == ["prediction", "prediction_2"]
    # The second target is noise, so about half of the variance can be explained.
    assert json.loads(tussock("evaluate", "data.csv", "--json", *options).stdout)["r2"] == pytest.approx(
        0.45, abs=0.12
    )


def test_quantiles_are_reported_by_their_loss_and_not_cross_validated(tussock, drives):
    quantiles = ["--objective=reg:quantileerror", "--quantile-alpha=0.1,0.9"]
    printed = tussock("train", "data.csv", "-o", "model", "--eval-set=data.csv", *quantiles).stdout
    misses = drives[["y"]].to_numpy() - table_in(tussock("predict", "model", "data.csv")).to_numpy()
    alphas = np.array([0.1, 0.9])
    assert float(printed.split()[-1]) == pytest.approx(
        np.maximum(alphas * misses, (alphas - 1) * misses).mean(), 1e-3
    )
    assert "2 targets or quantiles" in tussock("evaluate", "data.csv", *quantiles, status=2).stderr


def test_a_name_is_suggested_only_if_it_is_close(tussock, drives):
    assert "did you mean" not in tussock("train", "data.csv", "-o", "m", "--label=price", status=2).stderr
