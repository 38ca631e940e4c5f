"""Models that travel, against XGBoost, a C compiler and ONNX Runtime."""

import ctypes
import json
import subprocess
from functools import partial

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import xgboost

from tussock import (
    BoostingClassifier,
    BoostingRanker,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
    load,
)

needs_3_4 = pytest.mark.skipif(xgboost.__version__ < "3.4", reason="needs XGBoost 3.4, and so Python 3.12")

OURS = [
    (BoostingRegressor, "amount"),
    (partial(BoostingRegressor, objective="count:poisson"), "class"),
    (BoostingClassifier, "binary"),
    (BoostingClassifier, "class"),
    (ForestRegressor, "amount"),
    (ForestClassifier, "binary"),
    (ForestClassifier, "class"),
]
THEIRS = [
    ("amount", {}),
    ("amount", {"tree_method": "exact", "gamma": 3}),
    ("amount", {"grow_policy": "lossguide", "max_leaves": 20, "max_depth": 0}),
    ("amount", {"rate_drop": 0.5, "one_drop": 1, "booster": "dart"}),
    ("amount", {"objective": "reg:absoluteerror"}),
    ("amount", {"objective": "reg:pseudohubererror"}),
    ("amount", {"objective": "reg:quantileerror", "quantile_alpha": 0.8}),
    ("binary", {"objective": "binary:logistic"}),
    ("binary", {"objective": "binary:logitraw"}),
    ("binary", {"objective": "reg:squaredlogerror"}),
    ("class", {"objective": "rank:ndcg"}),
    ("class", {"objective": "count:poisson"}),
    ("class", {"objective": "reg:tweedie"}),
    ("class", {"objective": "multi:softprob", "num_class": 4, "num_parallel_tree": 2, "subsample": 0.7}),
    ("class", {"objective": "multi:softprob", "num_class": 4, "multi_strategy": "multi_output_tree"}),
    ("both", {}),
    pytest.param("amount", {"objective": "reg:expectileerror", "expectile_alpha": 0.8}, marks=needs_3_4),
]


def scores(model, X):
    return np.reshape(getattr(model, "predict_proba", model.predict)(X), (len(X), -1))


def assert_agree(model, booster, X):
    """In a batch and row by row, since both libraries have another path for one row."""
    for rows in [X, *(X[at : at + 1] for at in range(40))]:
        theirs = booster.inplace_predict(rows).reshape(len(rows), -1)
        np.testing.assert_allclose(scores(model, rows)[:, -theirs.shape[1] :], theirs, rtol=0, atol=1e-5)


def with_edges(X):
    """Adds each value's neighbours in float32, and infinities."""
    return np.vstack([X, np.nextafter(X, -9), np.nextafter(X, 9), np.float32([[np.inf] * 4, [-np.inf] * 4])])


def by_c(model, X, folder):
    model.export(folder / "model.c", format="c")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"]
    alone = ["-ffreestanding", "-nostdlib", "-shared", "-fPIC", "-Wl,--no-undefined"]
    subprocess.run(["cc", "-O2", *strict, *alone, "model.c", "-o", "model.so"], cwd=folder, check=True)
    predict = ctypes.CDLL(folder / "model.so").tussock_model_predict
    predictions = np.empty_like(scores(model, X))
    for row, prediction in zip(np.ascontiguousarray(X), predictions, strict=True):
        predict(row.ctypes, prediction.ctypes)
    return predictions


