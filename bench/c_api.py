"""Tussock's C library, and a way to call any C function from a C loop."""

import ctypes
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from bench.datasets import ROOT, Floats, Rows

TUSSOCK = ctypes.CDLL(ROOT / "build" / "libtussock.so")
TUSSOCK.tussock_last_error.restype = ctypes.c_char_p
LOOP = ctypes.CDLL(ROOT / "build" / "libtussock_call_loop.so")
BRIDGE = ctypes.CDLL(ROOT / "build" / "libtussock_train_bridge.so")
HWY_AVX2 = 1 << 9


def limit_to_avx2() -> None:
    """Reaches hwy::DisableTargets in the shared Highway, which the Python module uses too."""
    TUSSOCK["_ZN3hwy14DisableTargetsEl"](ctypes.c_int64(HWY_AVX2 - 1))  # Better targets have lower bits.


def call(name: str, *arguments: object) -> None:
    if TUSSOCK[f"tussock_{name}"](*arguments) != 0:
        raise RuntimeError(TUSSOCK.tussock_last_error().decode())


@contextmanager
def made(kind: str, maker: str, *arguments: object) -> Iterator[c_void_p]:
    handle = c_void_p()
    call(maker, *arguments, byref(handle))
    yield handle
    TUSSOCK[f"tussock_{kind}_free"](handle)


@contextmanager
def options(parameters: Mapping[str, object]) -> Iterator[c_void_p]:
    with made("options", "options_create") as handle:
        for name, value in parameters.items():
            call("options_set", handle, name.encode(), str(value).encode())
        yield handle


@contextmanager
def loaded(path: Path) -> Iterator[c_void_p]:
    with made("model", "model_load", bytes(path)) as handle:
        yield handle


def matrix(features: Floats) -> Any:
    """A tussock_matrix of contiguous float32."""
    return (c_size_t * 6)(features.ctypes.data, *features.shape)


def train(rows: Rows, parameters: Mapping[str, object]) -> None:
    with (
        options(parameters) as settings,
        made("model", "train", matrix(rows.features), rows.labels.ctypes, None, settings),
    ):
        pass


def prepared(function: Any, calls: Sequence[Sequence[Any]]) -> Callable[[], object]:
    """Makes the calls from C. An argument is an integer, a handle, or a ctypes object to pass by address."""

    def word(argument: Any) -> int:
        if isinstance(argument, c_void_p):
            return argument.value or 0
        return argument if isinstance(argument, int) else ctypes.addressof(argument)

    words = np.array([[*map(word, each), *[0] * (7 - len(each))] for each in calls], np.uintp)
    # The closure holds `calls`, which keeps the objects at those addresses alive.
    return lambda: LOOP.call_each(function, words.ctypes, c_size_t(len(calls)))
