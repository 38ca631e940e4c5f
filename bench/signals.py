"""The suites for signals: window features in a batch, and one decision online."""

import ctypes
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from bench import numpy_features
from bench.datasets import ROOT, SHARED, Floats
from bench.measure import timed
from bench.numpy_features import Doubles
from bench.recordings import IMU_RATE, ROLES, cut_windows, read_drives, tussock

BRIDGE = ctypes.CDLL(ROOT / "build" / "libtussock_signal_bridge.so")
BATCH = 4096
DECISIONS = 10_000


def call_bridge(name: str, *arguments: object) -> None:
    def convert(argument: object) -> object:
        if isinstance(argument, np.ndarray):
            return argument.ctypes
        if isinstance(argument, str):
            return argument.encode()
        return ctypes.c_size_t(argument) if isinstance(argument, int) else argument

    function = getattr(BRIDGE, f"bench_{name}")
    function.restype = ctypes.c_char_p
    if error := function(*map(convert, arguments)):
        raise RuntimeError(error.decode())


def our_features(recipe: str, imu: Doubles, wheels: Doubles | None = None) -> Floats:
    """On one thread."""
    imu = np.ascontiguousarray(imu)
    slow = (None, 0, 0) if wheels is None else (wheels, *wheels.shape[1:])
    count = ctypes.c_size_t()
    call = partial(call_bridge, "features", recipe, imu, *imu.shape, IMU_RATE, *slow)
    call(None, ctypes.byref(count))
    features = np.empty((len(imu), count.value), np.float32)
    call(features, ctypes.byref(count))
    return features


def in_batches(compute: Callable[..., Doubles], size: int, *arrays: Doubles) -> Doubles:
    return np.vstack([compute(*(array[at : at + size] for array in arrays)) for at in range(0, BATCH, size)])


def feature_rows() -> list[dict[str, str]]:
    """NumPy gets whichever batch size suits it best, since its temporaries leave the cache in a large one."""
    random = np.random.default_rng(0)
    imu, wheels = random.normal(size=(BATCH, 6, 200)), random.normal(size=(BATCH, 4, 13))
    jobs: dict[str, tuple[Callable[..., Doubles], list[Doubles]]] = {
        "statistics": (numpy_features.statistics, [random.normal(size=(BATCH, 10, 128))]),
        "adaptive": (
            lambda z: numpy_features.adaptive(z[:, 0], IMU_RATE),
            [random.normal(size=(BATCH, 1, 150))],
        ),
        "terrain": (numpy_features.terrain, [imu, wheels]),
    }
    rows = []
    for recipe, (peer, arrays) in jobs.items():
        our_seconds, computed = timed(partial(our_features, recipe, *arrays))
        np.testing.assert_allclose(computed, peer(*arrays), rtol=1e-3, atol=1e-3)
        their_seconds = min(timed(partial(in_batches, peer, size, *arrays))[0] for size in (64, 256, BATCH))
        rows.append(
            {
                "Recipe": recipe,
                "Window": " and ".join("{} x {}".format(*array.shape[1:]) for array in arrays),
                "Features": str(computed.shape[1]),
                "Tussock, us a window": f"{1e6 * our_seconds / BATCH:.3g}",
                "NumPy": f"{1e6 * their_seconds / BATCH:.3g}",
                "Against NumPy": f"{their_seconds / our_seconds:.1f}x",
            }
        )
    return rows


def their_decision_seconds(data: Path) -> Doubles:
    """The windows are ready cut, which spares the peer the buffering and alignment that ours includes."""
    import lightgbm

    windows = cut_windows(read_drives(data), 2, 0.33)
    settings = {"objective": "multiclass", "num_class": int(windows.labels.max()) + 1, "learning_rate": 0.15}
    settings |= {"num_leaves": 5, "max_bin": 63, "feature_fraction": 0.25, "extra_trees": True, "verbose": -1}
    rows = lightgbm.Dataset(our_features("terrain", windows.imu, windows.wheels), windows.labels)
    model = lightgbm.train(settings, rows, 300)
    seconds = []
    for at in range(min(DECISIONS, len(windows.imu))):
        start = time.perf_counter()
        model.predict(
            numpy_features.terrain(windows.imu[at : at + 1], windows.wheels[at : at + 1]), num_threads=1
        )
        seconds.append(time.perf_counter() - start)
    return np.array(seconds)


def online_rows(scratch: Path) -> list[dict[str, str]]:
    data = SHARED / "terrain" / "borealtc"
    if not data.is_dir():
        return []
    tussock("train", data, *ROLES, "-o", scratch / "terrain.model")
    our_seconds = np.empty(DECISIONS)
    call_bridge("online", str(scratch / "terrain.model"), str(data), our_seconds, DECISIONS)
    their_seconds = their_decision_seconds(data)
    rows = []
    for percent in (50, 99):
        our_time, their_time = (np.percentile(seconds, percent) for seconds in (our_seconds, their_seconds))
        rows.append(
            {
                "One decision": f"p{percent}",
                "Tussock, us": f"{1e6 * our_time:.3g}",
                "NumPy and LightGBM": f"{1e6 * their_time:.0f}",
                "Against them": f"{their_time / our_time:.1f}x",
            }
        )
    return rows
