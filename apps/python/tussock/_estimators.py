"""The learners, each as a classifier and a regressor."""

from typing import Any, Self

import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from tussock import _core
from tussock._base import Classifier, Estimator, Path, Regressor, Rows
from tussock._boosting import Boosting, BoostingRanker
from tussock._data import Floats
from tussock._parameters import Keywords


class Forest(Estimator):
    _keywords = Keywords("forest", oob_score=False)
    __init__ = _keywords.constructor()

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        start_from: Estimator | Path | None = None,
        checkpoint: Path | None = None,
        checkpoint_seconds: float | None = None,
    ) -> Self:
        """Trains. With oob_score, also scores each row by the trees that did not draw it.

        oob_score may be a function of (y_true, y_pred), which then replaces accuracy or R².
        """
        control = self._control(start_from, checkpoint, checkpoint_seconds)
        control.wants_out_of_bag = bool(self.oob_score)
        labels, out_of_bag = self._train(Rows(X, y, sample_weight), control)
        self._forget("oob_score_", "oob_decision_function_", "oob_prediction_")
        if self.oob_score:
            self._score_out_of_bag(labels, out_of_bag)
        return self

    def _score_out_of_bag(self, labels: Floats, predictions: Floats) -> None:
        scored = ~np.isnan(predictions[:, 0])
        if isinstance(self, Classifier):
            self.oob_decision_function_ = predictions
            usual = accuracy_score
            truth = self.classes_[labels[scored].astype(np.intp)]
            predicted = self.classes_[predictions[scored].argmax(1)]
        else:
            self.oob_prediction_ = predictions[:, 0]
            usual, truth, predicted = r2_score, labels[scored], predictions[scored, 0]
        metric = self.oob_score if callable(self.oob_score) else usual
        self.oob_score_ = metric(truth, predicted) if scored.any() else np.nan


class BoostingClassifier(Classifier, Boosting):
    """Gradient-boosted trees for classes, with XGBoost's parameters."""


class BoostingRegressor(Regressor, Boosting):
    """Gradient-boosted trees for amounts, with XGBoost's parameters. y may have several columns."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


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
    elif dict(model.parameters).get("objective", "").startswith("rank:"):
        kind = BoostingRanker
    else:
        kind = BoostingClassifier if model.classes else BoostingRegressor
    estimator = kind(**kind._keywords.of_model(model))
    estimator._adopt_loaded(model)
    return estimator
