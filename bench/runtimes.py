"""Every runtime's way to predict from one and the same model, through C and through Python.

A runtime yields a function that predicts each batch in turn, and returns the last batch's predictions.
"""

import ctypes
import json
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from bench import c_api
from bench.datasets import Floats

Pass = Callable[[], Any]


@dataclass
class SharedModel:
    """One model, and the files that each runtime wants it in."""

    stem: Path
    ours: Any
    forest: Any = None
    """scikit-learn's estimator, if the model came from there."""

    def exported(self, format: str, suffix: str) -> Path:
        if not (path := self.stem.with_suffix(suffix)).exists():
            self.ours.export(path, format=format)
        return path

    @cached_property
    def compiled(self) -> Path:
        import tl2cgen
        import treelite

        model = treelite.frontend.load_xgboost_model(self.exported("xgboost", ".json"))
        cores = len(os.sched_getaffinity(0))
        tl2cgen.export_lib(
            model, "gcc", self.stem.with_suffix(".so"), {"parallel_comp": 8 * cores}, nthread=cores
        )
        return self.stem.with_suffix(".so")


Runtime = Callable[[SharedModel, list[Floats], int], AbstractContextManager[Pass]]


def each(predict: Callable[[Floats], Any], batches: list[Floats]) -> Pass:
    def run() -> Any:
        for batch in batches:
            predictions = predict(batch)
        return predictions

    return run


def scorer(estimator: Any, threads: int) -> Any:
    estimator.set_params(n_jobs=threads)
    return getattr(estimator, "predict_proba", estimator.predict)


def booster(model: SharedModel, threads: int) -> Any:
    import xgboost

    return xgboost.Booster({"nthread": threads}, model_file=model.exported("xgboost", ".json"))


@contextmanager
def tussock_python(model: SharedModel, batches: list[Floats], threads: int) -> Iterator[Pass]:
    yield each(scorer(model.ours, threads), batches)


@contextmanager
def sklearn_python(model: SharedModel, batches: list[Floats], threads: int) -> Iterator[Pass]:
    yield each(scorer(model.forest, threads), batches)


@contextmanager
def xgboost_python(model: SharedModel, batches: list[Floats], threads: int) -> Iterator[Pass]:
    """Its quickest call, which its scikit-learn classes wrap."""
    yield each(booster(model, threads).inplace_predict, batches)


@contextmanager
def onnx_python(model: SharedModel, batches: list[Floats], threads: int) -> Iterator[Pass]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.exported("onnx", ".onnx"), options)
    yield each(lambda batch: session.run(None, {"features": batch})[0], batches)


@contextmanager
def tl2cgen_python(model: SharedModel, batches: list[Floats], threads: int) -> Iterator[Pass]:
    import tl2cgen

    predictor = tl2cgen.Predictor(model.compiled, nthread=threads)
    yield each(lambda batch: predictor.predict(tl2cgen.DMatrix(batch)), batches)


@contextmanager
def tussock_c(model: SharedModel, batches: list[Floats], threads: int) -> Iterator[Pass]:
    model.ours.save(path := model.stem.with_suffix(".tussock"))
    with c_api.loaded(path) as handle, c_api.options({"threads": threads}) as options:
        out = np.zeros((len(batches[0]), c_api.TUSSOCK.tussock_model_prediction_width(handle)), np.float32)
        one_row = len(out) == 1
        run = c_api.prepared(
            c_api.TUSSOCK.tussock_predict_row if one_row else c_api.TUSSOCK.tussock_predict,
            [
                [
                    handle,
                    *((b.ctypes.data, b.size) if one_row else (c_api.matrix(b), options)),
                    out.ctypes.data,
                    out.size,
                ]
                for b in batches
            ],
        )
        yield lambda: (run(), out)[-1]


@contextmanager
def xgboost_c(model: SharedModel, batches: list[Floats], threads: int) -> Iterator[Pass]:
    library = import_module("xgboost.core")._LIB

    def text(value: object) -> Any:
        return ctypes.create_string_buffer(json.dumps(value).encode())

    loaded, proxy = booster(model, threads), ctypes.c_void_p()
    library.XGProxyDMatrixCreate(ctypes.byref(proxy))
    rounds = {"iteration_begin": 0, "iteration_end": 0}
    config = text(
        {"type": 0, "training": False, "missing": np.nan, "strict_shape": True, "cache_id": 0, **rounds}
    )
    shape, dimensions, out = (
        ctypes.POINTER(ctypes.c_uint64)(),
        ctypes.c_uint64(),
        ctypes.POINTER(ctypes.c_float)(),
    )
    calls = [
        [loaded.handle, text(b.__array_interface__), config, proxy, shape, dimensions, out] for b in batches
    ]
    run = c_api.prepared(library.XGBoosterPredictFromDense, calls)
    yield lambda: (run(), np.ctypeslib.as_array(out, (shape[0], shape[1])))[-1]
    library.XGDMatrixFree(proxy)


@contextmanager
def tl2cgen_c(model: SharedModel, batches: list[Floats], threads: int) -> Iterator[Pass]:
    """Its generated function takes one row, on one thread, and adds to its output."""
    rows, classes = np.concatenate(batches), len(getattr(model.ours, "classes_", []))
    out = np.zeros((len(rows), classes if classes > 2 else 1), np.float32)
    calls = [[row.ctypes.data, 0, place.ctypes.data] for row, place in zip(rows, out, strict=True)]
    run = c_api.prepared(ctypes.CDLL(model.compiled).predict, calls)

    def zero_and_run() -> Any:
        out.fill(0)
        run()
        return out[-len(batches[-1]) :]

    yield zero_and_run


# By learner and language. Tussock comes first, then the peer that the targets name. A deep forest is too
# large for TL2cgen to compile in a benchmark, and scikit-learn has no C interface.
RUNTIMES: dict[tuple[str, str], dict[str, Runtime]] = {
    ("boosting", "C"): {"Tussock": tussock_c, "XGBoost": xgboost_c, "TL2cgen": tl2cgen_c},
    ("boosting", "Python"): {
        "Tussock": tussock_python,
        "XGBoost": xgboost_python,
        "TL2cgen": tl2cgen_python,
        "ONNX Runtime": onnx_python,
    },
    ("forest", "C"): {"Tussock": tussock_c, "XGBoost": xgboost_c},
    ("forest", "Python"): {
        "Tussock": tussock_python,
        "scikit-learn": sklearn_python,
        "ONNX Runtime": onnx_python,
    },
}
