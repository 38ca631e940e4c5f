"""Runs the trainer under Open MPI on this machine, and compares its models with a single process's."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

BINARY = Path(__file__).resolve().parents[2] / "build" / "tussock"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n"]
PATIENCE = 120


def command(processes, *arguments):
    return [*([] if processes == 0 else [*MPIRUN, str(processes)]), BINARY, *map(str, arguments)]


def run(processes, *arguments, status=0):
    """No processes means no launcher."""
    result = subprocess.run(command(processes, *arguments), capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == status, result.stderr
    return result


def model_of(processes, *arguments):
    run(processes, "train", *arguments, "-o", "model")
    return Path("model").read_bytes()


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """Writes `whole.csv`, and its rows as uneven `shards`. A class and a category are in the last alone."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(3000, 4)).round(3), columns=list("abcd"))
    frame["ground"] = random.choice(["ice", "mud", "wet,\nsand"], len(frame))
    frame["weight"] = random.choice([0, 1, 2.5], len(frame))
    frame["label"] = np.where(frame.a * frame.b + (frame.ground == "ice") > 0.3, "slip", "grip")
    frame.loc[random.random(len(frame)) < 0.1, "c"] = np.nan
    frame.loc[2950:, ["ground", "label"]] = "gravel", "bounce"
    frame.to_csv("whole.csv", index=False)
    os.mkdir("shards")
    for number, (begin, end) in enumerate([(0, 7), (7, 7), (7, 2500), (2500, 3000)]):
        frame[begin:end].to_csv(f"shards/part-{number}.csv", index=False)
    Path("shards/part-4.csv").touch()
    Path("shards/_SUCCESS").write_text("done")
    return frame


@pytest.mark.parametrize(
    "options",
    [
        "--weight weight --subsample 0.7 --colsample-bynode 0.6 --balance weights",
        "--label d --drop label --max-leaves 9 --grow-policy lossguide --objective reg:absoluteerror",
        "--learner forest",
    ],
)
def test_any_number_of_processes_writes_the_same_bytes(options):
    options = [*options.split(), "--n-estimators", 20]
    alone = model_of(0, "whole.csv", *options)
    for processes, data in [(0, "shards"), (1, "shards"), (2, "whole.csv"), (2, "shards"), (3, "shards")]:
        assert model_of(processes, data, *options) == alone, (processes, data)


def test_processes_without_rows_take_part(table):
    table[2949:2951].to_csv("two.csv", index=False)
    options = ["two.csv", "--min-child-weight", 0]
    assert model_of(3, *options) == model_of(0, *options)


def test_libsvm_is_divided_too(table):
    features = table[list("abd")].where(lambda values: values > 0.8, 0).to_numpy(copy=True)
    features[:2900, 2] = 0
    dump_svmlight_file(features, table.label == "slip", "rows.svm")
    assert model_of(3, "rows.svm") == model_of(0, "rows.svm")


def test_early_stopping_scores_all_validation_rows_and_one_process_prints(table):
    table.assign(a=table.a + table.d)[::3].to_csv("shifted.csv", index=False)
    options = [
        "shards",
        "--eval-set",
        "shifted.csv",
        "--early-stopping-rounds",
        3,
        "--eval-metric",
        "logloss",
    ]
    alone, together = (run(count, "train", *options, "-o", f"model{count}") for count in (0, 3))
    assert Path("model3").read_bytes() == Path("model0").read_bytes()
    assert "stopped early" in alone.stderr and together.stderr == alone.stderr
    assert together.stdout.count("trained on 3000 rows") == 1
    assert together.stdout.splitlines()[-1] == alone.stdout.splitlines()[-1]


def errors_of(result):
    return [line for line in result.stderr.splitlines() if line.startswith("error:")]


def test_a_bad_cell_in_the_last_process_gives_one_message_and_keeps_the_model():
    Path("model").write_text("earlier")
    with open("shards/part-4.csv", "w") as last:
        last.write("a,b,c,d,ground,weight,label\n1,2,3,4,ice,1,slip\n1,fast,3,4,ice,1,slip\n")
    alone, together = (run(count, "train", "shards", "-o", "model", status=1) for count in (0, 3))
    assert errors_of(together) == errors_of(alone)
    assert 'part-4.csv:3: column "b": "fast" is not a number' in errors_of(together)[0]
    assert Path("model").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("evaluate whole.csv", "evaluate"),
        ("train whole.csv -o model --balance smote", "--balance smote"),
        ("train whole.csv -o model --early-stopping-rounds 5", "early_stopping_rounds"),
        ("train whole.csv -o model --objective rank:ndcg", "ranking"),
        ("train whole.csv -o model --recipe terrain", "signals"),
    ],
)
def test_what_cannot_be_divided_is_refused_by_name(arguments, named):
    [message] = errors_of(run(2, *arguments.split(), status=2))
    assert named in message and "cannot be divided" in message


def test_a_binary_without_the_module_refuses_to_be_one_of_several():
    lone = shutil.copy(BINARY, "tussock")
    environment = os.environ | {"SLURM_STEP_NUM_TASKS": "2"}
    result = subprocess.run(
        [f"./{lone}", "train", "whole.csv", "-o", "model"], env=environment, capture_output=True
    )
    assert result.returncode == 2 and b"one of 2 processes" in result.stderr
    assert not Path("model").exists()


def children_of(parent):
    return [
        int(pid)
        for tasks in Path(f"/proc/{parent}/task").iterdir()
        for pid in (tasks / "children").read_text().split()
    ]


@pytest.mark.parametrize("victim", [0, -1])
def test_killing_one_process_ends_the_job_and_others_resume_to_the_same_bytes(victim):
    options = ["shards", "--n-estimators", 1500, "--max-depth", 3, "--subsample", 0.8]
    resumable = [*options, "--checkpoint", "progress"]
    started = command(3, "train", *resumable, "--checkpoint-seconds", 0, "-o", "unfinished")
    with subprocess.Popen(started, stderr=subprocess.DEVNULL) as job:
        while not Path("progress").exists() and job.poll() is None:
            time.sleep(0.01)
        processes = children_of(job.pid)
        os.kill(processes[victim], signal.SIGKILL)
        assert job.wait(PATIENCE) != 0
    for process in processes:
        with contextlib.suppress(FileNotFoundError):
            assert "State:\tZ" in Path(f"/proc/{process}/status").read_text()
    assert not Path("unfinished").exists()
    assert model_of(2, *resumable) == model_of(0, *options)
