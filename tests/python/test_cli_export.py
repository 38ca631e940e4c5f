"""Models that come from XGBoost and go to it, through the command line."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost

OLD_MODELS = Path(__file__).parent / "xgboost_models"


@pytest.mark.parametrize("path", sorted(OLD_MODELS.glob("*-*")), ids=lambda path: path.name)
def test_models_of_earlier_xgboost_versions_predict_as_they_did(tussock, tmp_path, path):
    expected = json.loads((OLD_MODELS / f"{path.name[:3]}.expected").read_text())
    pd.DataFrame(expected["inputs"], columns=["speed", "gait"]).to_csv(
        tmp_path / "x.csv", index=False, na_rep="NaN"
    )
    result = tussock("predict", path, "x.csv")
    assert "by position" in result.stderr
    theirs = np.reshape(expected[path.name], (len(expected["inputs"]), -1))
    ours = pd.read_csv(io.StringIO(result.stdout)).to_numpy()[:, -theirs.shape[1] :]
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_xgboost_loads_an_export(tussock, tmp_path, cases):
    tussock("train", cases / "labels_gap.csv", "-o", "model")
    assert "1, 2, 7" in tussock("export", "model", "--format", "xgboost", "-o", "model.json").stderr
    ours = pd.read_csv(io.StringIO(tussock("predict", "model", cases / "labels_gap.csv").stdout))
    theirs = xgboost.XGBClassifier()
    theirs.load_model(tmp_path / "model.json")
    features = pd.read_csv(cases / "labels_gap.csv").drop(columns="y")
    np.testing.assert_allclose(theirs.predict_proba(features), ours.iloc[:, 1:], atol=1e-5)


def test_a_refused_export_leaves_no_file(tussock, tmp_path, cases):
    tussock("train", cases / "labels_gap.csv", "-o", "model")
    assert "from Python" in tussock("export", "model", "--format", "onnx", "-o", "out", status=2).stderr
    assert ".json" in tussock("export", "model", "--format", "xgboost", "-o", "out.ubj", status=2).stderr
    assert "also an input" in tussock("export", "model", "--format", "c", "-o", "model", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
