"""What every estimator does, and what classifiers and regressors each add."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError

from tussock import _core, _data
from tussock._data import Floats
from tussock._names import name_of, values_of
from tussock._parameters import Keywords, as_text

Path = str | PathLike[str]


class Estimator(BaseEstimator):  # type: ignore[misc]
    _keywords: ClassVar[Keywords]
    _model: _core.Model | None = None
    n_jobs: int | None
    device: str | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def set_params(self, **parameters: object) -> Self:
        """Takes aliases too."""
        own = {name: parameters.pop(name) for name in self._get_param_names() if name in parameters}
        super().set_params(**own, **self._keywords.resolve(parameters, self))
        return self

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each feature's share of the gain of all splits."""
        return np.array(self._fitted().feature_importances())

    def save(self, path: Path) -> None:
        """Writes text if the name ends in .json, and the compact form otherwise."""
        self._fitted().save(path)

    def export(self, path: Path, format: Literal["xgboost", "onnx", "c"] = "xgboost") -> None:
        """Writes the model for another runtime. ONNX needs the onnx package."""
        if format != "onnx":
            return self._fitted().export(path, format)
        from tussock._onnx import to_onnx

        _core.write_file(path, to_onnx(self._fitted()).SerializeToString())

    def _fitted(self) -> _core.Model:
        if self._model is None:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit or tussock.load")
        return self._model

    def _forget(self, *attributes: str) -> None:
        for attribute in attributes:
            self.__dict__.pop(attribute, None)

    def _adopt(self, model: _core.Model) -> None:
        self._model = model
        self._features = model.features
        self.n_features_in_ = len(self._features)
        self._forget("feature_names_in_")
        if not model.has_default_names:
            self.feature_names_in_ = np.array([name for name, _ in self._features], dtype=object)

    def _adopt_loaded(self, model: _core.Model) -> None:
        self._adopt(model)

    def _scores(self, X: Any) -> Floats:
        model = self._model or self._fitted()
        if type(X) is ndarray:
            scores = model.predict(X, self.n_jobs, self.device or "cpu")
            if scores is not None:
                return scores
        matrix = _data.matrix_for(X, self._features, hasattr(self, "feature_names_in_"), self)
        scores = model.predict(matrix, self.n_jobs, self.device or "cpu")
        if scores is None:
            raise ValueError("X has no rows")
        return scores

    def _learn_labels(self, y: Any, parameters: dict[str, object]) -> tuple[Any, Floats]:
        """The classes or None, and the labels as the engine takes them."""
        return None, _data.amounts(y)

    def _train(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        validation: Sequence[Sequence[Any]] = (),
        on_progress: Callable[[int, str, list[float]], None] = lambda *_: None,
        wants_out_of_bag: bool = False,
    ) -> Floats:
        """Returns the out-of-bag predictions. A failure leaves the estimator as it was."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        y, sample_weight = (_data.on_host(values, self.device) for values in (y, sample_weight))
        validation = [
            (rows, *(_data.on_host(values, self.device) for values in rest)) for rows, *rest in validation
        ]
        parameters = self._keywords.of_estimator(self)
        matrix, features = _data.training_matrix(X)
        classes, labels = self._learn_labels(y, parameters)
        columns = features or [("", [])] * matrix.shape[1]
        sets = [
            (
                _data.matrix_for(rows, columns, _data.is_named(X), self),
                _data.amounts(targets) if classes is None else _data.positions_among(classes, targets),
                _data.weights(weights),
            )
            for rows, targets, weights in validation
        ]
        names = [] if classes is None else [name_of(label) for label in classes]
        training = (matrix, labels, _data.weights(sample_weight))
        model, out_of_bag = _core.train(
            training, sets, features, names, as_text(parameters), wants_out_of_bag, on_progress
        )
        if model.classes != names:
            raise ValueError(f"objective {parameters['objective']} is for a classifier")
        self._adopt(model)
        if classes is not None:
            self.classes_, self.n_classes_ = classes, len(classes)
        return out_of_bag


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    def predict_proba(self, X: Any) -> Floats:
        """For each row, a probability for each of classes_."""
        return self._scores(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """For each row, the likeliest of classes_."""
        positions = self._scores(X).argmax(1)
        labels: NDArray[Any] = self.classes_[positions]
        return labels

    def _learn_labels(self, y: Any, parameters: dict[str, object]) -> tuple[Any, Floats]:
        classes, positions = _data.encode_classes(y)
        if len(classes) == 1:
            raise ValueError(f"y has one class, {classes[0]}; training needs two")
        return classes, positions

    def _adopt_loaded(self, model: _core.Model) -> None:
        self._adopt(model)
        self.classes_, self.n_classes_ = values_of(model.classes), len(model.classes)


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Floats:
        """A value for each row; a row of values if the model has several targets."""
        return self._scores(X)

    def _learn_labels(self, y: Any, parameters: dict[str, object]) -> tuple[Any, Floats]:
        # The engine would take a few distinct integers for classes.
        if parameters["objective"] in (None, "auto"):
            parameters["objective"] = "reg:squarederror"
        return super()._learn_labels(y, parameters)
