"""Oversampling, in the form that imbalanced-learn's pipelines take."""

from typing import Any, Self

import narwhals.stable.v1 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from tussock import _core, _data
from tussock._names import name_of
from tussock._parameters import as_text


class SMOTE(BaseEstimator):  # type: ignore[misc]
    """Adds rows to the smaller classes, each between a row and one of its nearest neighbours.

    Every class is raised to `ratio` of the largest. With `standardize`, distance is measured in standard
    deviations of each column, so that units do not matter. Missing values and categories are allowed.
    """

    def __init__(
        self,
        k_neighbors: int = 5,
        random_state: int | np.random.RandomState | None = None,
        *,
        ratio: float = 1.0,
        standardize: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.k_neighbors = k_neighbors
        self.random_state = random_state
        self.ratio = ratio
        self.standardize = standardize
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Only notes the columns, since a pipeline reports those of its first step as its own."""
        self._note_columns(X, *_data.training_matrix(X))
        return self

    def _note_columns(self, X: Any, matrix: _data.Matrix, features: _data.Features) -> None:
        self.n_features_in_ = matrix.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if _data.is_named(X):
            self.feature_names_in_ = np.array([name for name, _ in features], dtype=object)

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        """The given rows and then the new ones, as a frame if X is one, and their labels."""
        matrix, features = _data.training_matrix(X)
        if not isinstance(matrix, np.ndarray):
            raise ValueError("SMOTE takes a dense matrix in the host's memory, but X is sparse or on the GPU")
        classes, positions = _data.encode_classes(y)
        if len(positions) != len(matrix):
            raise ValueError(f"X has {len(matrix)} rows but y has {len(positions)} labels")
        # Room for the most rows that there can be. Pages that are never written cost nothing.
        most_rows = len(classes) * np.bincount(positions.astype(np.intp)).max()
        room = np.empty((most_rows, matrix.shape[1]), np.float32)
        labels = _core.smote(
            (matrix, positions, None, None, None),
            features,
            [name_of(label) for label in classes],
            as_text({"random_state": self.random_state, "n_jobs": self.n_jobs}),
            self.k_neighbors,
            self.ratio,
            bool(self.standardize),
            room[len(matrix) :].ravel(),
        )
        self._note_columns(X, matrix, features)
        balanced = room[: len(matrix) + len(labels)].astype(matrix.dtype, copy=False)
        balanced[: len(matrix)] = matrix
        frame = _data.as_frame(X)
        return (
            balanced if frame is None else _frame_like(frame, balanced),
            classes[np.concatenate([positions, labels[:, 0]]).astype(np.intp)],
        )


def _frame_like(frame: nw.DataFrame[Any], matrix: NDArray[Any]) -> Any:
    """The matrix starts with the frame's rows, so a code becomes its category by taking a row that has it."""
    columns: dict[str, Any] = {}
    for (name, dtype), values in zip(frame.schema.items(), matrix.T, strict=True):
        columns[name] = values
        if _data.holds_categories(dtype):
            codes, first_rows = np.unique(values[: len(frame)], return_index=True)
            taken = frame.get_column(name)[first_rows[np.searchsorted(codes, values)]]
            columns[name] = nw.maybe_reset_index(taken).to_native()
    return nw.get_native_namespace(frame).DataFrame(columns)
