from collections.abc import Sequence
from enum import Enum
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float32]
_Path: TypeAlias = str | PathLike[str]
_Matrix: TypeAlias = NDArray[Any] | DeviceArray | SparseArray
# Features, labels, weights, groups and base margins.
_Dataset: TypeAlias = tuple[_Matrix, _Floats, _Floats | None, NDArray[np.uint32] | None, _Floats | None]
# Names, each with its categories.
_Features: TypeAlias = list[tuple[str, list[str]]]
_Parameters: TypeAlias = list[tuple[str, str]]
# Left child, index, value, missing left, categorical: see tussock/tree.h.
_Node: TypeAlias = tuple[int, int, float, bool, bool]
# Nodes, output, leaf vectors, category sets.
_Tree: TypeAlias = tuple[list[_Node], int, list[float], list[list[int]]]
# For each stream, its channels' names and rates.
_Streams: TypeAlias = list[list[tuple[str, float]]]
_Decision: TypeAlias = tuple[int, str, list[float], bool, str]

version: str
largest_sample: float

class DeviceArray:
    @staticmethod
    def from_array_interface(array: object, /) -> DeviceArray: ...
    @staticmethod
    def from_dlpack(array: object, /) -> DeviceArray: ...
    @property
    def ndim(self) -> int: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    def to_host(self, device: str, /) -> _Floats: ...

class SparseArray:
    def __init__(
        self, values: _Floats, indices: NDArray[np.int32], starts: NDArray[np.int64], columns: int, /
    ) -> None: ...
    @property
    def shape(self) -> tuple[int, int]: ...

class Link(Enum):
    identity = 0
    logistic = 1
    softmax = 2
    exponential = 4
    average = 3

class Model:
    @staticmethod
    def load(path: _Path, /) -> Model: ...
    def save(self, path: _Path, /) -> None: ...
    def export(self, path: _Path, format: str, /) -> None: ...
    def describe_for_export(self) -> tuple[list[float], list[_Tree]]: ...
    def predict(
        self,
        features: _Matrix,
        threads: int | None,
        device: str,
        margins: bool,
        base_margins: _Floats | None,
        /,
    ) -> _Floats | None: ...
    def take_rounds(self, begin: int, end: int, /) -> Model: ...
    @property
    def rounds(self) -> int: ...
    @property
    def features(self) -> _Features: ...
    @property
    def has_default_names(self) -> bool: ...
    @property
    def classes(self) -> list[str]: ...
    @property
    def ensembles(self) -> int: ...
    @property
    def link(self) -> Link: ...
    @property
    def parameters(self) -> _Parameters: ...

def write_file(path: _Path, content: bytes, /) -> None: ...
def parameter_table() -> list[tuple[str, list[str], str, str, str]]: ...
def list_parameters(given: _Parameters, /) -> _Parameters: ...
def did_you_mean(word: str, known: Sequence[str], quote: str, /) -> str: ...
def train(
    training: _Dataset,
    validation: list[_Dataset],
    features: _Features,
    classes: list[str],
    parameters: _Parameters,
    control: object,
    /,
) -> tuple[Model, _Floats]: ...
def shap_values(model: Model, features: _Matrix, threads: int | None, /) -> _Floats: ...
def leaves(model: Model, features: _Matrix, threads: int | None, /) -> bytes: ...
def importances(model: Model, kind: str, /) -> list[float]: ...
def permutation_importances(
    model: Model, data: _Dataset, repeats: int, seed: int, threads: int | None, /
) -> list[float]: ...
def ndcg(scores: _Floats, relevance: _Floats, queries: NDArray[np.uint32], depth: int, /) -> float: ...
def smote(
    data: _Dataset,
    features: _Features,
    classes: list[str],
    parameters: _Parameters,
    k_neighbors: int,
    ratio: float,
    standardize: bool,
    room: _Floats,
    /,
) -> _Floats: ...

class Role(Enum):
    none = 0
    vertical = 1
    speed = 2
    current = 3

class WindowFeatures:
    def __init__(
        self, recipe: str, names: list[str], roles: list[Role], rate: float, samples: int, /
    ) -> None: ...
    def names(self) -> list[str]: ...
    def compute(self, windows: NDArray[np.float64], threads: int, /) -> _Floats: ...

class OnlineClassifier:
    def __init__(self, model: Model, streams: _Streams, settings: dict[str, float], /) -> None: ...
    def classes(self) -> list[str]: ...
    def streams(self) -> _Streams: ...
    def repairs(self) -> dict[str, int]: ...
    def push(self, stream: int, stamp: int, values: Sequence[float] | NDArray[Any], /) -> list[_Decision]: ...
    def finish(self) -> list[_Decision]: ...
