"""Turns users' arrays, frames and labels into what the engine reads."""

import warnings
from itertools import compress
from typing import Any

import narwhals.stable.v1 as nw
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from tussock import _core
from tussock._names import name_of

Floats = NDArray[np.float32]
Matrix = NDArray[Any] | _core.DeviceArray | _core.SparseArray
# Names, each with its categories. Empty if the columns have no names.
Features = list[tuple[str, list[str]]]

_DLPACK_CUDA_DEVICES = (2, 13)
_EXACT_IN_FLOAT32 = 2**24


def _on_device(array: Any) -> _core.DeviceArray | None:
    if hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _DLPACK_CUDA_DEVICES:
        return _core.DeviceArray.from_dlpack(array)
    return (
        _core.DeviceArray.from_array_interface(array) if hasattr(array, "__cuda_array_interface__") else None
    )


def as_frame(X: Any) -> nw.DataFrame[Any] | None:
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    return frame if isinstance(frame, nw.DataFrame) else None


def _has_names(frame: nw.DataFrame[Any]) -> bool:
    return any(isinstance(name, str) for name in frame.columns)


def is_named(X: Any) -> bool:
    return (frame := as_frame(X)) is not None and _has_names(frame)


def holds_categories(dtype: object) -> bool:
    return dtype in (nw.Categorical, nw.Enum, nw.String)


def _numbers(X: Any) -> NDArray[Any]:
    array: NDArray[Any] = check_array(
        X, dtype=(np.float64, np.float32), ensure_all_finite=False, input_name="X"
    )
    if np.ma.is_masked(X):
        array = np.where(np.ma.getmaskarray(X), np.nan, array)
    return array if array.flags.aligned and min(array.strides) >= 0 else array.copy()


def _factorize(column: nw.Series[Any]) -> tuple[NDArray[Any], list[Any]]:
    """Each row's position among the distinct values, or -1 for a null; and those values."""
    if column.implementation.is_pandas():
        array = column.to_native().array
        if hasattr(array, "codes"):  # A Categorical has done the work, but may list values that no row has.
            is_used = (
                np.bincount(array.codes.astype(np.intp) + 1, minlength=len(array.categories) + 1)[1:] > 0
            )
            return np.append(np.cumsum(is_used) - 1, -1)[array.codes], list(
                compress(array.categories.tolist(), is_used)
            )
        rows, values = column.to_native().factorize()
        return rows, values.tolist()
    values = column.drop_nulls().unique().to_list()
    positions = column.replace_strict(values, list(range(len(values))), return_dtype=nw.Int64)
    return positions.cast(nw.Int64).fill_null(-1).to_numpy(), values


def _names_of(values: list[Any]) -> list[str]:
    return list(map(str if set(map(type, values)) <= {str, int} else name_of, values))


class _Columns:
    """A frame whose types and distinct values are worked out once: that is most of a small job."""

    def __init__(self, frame: nw.DataFrame[Any]) -> None:
        self.frame = frame
        self.schema = frame.schema
        self._factors: dict[str, tuple[NDArray[Any], list[Any]]] = {}

    def factors(self, name: str) -> tuple[NDArray[Any], list[Any]]:
        if name not in self._factors:
            rows, values = _factorize(self.frame.get_column(name))
            self._factors[name] = rows.astype(np.min_scalar_type(-1 - len(values))), values
        return self._factors[name]


def _codes(columns: _Columns, column: str, categories: list[str], remarks: list[str]) -> NDArray[Any]:
    known = dict(zip(categories, range(len(categories)), strict=True))
    rows, values = columns.factors(column)
    names = _names_of(values)
    if unseen := [name for name in names if name not in known]:
        remarks.append(f'column "{column}": "{unseen[0]}" was not seen in training, so it counts as missing')
    codes: NDArray[Any] = np.array([*(known.get(name, np.nan) for name in names), np.nan], float)[rows]
    return codes


def _frame_matrix(columns: _Columns, features: Features) -> NDArray[Any]:
    """The frame's columns are the features, in order."""
    frame, schema = columns.frame, columns.schema
    for (name, dtype), (_, categories) in zip(schema.items(), features, strict=True):
        if not categories and holds_categories(dtype):
            raise ValueError(f'column "{name}" holds text or categories, but the model takes numbers there')
        if dtype == nw.Object and any(isinstance(value, str) for value in frame.get_column(name).to_list()):
            raise ValueError(f'column "{name}" mixes text with other values; make it all numbers or all text')
        if dtype.is_temporal():
            raise ValueError(f'column "{name}" holds times; turn them into numbers, or leave it out')
    if not any(categories for _, categories in features):
        return _numbers(frame.to_native())
    matrix = np.empty(frame.shape, order="F")
    remarks: list[str] = []
    for at, (name, (_, categories)) in enumerate(zip(schema, features, strict=True)):
        if categories:
            matrix[:, at] = _codes(columns, name, categories, remarks)
    if remarks:
        others = f"; {len(remarks)} columns have such values" if len(remarks) > 1 else ""
        warnings.warn(remarks[0] + others, stacklevel=2)
    numbers = [at for at, (_, categories) in enumerate(features) if not categories]
    if numbers:
        matrix[:, numbers] = _numbers(frame[:, numbers].to_native())
    return matrix


