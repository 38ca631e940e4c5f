"""What every estimator does, and what classifiers and regressors each add."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, ClassVar, Literal, NamedTuple, Self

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


class Rows(NamedTuple):
    X: Any
    y: Any
    weights: Any = None
    groups: Any = None
    base_margins: Any = None


@dataclass
class Control:
    """What the engine reads of a fit, beside the data and parameters."""

    start: _core.Model | None
    checkpoint: Path | None
    checkpoint_seconds: float | None
    wants_out_of_bag: bool = False
    on_progress: Callable[[int, str, list[float]], None] = lambda *_: None
    objective: Callable[[Floats, Floats], tuple[Floats, Floats]] | None = None
    metric: Callable[[Floats, Floats], float] | None = None
    metric_name: str = ""
    metric_is_score: bool = False

    def set_metric(self, name: str, metric: Callable[[Floats, Floats], float], is_score: bool) -> None:
        self.metric_name, self.metric, self.metric_is_score = name, metric, is_score


class Estimator(BaseEstimator):  # type: ignore[misc]
    _keywords: ClassVar[Keywords]
    _model: _core.Model | None = None
    n_jobs: int | None
    device: str | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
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
        return self.importances("gain")

    def importances(self, kind: Literal["gain", "cover", "count"]) -> NDArray[np.float64]:
        """Each feature's share of the splits' gain, of their cover, or of their number."""
        return np.array(_core.importances(self._fitted(), kind))

    def permutation_importances(
        self, X: Any, y: Any, sample_weight: Any = None, *, n_repeats: int = 5, random_state: int = 42
    ) -> NDArray[np.float64]:
        """How much the log loss or squared error rises when each feature is shuffled."""
        data = self._dataset(self._matrix(X), Rows(X, y, sample_weight), getattr(self, "classes_", None))
        return np.array(
            _core.permutation_importances(self._fitted(), data, n_repeats, random_state, self.n_jobs)
        )

    def shap_values(self, X: Any) -> Floats:
        """For each row, a value for each feature and then the expected margin; they sum to its margin.

        With several outputs the shape is (rows, outputs, features + 1), as in XGBoost.
        """
        values = _core.shap_values(self._fitted(), self._matrix(X), self.n_jobs)
        width = self.n_features_in_ + 1
        return values if values.shape[1] == width else values.reshape(len(values), -1, width)

    def apply(self, X: Any) -> NDArray[np.int64]:
        """For each row, the node of its leaf in each tree."""
        matrix = self._matrix(X)
        leaves = np.frombuffer(_core.leaves(self._fitted(), matrix, self.n_jobs), np.uint32)
        return leaves.astype(np.int64).reshape(matrix.shape[0], -1)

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

    def _matrix(self, X: Any) -> _data.Matrix:
        self._fitted()
        return _data.matrix_for(X, self._features, hasattr(self, "feature_names_in_"), self)

    def _scores(
        self, X: Any, base_margin: Any = None, rounds: tuple[int, int] | None = None, margins: bool = False
    ) -> Floats:
        model = self._model or self._fitted()
        if rounds is not None:
            model = model.take_rounds(rounds[0], rounds[1] or model.rounds)
        if base_margin is not None:
            base_margin = _data.table_of_amounts(base_margin)
        if type(X) is ndarray:
            scores = model.predict(X, self.n_jobs, self.device or "cpu", margins, base_margin)
            if scores is not None:
                return scores
        scores = model.predict(self._matrix(X), self.n_jobs, self.device or "cpu", margins, base_margin)
        if scores is None:
            raise ValueError("X has no rows")
        return scores

    def _learn_classes(self, y: Any, parameters: dict[str, object]) -> NDArray[Any] | None:
        return None

    def _amounts(self, y: Any) -> Floats:
        return (
            _data.table_of_amounts(y)
            if self.__sklearn_tags__().target_tags.multi_output
            else _data.amounts(y)
        )

    def _dataset(self, matrix: _data.Matrix, rows: Rows, classes: NDArray[Any] | None) -> "_core._Dataset":
        y, weights, groups, margins = (_data.on_host(values, self.device) for values in rows[1:])
        labels = self._amounts(y) if classes is None else _data.positions_among(classes, y)
        if len(labels) != matrix.shape[0]:
            raise ValueError(f"X has {matrix.shape[0]} rows but y has {len(labels)} labels")
        return (
            matrix,
            labels,
            _data.weights(weights),
            None if groups is None else _data.groups(groups),
            None if margins is None else _data.table_of_amounts(margins),
        )

    @staticmethod
    def _control(start: "Estimator | Path | None", checkpoint: Path | None, seconds: float | None) -> Control:
        if isinstance(start, Estimator):
            return Control(start._fitted(), checkpoint, seconds)
        return Control(None if start is None else _core.Model.load(start), checkpoint, seconds)

    def _train(self, rows: Rows, control: Control, validation: Sequence[Rows] = ()) -> tuple[Floats, Floats]:
        """Returns the encoded labels and the out-of-bag predictions. A failure changes nothing."""
        if rows.y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        rows = rows._replace(y=_data.on_host(rows.y, self.device))
        parameters = self._keywords.of_estimator(self)
        if (start := control.start) is None:
            matrix, features = _data.training_matrix(rows.X)
        else:
            features = start.features
            matrix = _data.matrix_for(rows.X, features, not start.has_default_names, self)
        classes = self._learn_classes(rows.y, parameters)
        columns = features or [("", [])] * matrix.shape[1]
        sets = [
            self._dataset(_data.matrix_for(each.X, columns, _data.is_named(rows.X), self), each, classes)
            for each in validation
        ]
        names = [] if classes is None else [name_of(label) for label in classes]
        training = self._dataset(matrix, rows, classes)
        model, out_of_bag = _core.train(training, sets, features, names, as_text(parameters), control)
        if model.classes != names:
            raise ValueError(f"objective {parameters['objective']} is for a classifier")
        self._adopt(model)
        if classes is not None:
            self.classes_, self.n_classes_ = classes, len(classes)
        return training[1], out_of_bag


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    def predict_proba(
        self, X: Any, *, base_margin: Any = None, iteration_range: tuple[int, int] | None = None
    ) -> Floats:
        """For each row, a probability for each of classes_."""
        return self._scores(X, base_margin, iteration_range)

    def predict(
        self, X: Any, *, base_margin: Any = None, iteration_range: tuple[int, int] | None = None
    ) -> NDArray[Any]:
        """For each row, the likeliest of classes_."""
        positions = self._scores(X, base_margin, iteration_range).argmax(1)
        labels: NDArray[Any] = self.classes_[positions]
        return labels

    def _learn_classes(self, y: Any, parameters: dict[str, object]) -> NDArray[Any] | None:
        classes = _data.encode_classes(y)[0]
        if len(classes) == 1:
            raise ValueError(f"y has one class, {classes[0]}; training needs two")
        return classes

    def _adopt_loaded(self, model: _core.Model) -> None:
        self._adopt(model)
        self.classes_, self.n_classes_ = values_of(model.classes), len(model.classes)


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    _usual_objective = "reg:squarederror"

    def predict(
        self, X: Any, *, base_margin: Any = None, iteration_range: tuple[int, int] | None = None
    ) -> NDArray[np.floating[Any]]:
        """A value for each row; for several targets a row of float64, which scikit-learn requires."""
        values = self._scores(X, base_margin, iteration_range)
        return values if values.ndim == 1 else values.astype(np.float64)

    def _learn_classes(self, y: Any, parameters: dict[str, object]) -> NDArray[Any] | None:
        # The engine would take a few distinct integers for classes.
        if parameters["objective"] in (None, "auto"):
            parameters["objective"] = self._usual_objective
        return None
