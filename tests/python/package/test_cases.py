"""Known cases whose right value must come out of the program, the package and every export alike."""

import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xgboost
from conftest import BINARY
from scipy import sparse
from test_interchange import by_c, by_onnx

from tussock import BoostingRegressor, load

EXACT = {"n_estimators": 1, "learning_rate": 1, "reg_lambda": 0}
FLAGS = ["--objective=reg:squarederror", *(f"--{name.replace('_', '-')}={EXACT[name]}" for name in EXACT)]


@pytest.mark.parametrize(
    ("case", "inputs", "expected"),
    [
        ("tiny_target", [0, 1], [0, 1e-4]),
        ("threshold_f32", [0.1, 0.7], [0, 1]),
        ("nan_only_at_predict", [np.nan, 0], [1, 2]),
        ("csv_empty_cell", [np.nan, 0], [9, 2]),
        ("sparse_zero", [-1, 0, 1], [1, 2, 3]),
    ],
)
def test_every_interface_predicts_the_known_value(tussock, cases, tmp_path, case, inputs, expected):
    table, new = pd.read_csv(cases / f"{case}.csv"), pd.DataFrame({"x": inputs})
    new.to_csv(tmp_path / "new.csv", index=False)
    tussock("train", cases / f"{case}.csv", "-o", "model", *FLAGS)
    tussock("export", "model", "--format", "xgboost", "-o", "theirs.json")
    saved, rows = load(tmp_path / "model"), new.to_numpy(np.float32)
    answers = {
        "program": pd.read_csv(io.StringIO(tussock("predict", "model", "new.csv").stdout)).prediction,
        "package": BoostingRegressor(**EXACT).fit(table[["x"]], table.y).predict(new),
        "XGBoost": xgboost.Booster(model_file=tmp_path / "theirs.json").inplace_predict(new),
        "ONNX": by_onnx(saved, rows, tmp_path)[:, 0],
    }
    unnamed = BoostingRegressor(**EXACT).fit(table[["x"]].to_numpy(), table.y)
    answers["C"] = by_c(unnamed, rows, tmp_path)[:, 0]
    for interface, answer in answers.items():
        np.testing.assert_allclose(answer, expected, atol=1e-6 * max(expected), err_msg=interface)


def test_a_sparse_zero_is_zero(cases):
    table = pd.read_csv(cases / "sparse_zero.csv")
    model = BoostingRegressor(**EXACT).fit(sparse.csr_array(table[["x"]].to_numpy()), table.y)
    assert model.predict([[0]]) == model.predict(sparse.csr_array((1, 1))) == pytest.approx(2)


def run_python(script, folder, **environment):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment
    environment.pop("OMP_NUM_THREADS", None)
    command = [sys.executable, "-c", script]
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


COUNT_NEW_THREADS = """
import os, numpy, tussock
before = len(os.listdir("/proc/self/task"))
rows = numpy.random.default_rng(0).random((50_000, 8))
tussock.BoostingRegressor(n_estimators=2).fit(rows, rows[:, 0]).predict(rows)
print(len(os.listdir("/proc/self/task")) - before)
"""


def test_a_quota_of_one_cpu_gives_one_thread(tmp_path):
    """The preloaded library shows the package a control group's file from the scratch folder."""
    (tmp_path / "quota.c").write_text("""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        #include <string.h>
        FILE* fopen64(const char* path, const char* mode) {
          FILE* (*real)(const char*, const char*) = dlsym(RTLD_NEXT, "fopen64");
          return real(strcmp(path, "/sys/fs/cgroup/cpu.max") == 0 ? "cpu.max" : path, mode);
        }""")
    subprocess.run(["cc", "-shared", "-fPIC", "quota.c", "-o", "quota.so", "-ldl"], cwd=tmp_path, check=True)
    for cpus in range(1, min(2, len(os.sched_getaffinity(0))) + 1):
        (tmp_path / "cpu.max").write_text(f"{cpus * 100_000} 100000\n")
        assert int(run_python(COUNT_NEW_THREADS, tmp_path, LD_PRELOAD="./quota.so")) == cpus - 1


SAVE_AND_EXPORT = """
import locale, tussock
locale.setlocale(locale.LC_ALL, "")
model = tussock.BoostingRegressor(learning_rate=0.25, n_estimators=2).fit([[0.5], [1500.5]], [0.25, 1234.5])
model.save("model.json")
tussock.load("model.json").export("model.c", format="c")
model.export("theirs.json", format="xgboost")
print(tussock.load("theirs.json").predict([[0.5]]))
print(*(open(name).read() for name in ("model.json", "model.c")))
print(locale.localeconv()["decimal_point"], end="")
"""


def test_a_locale_with_decimal_commas_changes_nothing(tussock, cases, tmp_path):
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3;3\nEND LC_NUMERIC\n'
    )
    # Its status tells of the categories that the source leaves out.
    subprocess.run(
        ["localedef", "--force", "-i", "source", tmp_path / "commas"], cwd=tmp_path, capture_output=True
    )
    if not (tmp_path / "commas/LC_NUMERIC").exists():
        pytest.skip("localedef cannot build a locale here")
    commas = {"LOCPATH": str(tmp_path), "LC_ALL": "", "LC_NUMERIC": "commas"}
    plain = run_python(SAVE_AND_EXPORT, tmp_path, LC_ALL="C")
    assert run_python(SAVE_AND_EXPORT, tmp_path, **commas) == plain.removesuffix(".") + ","

    scoring = ["evaluate", cases / "early_stop.csv", "--eta", "0.25", "--n-estimators", "2"]
    result = subprocess.run([BINARY, *scoring], env=os.environ | commas, capture_output=True, text=True)
    assert result.stdout == tussock(*scoring).stdout