def _describe(columns: _Columns) -> Features:
    def categories(name: str) -> list[str]:
        _, values = columns.factors(name)
        if not values:
            raise ValueError(f'column "{name}" is of text or categories, but has none; leave it out')
        texts = sorted(value for value in values if isinstance(value, str))
        return _names_of(sorted(set(values).difference(texts))) + texts

    named = _has_names(columns.frame)
    return [
        (str(name) if named else f"f{at}", categories(name) if holds_categories(dtype) else [])
        for at, (name, dtype) in enumerate(columns.schema.items())
    ]


def _warn_of_merged_integers(matrix: NDArray[Any], features: Features) -> None:
    if matrix.dtype == np.float32:
        return
    largest = np.fmax(np.fmax.reduce(matrix), -np.fmin.reduce(matrix))
    for at in np.flatnonzero((largest > _EXACT_IN_FLOAT32) & (largest < 2.0**63)):
        values = np.unique(matrix[~np.isnan(matrix[:, at]), at])
        if (values % 1 == 0).all() and (kept := len(np.unique(values.astype(np.float32)))) < len(values):
            warnings.warn(
                f"column {features[at][0] if features else at}: float32 merges its {len(values)} integers "
                f"into {kept}; subtract an offset to keep them apart",
                stacklevel=2,
            )


def _sparse(X: Any) -> _core.SparseArray:
    rows = check_array(X, accept_sparse="csr", dtype=np.float32, ensure_all_finite=False, input_name="X")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    values, indices, starts = map(
        np.ascontiguousarray, (rows.data, rows.indices, rows.indptr), ("f4", "i4", "i8")
    )
    return _core.SparseArray(values, indices, starts, rows.shape[1])


def _plain_matrix(X: Any) -> Matrix:
    if issparse(X):
        return _sparse(X)
    if (array := _on_device(X)) is None:
        return _numbers(X)
    if array.ndim != 2:
        raise ValueError("X must have two dimensions")
    return array


def training_matrix(X: Any) -> tuple[Matrix, Features]:
    columns = None if (frame := as_frame(X)) is None else _Columns(frame)
    features = [] if columns is None else _describe(columns)
    matrix = _plain_matrix(X) if columns is None else _frame_matrix(columns, features)
    if isinstance(matrix, np.ndarray):
        _warn_of_merged_integers(matrix, features)
    return matrix, features


def matrix_for(X: Any, features: Features, named: bool, owner: object) -> Matrix:
    """Matches columns by name if both sides have names, and otherwise by position."""
    frame = as_frame(X)
    names = [name for name, _ in features]
    if frame is not None and _has_names(frame):
        given = {str(name): name for name in frame.columns}
        absent = [name for name in names if name not in given]
        if named and absent:
            hint = _core.did_you_mean(absent[0], [name for name in given if name not in names], '"')
            raise ValueError(f'X has no column "{absent[0]}", which is a feature of the model{hint}')
        if not absent and list(given) != names:
            frame = frame.select(nw.col(*(given[name] for name in names)))
    source = _plain_matrix(X) if frame is None else frame
    if source.shape[1] != len(features):
        raise ValueError(
            f"X has {source.shape[1]} features, but {type(owner).__name__} is expecting {len(features)} "
            "features as input."
        )
    return _frame_matrix(_Columns(source), features) if isinstance(source, nw.DataFrame) else source


def on_host(values: Any, device: str | None) -> Any:
    """Labels and weights are always read from the host's memory."""
    if (array := _on_device(values)) is None:
        return values
    copy = array.to_host(device or "cpu")
    return copy[:, 0] if array.ndim == 1 else copy


def _vector(values: Any) -> NDArray[Any]:
    vector: NDArray[Any] = column_or_1d(values, warn=True)
    return vector


def amounts(values: Any) -> Floats:
    return np.require(_vector(values), np.float32, ["C", "A"])


def table_of_amounts(values: Any) -> Floats:
    """One or several to a row."""
    table = np.asarray(values)
    return np.require(table, np.float32, ["C", "A"]) if table.ndim == 2 else amounts(table)


def groups(values: Any) -> NDArray[np.uint32]:
    return np.unique(_vector(values), return_inverse=True)[1].astype(np.uint32)


def weights(values: Any) -> Floats | None:
    if values is None:
        return None
    if np.isscalar(values):
        raise ValueError("sample_weight must have a weight for each row")
    if not (vector := amounts(values)).any():
        raise ValueError("every sample weight is zero")
    return vector


def encode_classes(y: Any) -> tuple[NDArray[Any], Floats]:
    """The distinct labels in order, and each row's position among them."""
    labels = _vector(y)
    if labels.dtype.kind in "fO":
        missing = ~np.isfinite(labels) if labels.dtype.kind == "f" else list(map(_is_missing, labels))
        if np.any(missing):
            raise ValueError(f"y, row {np.argmax(missing) + 1}: the label is missing or infinite")
    classes = np.unique(labels)
    positions = np.searchsorted(classes, labels)  # Several times quicker than return_inverse.
    # Twice over, or scikit-learn would take labels that never repeat for amounts.
    check_classification_targets(np.repeat(classes, 2))
    return classes, positions.astype(np.float32)


def _is_missing(label: object) -> bool:
    """None, NaN or pandas' NA."""
    return not isinstance(label, str | int | float | np.generic) or label != label


def positions_among(classes: NDArray[Any], y: Any) -> Floats:
    found, positions = encode_classes(y)
    known = {label: position for position, label in enumerate(classes)}
    if unknown := [label for label in found if label not in known]:
        raise ValueError(f"a validation set has class {unknown[0]}, which the training set lacks")
    return np.array([known[label] for label in found], np.float32)[positions.astype(np.intp)]
