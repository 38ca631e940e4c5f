"""What XGBoost's users reach for, against XGBoost and scikit-learn."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn import metrics
from sklearn.datasets import load_svmlight_file

from tussock import (
    BoostingClassifier,
    BoostingRanker,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
    load,
)

needs_3_4 = pytest.mark.skipif(xgboost.__version__ < "3.4", reason="needs XGBoost 3.4, and so Python 3.12")


def pseudo_huber(y, predicted):
    return np.mean(np.sqrt(1 + (y - predicted) ** 2) - 1)


# Parameters, the loss, and how labels are drawn around a positive mean.
OBJECTIVES = [
    (
        {"objective": "reg:absoluteerror"},
        metrics.mean_absolute_error,
        lambda r, m: m + r.standard_t(3, len(m)),
    ),
    ({"objective": "reg:pseudohubererror"}, pseudo_huber, lambda r, m: m + r.standard_t(3, len(m))),
    (
        {"objective": "reg:quantileerror", "quantile_alpha": 0.8},
        partial(metrics.mean_pinball_loss, alpha=0.8),
        lambda r, m: r.gamma(4, m / 4),
    ),
    ({"objective": "count:poisson"}, metrics.mean_poisson_deviance, lambda r, m: r.poisson(m)),
    ({"objective": "reg:gamma"}, metrics.mean_gamma_deviance, lambda r, m: r.gamma(4, m / 4)),
    (
        {"objective": "reg:tweedie"},
        partial(metrics.mean_tweedie_deviance, power=1.5),
        lambda r, m: r.poisson(m) * r.gamma(9, 1 / 9, len(m)),
    ),
]


def level(ours, theirs):
    return np.mean(ours) <= 1.01 * np.mean(theirs)


@needs_3_4
@pytest.mark.parametrize(
    ("parameters", "loss", "draw"), OBJECTIVES, ids=[each[0]["objective"] for each in OBJECTIVES]
)
def test_each_objective_is_level_with_xgboost_and_reports_its_loss(parameters, loss, draw):
    random = np.random.default_rng(0)
    X = random.standard_normal((30_000, 6), dtype=np.float32)
    y = draw(random, np.exp(0.6 * X[:, 0] + 0.5 * np.sin(2 * X[:, 1]) * X[:, 2]))
    seen, unseen = (X[:15_000], y[:15_000]), (X[15_000:], y[15_000:])
    ours = BoostingRegressor(**parameters).fit(*seen, eval_set=[unseen])
    theirs = xgboost.XGBRegressor(learning_rate=0.1, **parameters).fit(*seen)
    assert level(loss(unseen[1], ours.predict(unseen[0])), loss(unseen[1], theirs.predict(unseen[0])))

    ((metric, curve),) = ours.evals_result_["validation_0"].items()
    probe = xgboost.DMatrix(*unseen, base_margin=ours.predict_margins(unseen[0]))
    judged = {**parameters, "learning_rate": 0, "eval_metric": metric + "@1.5" * ("tweedie" in metric)}
    assert curve[-1] == pytest.approx(
        float(xgboost.train(judged, probe, 1).eval(probe).split(":")[-1]), rel=1e-3
    )


@pytest.mark.parametrize(
    ("metric", "oracle"), [("auc", metrics.roc_auc_score), ("aucpr", metrics.average_precision_score)]
)
def test_areas_match_scikit_learn_and_early_stopping_maximises_them(table, metric, oracle):
    X, y = table[0], table[1]["binary"]
    model = BoostingClassifier(eval_metric=metric, early_stopping_rounds=5, max_depth=2)
    model.fit(X[:250], y[:250], eval_set=[(X[250:], y[250:])])
    assert model.best_score_ == max(model.evals_result_["validation_0"][metric])
    assert model.best_score_ == pytest.approx(oracle(y[250:], model.predict_margins(X[250:])))


@pytest.mark.parametrize("label", ["amount", "binary", "class"])
def test_shap_values_and_leaves_equal_xgboosts_on_its_model(table, tmp_path, label):
    X, y = table[0], table[1][label]
    theirs = (
        (xgboost.XGBRegressor if label == "amount" else xgboost.XGBClassifier)(n_estimators=9)
        .fit(X, y)
        .get_booster()
    )
    theirs.save_model(tmp_path / "model.json")
    ours, rows = load(tmp_path / "model.json"), xgboost.DMatrix(X)
    np.testing.assert_allclose(ours.shap_values(X), theirs.predict(rows, pred_contribs=True), atol=2e-5)
    np.testing.assert_array_equal(ours.apply(X), theirs.predict(rows, pred_leaf=True))
    np.testing.assert_allclose(
        ours.predict_margins(X, iteration_range=(2, 5)),
        theirs.predict(rows, output_margin=True, iteration_range=(2, 5)),
        atol=1e-5,
    )
    for kind, name in (("gain", "total_gain"), ("cover", "total_cover"), ("count", "weight")):
        totals = np.array([theirs.get_score(importance_type=name).get(f"f{at}", 0) for at in range(4)])
        np.testing.assert_allclose(ours.importances(kind), totals / totals.sum(), rtol=1e-4)


@pytest.mark.filterwarnings("ignore:XGBoost cannot average")
def test_shap_values_of_forests_with_categories_sum_to_the_prediction(frame, tmp_path):
    X, y = frame
    classifier = ForestClassifier(n_estimators=7).fit(X, np.digitize(y, np.quantile(y, [0.3, 0.6])))
    np.testing.assert_allclose(classifier.shap_values(X).sum(-1), classifier.predict_proba(X), atol=1e-5)
    regressor = ForestRegressor(n_estimators=7).fit(X, y)
    np.testing.assert_allclose(regressor.shap_values(X).sum(-1), regressor.predict(X), atol=1e-4)
    if xgboost.__version__ >= "3.4":
        regressor.export(tmp_path / "model.json")
        theirs = xgboost.Booster(model_file=tmp_path / "model.json").predict(
            xgboost.DMatrix(X, enable_categorical=True), pred_contribs=True
        )
        np.testing.assert_allclose(regressor.shap_values(X)[:, :-1], theirs[:, :-1], atol=1e-4)


def test_shuffling_a_feature_costs_twice_its_part_of_the_variance():
    X = np.random.default_rng(0).uniform(-1, 1, (5000, 3))
    y = 3 * X[:, 0] + X[:, 1]
    np.testing.assert_allclose(
        BoostingRegressor().fit(X, y).permutation_importances(X, y), [6, 2 / 3, 0], rtol=0.06, atol=0.01
    )


@pytest.mark.filterwarnings("ignore:the model was trained on sparse")
@pytest.mark.parametrize("absent", ["zero", "missing"])
def test_sparse_rows_train_as_dense_ones_and_predict_the_same_in_xgboost(tmp_path, absent):
    X = sparse.random(900, 30, 0.1, "csr", np.float32, 0, np.random.default_rng(0).standard_normal)
    y = X @ np.arange(30)
    dense = X.toarray() if absent == "zero" else np.where(X.toarray() == 0, np.nan, X.toarray())
    model = BoostingRegressor(n_estimators=10, absent=absent).fit(X.tocsc(), y)
    np.testing.assert_array_equal(
        model.predict(X), BoostingRegressor(n_estimators=10).fit(dense, y).predict(dense)
    )
    model.save(tmp_path / "model")
    load(tmp_path / "model").export(tmp_path / "model.json")
    np.testing.assert_allclose(
        xgboost.Booster(model_file=tmp_path / "model.json").inplace_predict(X), model.predict(X), atol=1e-4
    )
    np.testing.assert_allclose(load(tmp_path / "model.json").predict(X), model.predict(X), atol=1e-4)
    X.data[0] = np.nan
    if absent == "zero":
        with pytest.raises(ValueError, match="cannot tell"):
            model.fit(X, y).export(tmp_path / "model.json")


def test_callbacks_and_a_model_of_xgboosts_can_carry_training_on(table, tmp_path):
    X, y = table[0], table[1]["amount"]
    first = xgboost.XGBRegressor(n_estimators=3).fit(X, y)
    first.save_model(tmp_path / "first.json")
    custom = BoostingRegressor(
        n_estimators=4,
        objective=lambda y, margin: (margin - y, np.ones_like(y)),
        eval_metric=metrics.max_error,
    )
    custom.fit(X, y, start_from=tmp_path / "first.json", eval_set=[(X, y)])
    from_margins = BoostingRegressor(n_estimators=4).fit(X, y, base_margin=first.predict(X))
    np.testing.assert_allclose(
        custom.predict(X), from_margins.predict(X, base_margin=first.predict(X)), atol=1e-4
    )
    assert custom.evals_result_["validation_0"]["max_error"][-1] == pytest.approx(
        metrics.max_error(y, custom.predict(X))
    )
    with pytest.raises(ZeroDivisionError):
        BoostingRegressor(objective=lambda *_: 1 / 0).fit(X, y)


def test_constraints_take_xgboosts_spellings(table):
    X, y = table[0], table[1]["amount"]
    spellings = [
        ((1, 0, -1, 0), [[0, 1], [2, 3]]),
        ("(1,0,-1,0)", "[[0, 1], [2, 3]]"),
        ({"f0": 1, "f2": -1}, [["f0", "f1"], np.array([2, 3])]),
    ]
    results = [
        BoostingRegressor(monotone_constraints=m, interaction_constraints=i).fit(X, y).predict(X)
        for m, i in spellings
    ]
    assert (results[0] == results[1]).all() and (results[0] == results[2]).all()
    assert (results[0] != BoostingRegressor().fit(X, y).predict(X)).any()


def held_out_losses(kinds, X, y, loss):
    for kind in kinds:
        losses = []
        for part in range(5):
            held = np.arange(len(y)) % 5 == part
            model = kind(learning_rate=0.1, enable_categorical=True).fit(X[~held], y[~held])
            losses.append(loss(y[held], getattr(model, "predict_proba", model.predict)(X[held])))
        yield losses


@needs_3_4
def test_many_categories_with_few_rows_each_are_level():
    random = np.random.default_rng(0)
    losses = []
    for _ in range(4):
        codes = random.integers(100, size=(800, 5))
        X = pd.DataFrame(codes).add_prefix("c").astype("category")
        y = random.standard_normal(100)[codes[:, :2]].sum(axis=1) + random.standard_normal(800)
        kinds = (BoostingRegressor, xgboost.XGBRegressor)
        losses.append(list(held_out_losses(kinds, X, y, metrics.root_mean_squared_error)))
    assert level(*np.swapaxes(losses, 0, 1))


def test_categories_and_sparse_rows_are_level_on_real_data(shared_data):
    def with_categories(frame):
        return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))

    classifiers = (BoostingClassifier, xgboost.XGBClassifier)
    adult = pd.read_csv(
        shared_data / "tables/adult.csv", header=None, na_values="?", skipinitialspace=True
    ).add_prefix("c")
    assert level(
        *held_out_losses(
            classifiers, with_categories(adult.iloc[:, :14]), adult.c14 == ">50K", metrics.log_loss
        )
    )
    X, y = load_svmlight_file(shared_data / "tables/a1a.svmlight")
    assert level(*held_out_losses(classifiers, X, y > 0, metrics.log_loss))
    housing = with_categories(pd.read_csv(shared_data / "tables/housing.csv"))
    y = housing.pop("median_house_value")
    assert level(
        *held_out_losses(
            (BoostingRegressor, xgboost.XGBRegressor), housing, y, metrics.root_mean_squared_error
        )
    )


def test_ranking_is_level_on_real_queries(shared_data):
    parts = [
        load_svmlight_file(shared_data / f"tables/rank.{name}", n_features=301, zero_based=True)
        for name in ("train", "test")
    ]
    sizes = np.concatenate(
        [np.loadtxt(shared_data / f"tables/rank.{name}.query", int) for name in ("train", "test")]
    )
    X, y = sparse.vstack([part[0] for part in parts], "csr"), np.concatenate([part[1] for part in parts])
    queries = np.repeat(np.arange(len(sizes)), sizes)
    ours, theirs = [], []
    for part in range(10):
        held = queries % 10 == part
        seen, unseen = (X[~held], y[~held]), (X[held], y[held])
        ours.append(BoostingRanker().fit(*seen, qid=queries[~held]).score(*unseen, queries[held]))
        peer = xgboost.XGBRanker(learning_rate=0.1, eval_metric="ndcg@10")
        peer.fit(*seen, qid=queries[~held], eval_set=[unseen], eval_qid=[queries[held]], verbose=False)
        theirs.append(peer.evals_result()["validation_0"]["ndcg@10"][-1])
    assert np.mean(ours) >= 0.99 * np.mean(theirs)
