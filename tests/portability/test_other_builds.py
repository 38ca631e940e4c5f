"""Runs what `./run test --all` builds with the presets `threads` and `arm`."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = ROOT / "build-arm" / "packages" / "usr" / "lib" / "aarch64-linux-gnu"
EMULATOR = [
    "qemu-aarch64",
    "-cpu",
    "cortex-a72",
    "-L",
    "/usr/aarch64-linux-gnu",
    "-E",
    f"LD_LIBRARY_PATH={LIBRARIES}",
]


def output_of(*command):
    result = subprocess.run(command, capture_output=True, timeout=900)
    assert result.returncode == 0, (result.stdout[-3000:] + result.stderr[:6000]).decode(errors="replace")
    return result.stdout


def test_concurrent_prediction_is_clean_under_the_thread_sanitizer():
    assert output_of(ROOT / "build-threads" / "shared_model") == b""


def test_the_engines_tests_pass_on_arm():
    assert b"[  PASSED  ]" in output_of(*EMULATOR, ROOT / "build-arm" / "engine_tests")


def test_arm_writes_the_same_models_and_predictions(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.lognormal(size=(5000, 20))).add_prefix("x")
    signal = np.log(table.x0 * table.x1) + np.sin(table.x2) + random.normal(size=len(table))
    table = table.mask(random.random(table.shape) < 0.05)
    table["weight"] = random.uniform(0.5, 2, len(table))
    table["amount"] = signal
    table["binary"] = (signal + random.normal(size=len(table)) > 0).astype(int)
    table["class"] = np.digitize(signal + random.normal(size=len(table)), [-1, 0.5, 2])
    table.to_csv(tmp_path / "table.csv", index=False)
    native = output_of(ROOT / "build" / "print_models", tmp_path / "table.csv")
    assert native.count(b"TUSSOCK\r\n") == 6
    assert output_of(*EMULATOR, ROOT / "build-arm" / "print_models", tmp_path / "table.csv") == native