def by_onnx(model, X, folder):
    model.export(folder / "model.onnx", format="onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    return onnxruntime.InferenceSession(folder / "model.onnx").run(None, {"features": X})[0]


@pytest.mark.filterwarnings("ignore:.*dart")
@pytest.mark.parametrize(("label", "parameters"), THEIRS, ids=str)
def test_their_models_predict_the_same_here_and_back_there(table, tmp_path, label, parameters):
    X, labels = table
    y = np.column_stack([labels["amount"], labels["class"]]) if label == "both" else labels[label]
    booster = xgboost.train(parameters, xgboost.DMatrix(X, y), 8)
    for name in ("model.json", "model.ubj"):
        booster.save_model(tmp_path / name)
        assert_agree(load(tmp_path / name), booster, with_edges(X))
    load(tmp_path / name).export(tmp_path / "back.json")
    assert_agree(load(tmp_path / name), xgboost.Booster(model_file=tmp_path / "back.json"), with_edges(X))


@pytest.mark.filterwarnings("ignore:XGBoost cannot average")
@pytest.mark.parametrize(("kind", "label"), OURS)
def test_our_models_predict_the_same_there_and_back_here(table, tmp_path, kind, label):
    model = kind(n_estimators=20).fit(table[0], table[1][label])
    model.export(tmp_path / "model.json", format="xgboost")
    booster = xgboost.Booster(model_file=tmp_path / "model.json")
    assert_agree(model, booster, with_edges(table[0]))
    booster.save_model(tmp_path / "back.ubj")
    assert_agree(load(tmp_path / "back.ubj"), booster, table[0])


def test_xgboost_can_train_on_from_an_export(table, tmp_path):
    X, y = table[0], table[1]["class"]
    BoostingClassifier(n_estimators=5).fit(X, y).export(tmp_path / "model.json")
    more = xgboost.XGBClassifier(n_estimators=2).fit(X, y, xgb_model=tmp_path / "model.json")
    assert more.get_booster().num_boosted_rounds() == 7
    first = more.predict_proba(X, iteration_range=(0, 3))
    np.testing.assert_allclose(
        first, BoostingClassifier(n_estimators=3).fit(X, y).predict_proba(X), atol=1e-5
    )


@pytest.mark.parametrize(
    ("objective", "settings"),
    [
        ("count:poisson", {}),
        ("count:poisson", {"max_delta_step": 0.25}),
        ("reg:tweedie", {"tweedie_variance_power": 1.25}),
        ("reg:absoluteerror", {}),
        ("reg:pseudohubererror", {"huber_slope": 2.5}),
        ("reg:quantileerror", {"quantile_alpha": 0.75}),
    ],
    ids=str,
)
def test_xgboost_trains_on_with_the_objective_that_we_used(table, tmp_path, objective, settings):
    X, y = table[0], table[1]["class"]
    model = BoostingRegressor(n_estimators=3, objective=objective, **settings).fit(X, y)
    model.export(tmp_path / "model.json")
    assert_agree(model, xgboost.Booster(model_file=tmp_path / "model.json"), X)
    data = xgboost.DMatrix(X, y)
    more = xgboost.train({}, data, 1, xgb_model=tmp_path / "model.json")
    native = xgboost.train({"objective": objective, **settings}, data, 1)
    ours, theirs = (json.loads(each.save_raw("json"))["learner"]["objective"] for each in (more, native))
    assert ours == theirs


@pytest.mark.parametrize(
    ("objective", "key", "value"),
    [
        ("reg:quantileerror", "quantile_alpha", 0.9),
        ("reg:pseudohubererror", "huber_slope", 0.3),
        ("reg:tweedie", "tweedie_variance_power", 1.2),
    ],
)
def test_an_import_keeps_the_setting_of_its_loss(table, tmp_path, objective, key, value):
    data = xgboost.DMatrix(table[0], table[1]["class"])
    xgboost.train({"objective": objective, key: value}, data, 1).save_model(tmp_path / "model.ubj")
    load(tmp_path / "model.ubj").export(tmp_path / "back.json")
    for name in ("model.ubj", "back.json"):
        assert load(tmp_path / name).get_params().items() >= {("objective", objective), (key, value)}


@pytest.mark.parametrize("objective", ["rank:ndcg", "rank:map", "rank:pairwise"])
def test_a_ranker_stays_a_ranker(table, tmp_path, objective):
    X, y = table[0], table[1]["binary"]
    model = BoostingRanker(n_estimators=3, objective=objective).fit(X, y, qid=np.arange(400) // 20)
    model.export(tmp_path / "model.json")
    theirs = xgboost.XGBRanker()
    theirs.load_model(tmp_path / "model.json")
    assert theirs.objective == objective and type(load(tmp_path / "model.json")) is BoostingRanker
    np.testing.assert_allclose(theirs.predict(X), model.predict(X), atol=1e-6)


@pytest.mark.parametrize(("kind", "label"), OURS[:3])
def test_base_margins_replace_the_base_score_there_as_here(table, tmp_path, kind, label):
    X, offsets = table[0], table[0][:, 3]
    model = kind(n_estimators=3).fit(X, table[1][label], base_margin=offsets)
    model.export(tmp_path / "model.json")
    booster = xgboost.Booster(model_file=tmp_path / "model.json")
    theirs = booster.predict(xgboost.DMatrix(X, base_margin=offsets), output_margin=True)
    np.testing.assert_allclose(theirs, model.predict_margins(X, base_margin=offsets), atol=1e-5)


def test_an_import_stops_where_the_object_that_saved_it_did(table, tmp_path):
    X, y = table[0], table[1]["class"]
    theirs = xgboost.XGBClassifier(early_stopping_rounds=3, learning_rate=0.9)
    theirs.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False)
    theirs.get_booster().save_model(tmp_path / "booster.json")
    theirs.save_model(tmp_path / "estimator.json")
    np.testing.assert_allclose(
        load(tmp_path / "estimator.json").predict_proba(X), theirs.predict_proba(X), atol=1e-5
    )
    assert_agree(load(tmp_path / "booster.json"), theirs.get_booster(), X)


@needs_3_4
def test_categories_travel_by_name_in_both_directions(frame, tmp_path):
    X, y = frame
    reordered = X.assign(ground=X.ground.cat.reorder_categories(X.ground.cat.categories[::-1]))
    theirs = xgboost.XGBRegressor(n_estimators=8, enable_categorical=True, max_cat_to_onehot=1).fit(
        reordered, y
    )
    theirs.save_model(tmp_path / "model.ubj")
    assert_agree(load(tmp_path / "model.ubj"), theirs.get_booster(), X)
    for model in (load(tmp_path / "model.ubj"), BoostingRegressor(n_estimators=8).fit(X, y)):
        model.export(tmp_path / "back.json")
        for rows in (X, reordered):
            assert_agree(model, xgboost.Booster(model_file=tmp_path / "back.json"), rows)


@pytest.mark.parametrize("objective", ["reg:logistic", "binary:hinge"])
def test_an_objective_that_would_predict_otherwise_is_refused_by_name(table, tmp_path, objective):
    booster = xgboost.train({"objective": objective}, xgboost.DMatrix(table[0], table[1]["binary"]), 1)
    booster.save_model(tmp_path / "model.json")
    with pytest.raises(ValueError, match=f"model.json: .*{objective} is not supported"):
        load(tmp_path / "model.json")


@pytest.mark.parametrize("runtime", [by_c, by_onnx])
@pytest.mark.parametrize(("kind", "label"), OURS)
def test_exports_agree_with_predict(table, tmp_path, runtime, kind, label):
    model = kind(n_estimators=10).fit(table[0], table[1][label])
    X = with_edges(table[0])
    np.testing.assert_allclose(runtime(model, X, tmp_path), scores(model, X), rtol=0, atol=1e-6)


@pytest.mark.parametrize("runtime", [by_c, by_onnx])
def test_exports_follow_categorical_splits(tmp_path, runtime):
    random = np.random.default_rng(0)
    X = random.integers(0, [6, 70], (2000, 2)).astype(np.float32)
    y = random.normal(size=70)[X[:, 1].astype(int)] + np.isin(X[:, 0], [0, 3])
    X[random.random(X.shape) < 0.1] = np.nan
    data = xgboost.DMatrix(X, y, feature_types=["c", "c"], enable_categorical=True)
    booster = xgboost.train({"max_depth": 3}, data, 10)
    booster.save_model(tmp_path / "theirs.json")
    X = np.vstack([X, np.float32([[-1, 200]])])
    predictions = runtime(load(tmp_path / "theirs.json"), X, tmp_path)
    np.testing.assert_allclose(predictions[:, 0], booster.inplace_predict(X), rtol=0, atol=1e-5)


def test_names_stay_text_in_c_source(table, tmp_path):
    names = ['"};int evil;/*', "*/ ??/", "back\\\nslash", "névé\x017"]
    model = BoostingRegressor(n_estimators=1).fit(pd.DataFrame(table[0], columns=names), table[1]["amount"])
    by_c(model, table[0], tmp_path)
    compiled = (ctypes.c_char_p * 5).in_dll(ctypes.CDLL(tmp_path / "model.so"), "tussock_model_feature_names")
    assert list(compiled) == [*(name.encode() for name in names), None]
