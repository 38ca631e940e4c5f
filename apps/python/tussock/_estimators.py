"""The learners, each as a classifier and a regressor."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from tussock import _core, _data
from tussock._base import Classifier, Estimator, Path, Regressor
from tussock._parameters import Keywords


class Boosting(Estimator):
    _keywords = Keywords("boost")
    __init__ = _keywords.constructor()

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        eval_set: Sequence[tuple[Any, Any]] | None = None,
        sample_weight_eval_set: Sequence[Any] | None = None,
        verbose: int = False,
    ) -> Self:
        """Trains. Each (X, y) of eval_set is scored after every round, into evals_result_.

        Early stopping watches the last set. `verbose` prints the scores every so many rounds.
        """
        sets = eval_set or []
        weights = sample_weight_eval_set or [None] * len(sets)
        if len(weights) != len(sets) or not all(
            isinstance(each, tuple | list) and len(each) == 2 for each in sets
        ):
            raise ValueError("eval_set must be a list of (X, y), and sample_weight_eval_set as long")
        history: dict[str, dict[str, list[float]]] = {f"validation_{at}": {} for at in range(len(sets))}

        def record(done: int, metric: str, scores: list[float]) -> None:
            for series, score in zip(history.values(), scores, strict=True):
                series.setdefault(metric, []).append(score)
            if verbose and scores and (done - 1) % verbose == 0:
                print(f"[{done - 1}] {metric}:", *(f"{score:.5g}" for score in scores))

        self._train(X, y, sample_weight, [(*each, w) for each, w in zip(sets, weights, strict=True)], record)
        self.evals_result_ = history
        self._forget("best_iteration_", "best_score_")
        if self.early_stopping_rounds:
            (watched,) = history[f"validation_{len(sets) - 1}"].values()
            self.best_iteration_, self.best_score_ = int(np.argmin(watched)), min(watched)
        return self


class Forest(Estimator):
    _keywords = Keywords("forest", oob_score=False)
    __init__ = _keywords.constructor()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains. With oob_score, also scores each row by the trees that did not draw it."""
        y = _data.on_host(y, self.device)
        out_of_bag = self._train(X, y, sample_weight, wants_out_of_bag=bool(self.oob_score))
        self._forget("oob_score_", "oob_decision_function_", "oob_prediction_")
        if self.oob_score:
            scored = ~np.isnan(out_of_bag[:, 0])
            if isinstance(self, Classifier):
                self.oob_decision_function_ = out_of_bag
                labels = _data.positions_among(self.classes_, y)
                self.oob_score_ = accuracy_score(labels[scored], out_of_bag[scored].argmax(1))
            else:
                self.oob_prediction_ = out_of_bag[:, 0]
                self.oob_score_ = r2_score(_data.amounts(y)[scored], out_of_bag[scored, 0])
        return self


class BoostingClassifier(Classifier, Boosting):
    """Gradient-boosted trees for classes, with XGBoost's parameters."""


class BoostingRegressor(Regressor, Boosting):
    """Gradient-boosted trees for amounts, with XGBoost's parameters."""


class ForestClassifier(Classifier, Forest):
    """A random forest for classes, with scikit-learn's parameters."""


class ForestRegressor(Regressor, Forest):
    """A random forest for amounts, with scikit-learn's parameters."""


def load(path: Path) -> Any:
    """The fitted estimator in a file of Tussock's, or in XGBoost's .json or .ubj."""
    model = _core.Model.load(path)
    if model.ensembles > 1:
        raise ValueError(
            f"{path}: the model chooses its trees by speed, so it needs signals; use OnlineClassifier"
        )
    kind: type[Estimator]
    if model.link == _core.Link.average:
        kind = ForestClassifier if model.classes else ForestRegressor
    else:
        kind = BoostingClassifier if model.classes else BoostingRegressor
    estimator = kind(**kind._keywords.of_model(model))
    estimator._adopt_loaded(model)
    return estimator
