"""Fixtures for the tests that drive the built program and compare it with outside oracles."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TUSSOCK_BINARY", ROOT / "build" / "tussock")).resolve()


@pytest.fixture
def tussock(tmp_path):
    """Runs the program in a scratch folder, and requires the given exit status."""

    def run(*arguments, status=0):
        command = [BINARY, *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder with the simulated `drives`, a `model` of them, and the demo's `output`."""
    folder = tmp_path_factory.mktemp("demo")
    with open(folder / "output", "w") as output:
        subprocess.run([BINARY, "demo", "-o", "drives"], cwd=folder, stdout=output, check=True)
    subprocess.run([BINARY, "train", "drives", "-o", "model", "--n-estimators", "10"], cwd=folder, check=True)
    return folder


@pytest.fixture
def cases():
    return ROOT / "tests" / "cases"


@pytest.fixture
def table():
    """Few distinct values, so that many inputs lie on a threshold, and some missing."""
    random = np.random.default_rng(0)
    X = (random.integers(-20, 20, (400, 4)) / 10).astype(np.float32)
    signal = X[:, 0] + np.sin(2 * X[:, 1]) * X[:, 2] + random.normal(0, 0.3, 400)
    X[:, :2][random.random((400, 2)) < 0.1] = np.nan
    return X, {"amount": signal, "binary": (signal > 1).astype(int), "class": np.digitize(signal, [-1, 0, 1])}


@pytest.fixture
def frame():
    """A frame with categories of text and of numbers, and amounts that depend on them."""
    random = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "speed": random.random(300),
            "ground": pd.Categorical(random.choice(["ice", "mud", "névé", "sand", "éboulis", None], 300)),
            "gear": pd.Categorical(random.choice([3, 7, 100], 300)),
        }
    )
    return X, (X.speed + 2 * X.ground.isin(["mud", "éboulis"]) + (X.gear == 7)).to_numpy()


@pytest.fixture
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared_data" in item.fixturenames:
            item.add_marker("shared_data")
