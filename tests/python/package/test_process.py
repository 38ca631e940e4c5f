"""The package as one part of a process: threads, signals, forks and GPU memory."""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import xgboost

from tussock import BoostingClassifier, BoostingRegressor, ForestRegressor


@pytest.mark.parametrize("kind", [BoostingRegressor, ForestRegressor])
def test_other_threads_run_during_training_and_ctrl_c_stops_it(table, kind):
    model = kind(n_estimators=1_000_000, max_depth=2)
    interruption = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        interruption.start()
        model.fit(table[0], table[1]["amount"])
    signal.signal(signal.SIGINT, earlier)
    assert not hasattr(model, "n_features_in_")


@pytest.mark.parametrize("kind", ["BoostingRegressor", "ForestRegressor"])
def test_a_program_may_end_while_a_daemon_thread_trains(kind):
    program = f"""
import threading, time, numpy, tussock
X = numpy.random.default_rng(0).random((20_000, 20))
model = tussock.{kind}(n_estimators=1_000_000, max_depth=2, n_jobs=2)
threading.Thread(target=model.fit, args=(X, X[:, 0]), daemon=True).start()
time.sleep(0.3)
"""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", program], env=environment, check=False).returncode == 0


def test_threads_share_a_model(table):
    model = BoostingClassifier(n_estimators=10).fit(table[0], table[1]["class"])
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(model.predict_proba, np.array_split(table[0], 300))
    np.testing.assert_array_equal(np.vstack(list(parts)), model.predict_proba(table[0]))


def train_and_predict(X, y):
    return BoostingClassifier(n_estimators=5, n_jobs=2).fit(X, y).predict_proba(X)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_trains_after_both_we_and_xgboost_have(table):
    X, y = np.tile(table[0], (20, 1)), np.tile(table[1]["class"], 20)
    xgboost.XGBClassifier(n_estimators=2, n_jobs=2).fit(X, y)
    expected = train_and_predict(X, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(train_and_predict, (X, y)).get(60), expected)


def test_an_array_on_the_gpu_is_not_read_by_the_cpu(table):
    X, y = table[0], table[1]["amount"]
    model = BoostingRegressor(n_estimators=1).fit(X, y)
    with pytest.raises(ValueError, match="device"):
        model.predict(SimpleNamespace(__cuda_array_interface__=X.__array_interface__))
    with pytest.raises(ValueError, match="device"):
        model.fit(SimpleNamespace(__cuda_array_interface__=X.__array_interface__), y)
    with pytest.raises(ValueError, match="float32 or float64"):
        model.predict(SimpleNamespace(__cuda_array_interface__=X.astype("f2").__array_interface__))


def test_the_example_runs(capsys):
    runpy.run_path(Path(__file__).parents[3] / "apps" / "examples" / "example.py")
    assert capsys.readouterr().out == "gravel\n"
