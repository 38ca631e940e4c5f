"""The estimators, against scikit-learn's conventions and the command line."""

import inspect
import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.pipeline import Pipeline
from sklearn.base import clone, is_classifier
from sklearn.metrics import f1_score, log_loss, mean_absolute_error
from sklearn.model_selection import GridSearchCV
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from tussock import SMOTE, BoostingClassifier, BoostingRegressor, ForestClassifier, ForestRegressor, load

KINDS = [BoostingClassifier, BoostingRegressor, ForestClassifier, ForestRegressor]
WEIGHTS = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]


def labels_for(estimator, labels):
    return labels["class" if is_classifier(estimator) else "amount"]


# Why an estimator may fail one of scikit-learn's checks.
EXCUSED = {
    BoostingClassifier: dict.fromkeys(WEIGHTS, "it allows less than float32's rounding; see the test below"),
    BoostingRegressor: {},
    ForestClassifier: dict.fromkeys(WEIGHTS, "the bootstrap draws rows, not weight"),
    ForestRegressor: dict.fromkeys(WEIGHTS, "the bootstrap draws rows, not weight"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_scikit_learns_checks_pass(kind):
    results = check_estimator(kind(), expected_failed_checks=EXCUSED[kind], on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45


@pytest.mark.parametrize("kind", KINDS)
def test_weights_equal_repeated_rows_up_to_rounding(table, kind):
    model = kind(n_estimators=3, max_depth=2, **({"bootstrap": False} if "Forest" in kind.__name__ else {}))
    X, y, weights = table[0], labels_for(model, table[1]), np.arange(400) % 4
    weighted, repeated = clone(model).fit(X, y, weights), model.fit(X.repeat(weights, 0), y.repeat(weights))
    method = "predict_proba" if is_classifier(model) else "predict"
    np.testing.assert_allclose(getattr(weighted, method)(X), getattr(repeated, method)(X), atol=1e-4)


@pytest.mark.parametrize("kind", [BoostingClassifier, ForestClassifier])
def test_class_weights_find_their_classes(table, kind):
    model = kind(max_depth=2, class_weight={"rare": 1000.0, "common": 0.001})
    X, y = table[0], np.where(np.arange(400) % 3, "common", "rare")
    assert (model.fit(X, y).predict(X) == "rare").mean() > 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_grid_search_finds_the_deeper_trees(table, kind):
    X = table[0][:, 2:]
    search = GridSearchCV(kind(n_estimators=20), {"max_depth": [1, 4]}, cv=3, error_score="raise")
    assert search.fit(X, (X[:, 0] > 0) ^ (X[:, 1] > 0.5)).best_params_ == {"max_depth": 4}


@pytest.mark.parametrize("kind", [BoostingClassifier, ForestClassifier])
def test_smote_in_a_pipeline_helps_the_small_class(table, kind):
    X, y = table[0], np.where(table[1]["amount"] > 1.8, "rare", "common")
    model = kind(n_estimators=5, max_depth=2)
    pipeline = Pipeline([("smote", SMOTE(random_state=0)), ("model", model)])
    search = GridSearchCV(pipeline, {"smote__k_neighbors": [1, 3]}, cv=2, error_score="raise").fit(X, y)
    assert (search.predict(X)[y == "rare"] == "rare").mean() > (
        model.fit(X, y).predict(X)[y == "rare"] == "rare"
    ).mean()


@pytest.mark.parametrize("kind", KINDS)
def test_predictions_survive_pickle_and_files(table, tmp_path, kind):
    model = kind(n_estimators=5, max_depth=3, random_state=7)
    X, y = table[0], labels_for(model, table[1])
    model.fit(X, np.array(["a", "b", "c", "d"])[y] if is_classifier(model) else y).save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert type(loaded) is kind and (loaded.max_depth, loaded.random_state) == (3, 7)
    for copy in (loaded, pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(X), model.predict(X))
    np.testing.assert_array_equal(clone(loaded).fit(X, y).feature_importances_, model.feature_importances_)


@pytest.mark.parametrize("classes", [[1, 2, 7], [False, True], ["01", "1", "ice"], [-3, 2**40, 2**40 + 1]])
def test_labels_come_back_as_given(tmp_path, classes):
    X, y = np.repeat(np.arange(len(classes)), 10)[:, None], np.repeat(classes, 10)
    BoostingClassifier().fit(X, y).save(tmp_path / "model.json")
    np.testing.assert_array_equal(load(tmp_path / "model.json").predict(X), y, strict=True)


def test_the_command_line_trains_the_same_trees_and_reads_ours(tussock, tmp_path, frame):
    X, y = frame[0].drop(columns="gear"), frame[1]
    X.assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    tussock("train", "table.csv", "-o", "theirs", "--max-depth", "3")
    ours = BoostingRegressor(max_depth=3).fit(X, y)
    np.testing.assert_array_equal(load(tmp_path / "theirs").predict(X), ours.predict(X))
    ours.save(tmp_path / "ours")
    assert tussock("predict", "ours", "table.csv").stdout == tussock("predict", "theirs", "table.csv").stdout


def test_every_order_and_type_of_array_gives_one_answer(table):
    X, y = np.nan_to_num(table[0] * 10).round(), table[1]["amount"]
    model = BoostingRegressor(n_estimators=5)
    expected = model.fit(X, y).predict(X)
    unaligned = np.frombuffer(b"." + X.tobytes(), np.float32, offset=1).reshape(X.shape)
    layouts = [np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], X[::-1].copy()[::-1], unaligned]
    types = [X.astype(kind) for kind in (np.float64, np.float16, np.int8, ">f4", object)]
    for variant in [*layouts, *types, X.tolist(), pd.DataFrame(X), pd.DataFrame(X).astype("Int64")]:
        np.testing.assert_array_equal(model.predict(variant), expected)
        np.testing.assert_array_equal(model.predict(variant[7:8]), expected[7:8])
        np.testing.assert_array_equal(clone(model).fit(variant, y).predict(X), expected)


def test_masked_and_null_cells_are_missing(table):
    X, y = table[0], table[1]["amount"]
    model = BoostingRegressor(n_estimators=5).fit(X, y)
    masked = np.ma.array(np.nan_to_num(X), mask=np.isnan(X))
    for variant in (masked, pd.DataFrame(X).astype("Float32"), pl.DataFrame(X).fill_nan(None)):
        np.testing.assert_array_equal(model.predict(variant), model.predict(X))


def test_frames_are_matched_by_name_and_so_are_their_categories(frame):
    X, y = frame
    model = ForestRegressor(n_estimators=10).fit(X, y)
    expected = model.predict(X)
    assert model.score(X, y) > 0.95 and list(model.feature_names_in_) == list(X)
    shuffled = X[["gear", "ground", "speed"]].assign(note="extra", gear=X.gear.astype(float))
    shuffled["ground"] = X.ground.cat.reorder_categories(X.ground.cat.categories[::-1])
    columns = {name: [None if pd.isna(value) else value for value in X[name]] for name in list(X)[::-1]}
    for variant in (shuffled, pl.DataFrame(columns), pl.DataFrame(columns).cast({"ground": pl.Categorical})):
        np.testing.assert_array_equal(model.predict(variant), expected)
    with pytest.raises(ValueError, match='no column "speed".*"Speed"'):
        model.predict(X.rename(columns={"speed": "Speed"}))
    with pytest.raises(ValueError, match='"speed" holds text'):
        model.predict(X.assign(speed="fast"))
    with pytest.warns(UserWarning, match='"ground": "lava" was not seen'):
        np.testing.assert_array_equal(
            model.predict(X.assign(ground="lava")), model.predict(X.assign(ground=None))
        )


def test_early_stopping_keeps_the_best_rounds(table):
    X, y = pd.DataFrame(table[0]).add_prefix("x"), table[1]["class"] + 10
    model = BoostingClassifier(learning_rate=0.5, early_stopping_rounds=3)
    model.fit(X[:200], y[:200], eval_set=[(X.iloc[200:, ::-1], y[200:])])
    losses = model.evals_result_["validation_0"]["logloss"]
    assert len(losses) == model.best_iteration_ + 4 < 100
    assert log_loss(y[200:], model.predict_proba(X[200:])) == pytest.approx(min(losses), rel=1e-5)


@pytest.mark.parametrize("kind", [ForestClassifier, ForestRegressor])
def test_the_out_of_bag_score_is_near_a_held_out_one(table, kind):
    model = kind(oob_score=True)
    X, y = table[0], labels_for(model, table[1])
    assert model.fit(X[:250], y[:250]).oob_score_ == pytest.approx(model.score(X[250:], y[250:]), abs=0.12)


def test_the_out_of_bag_score_may_be_a_function_of_the_given_labels(table):
    X, y = table[0], np.where(table[1]["binary"], "high", "low")
    model = ForestClassifier(oob_score=partial(f1_score, pos_label="high")).fit(X, y)
    predicted = model.classes_[model.oob_decision_function_.argmax(1)]
    assert model.oob_score_ == f1_score(y, predicted, pos_label="high")
    y = table[1]["amount"]
    model = ForestRegressor(oob_score=mean_absolute_error).fit(X, y)
    assert model.oob_score_ == pytest.approx(mean_absolute_error(y, model.oob_prediction_))


def test_with_no_row_out_of_bag_there_is_a_model_but_no_score():
    model = ForestRegressor(oob_score=True).fit([[1.0]], [2.0])
    assert np.isnan(model.oob_score_) and model.predict([[1.0]]) == [2]


def test_parameters_come_from_the_engines_table(table):
    assert inspect.signature(BoostingRegressor).parameters["learning_rate"].default == 0.1
    assert BoostingRegressor(eta=0.3, seed=1).set_params(nthread=2).get_params().items() >= {
        ("learning_rate", 0.3),
        ("random_state", 1),
        ("n_jobs", 2),
    }
    X, y = table[0], table[1]["class"]
    every, fraction, one = (
        ForestClassifier(max_features=rule, n_estimators=3).fit(X, y) for rule in (None, 1.0, 1)
    )
    assert (
        list(every.feature_importances_)
        == list(fraction.feature_importances_)
        != list(one.feature_importances_)
    )
    with pytest.raises(ValueError, match='no parameter "max_dept"; did you mean max_depth'):
        BoostingClassifier(max_dept=3)
    with pytest.raises(ValueError, match='ForestClassifier has no parameter "learning_rate"'):
        ForestClassifier(learning_rate=0.1)
    with pytest.raises(ValueError, match="given twice"):
        BoostingClassifier(eta=0.1, learning_rate=0.2)
    with pytest.raises(ValueError, match="subsample must be"):
        BoostingClassifier(subsample=2).fit(X, y)
    with pytest.raises(ValueError, match="for a classifier"):
        BoostingRegressor(objective="multi:softprob").fit(X, y)


def test_bad_data_is_named(cases):
    def fit(name):
        table = pd.read_csv(cases / f"{name}.csv")
        return BoostingClassifier().fit(table.drop(columns="y"), table.y)

    with pytest.raises(ValueError, match=r"row \d+: the label is missing"):
        fit("nan_label")
    with pytest.raises(ValueError, match="row 2: the label is missing"):
        BoostingClassifier().fit([[0], [1], [2]], pd.Series(["a", None, "b"]))
    with pytest.raises(ValueError, match="infinite"):
        fit("inf_feature")
    with pytest.warns(UserWarning, match="float32 merges its 2 integers into 1"):
        fit("large_int")


@pytest.mark.parametrize("library", [pd, pl])
def test_smote_returns_the_given_frame_and_then_new_rows(cases, library):
    table = pd.read_csv(cases / "smote_mixed.csv")
    given = table.drop(columns="y").assign(gait=table.gait.map({0: "walk", 2: "run"}))
    X, y = SMOTE(random_state=0).fit_resample(library.DataFrame(given.to_dict("list")), table.y)
    assert isinstance(X, library.DataFrame) and set(X["gait"]) == {"walk", "run"}
    assert set(np.bincount(y)) == {table.y.value_counts().max()} and len(X) == len(y)
    for name in given:
        np.testing.assert_array_equal(X[name][: len(given)].to_numpy(), given[name].to_numpy())


def test_smote_warns_of_a_small_class(cases):
    table = pd.read_csv(cases / "smote_small_class.csv")
    with pytest.warns(UserWarning, match="3"):
        _, y = SMOTE().fit_resample(table.drop(columns="y").to_numpy(), table.y)
    assert list(np.bincount(y)) == [20, 20]


def test_a_pipeline_that_starts_with_smote_knows_its_columns(table):
    X, y = pd.DataFrame(table[0]).add_prefix("x"), table[1]["binary"]
    pipeline = Pipeline([("smote", SMOTE()), ("model", ForestClassifier(n_estimators=2))]).fit(X, y)
    assert (pipeline.n_features_in_, list(pipeline.feature_names_in_)) == (4, list(X))
    smote = pipeline["smote"].fit(table[0][:, :3], y)
    assert smote.n_features_in_ == 3 and not hasattr(smote, "feature_names_in_")
    assert get_tags(smote).input_tags.allow_nan
    with pytest.raises(ValueError, match="400 rows but y has 0 labels"):
        smote.fit_resample(X, [])
