"""Tussock's C++ calls, through bench/bridge.cpp."""

import ctypes
import os
from pathlib import Path

import numpy as np

from bench.datasets import ROOT, Floats, Rows

BRIDGE = ctypes.CDLL(os.environ.get("TUSSOCK_BRIDGE", str(ROOT / "build" / "libtussock_bench_bridge.so")))


def call(name: str, *arguments: object) -> None:
    def convert(argument: object) -> object:
        if isinstance(argument, np.ndarray):
            return ctypes.c_void_p(argument.ctypes.data)
        if isinstance(argument, str):
            return argument.encode()
        return ctypes.c_size_t(argument) if isinstance(argument, int) else argument

    function = getattr(BRIDGE, f"bench_{name}")
    function.restype = ctypes.c_char_p
    if error := function(*map(convert, arguments)):
        raise RuntimeError(error.decode())


class Model:
    def __init__(self, rows: Rows, threads: int, **parameters: object) -> None:
        objective = {0: "reg:squarederror", 2: "binary:logistic"}.get(rows.classes, "multi:softprob")
        settings = {"objective": objective, "threads": threads, **parameters}
        self.threads = threads
        self.outputs = max(rows.classes, 1)
        self.handle = ctypes.c_void_p()
        words = " ".join(f"{name} {value}" for name, value in settings.items())
        call("train", rows.features, *rows.features.shape, rows.labels, words, ctypes.byref(self.handle))

    def __del__(self) -> None:
        call("free", self.handle)

    def __call__(self, features: Floats) -> Floats:
        predictions = np.empty((len(features), self.outputs), np.float32)
        call("predict", self.handle, features, *features.shape, self.threads, predictions)
        return predictions

    def save(self, path: Path) -> None:
        call("save", self.handle, str(path))


def load_and_free(path: Path) -> None:
    handle = ctypes.c_void_p()
    call("load", str(path), ctypes.byref(handle))
    call("free", handle)


def smote(rows: Rows, threads: int) -> Floats:
    largest = int(np.bincount(rows.labels.astype(int)).max())
    balanced = np.empty((largest * rows.classes, rows.features.shape[1]), np.float32)
    call("smote", rows.features, *rows.features.shape, rows.labels, rows.classes, threads, balanced)
    return balanced
