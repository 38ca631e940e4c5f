"""Options, exit statuses, and what happens to files when things go wrong."""

import contextlib
import json
import os
import pty
import resource
import shutil
import signal
import subprocess

import pytest
from conftest import BINARY


@pytest.fixture
def data(cases, tmp_path):
    return shutil.copy(cases / "early_stop.csv", tmp_path / "data.csv")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_version_and_help_go_to_standard_output(tussock):
    assert tussock("--version").stdout.startswith("tussock 0.")
    assert "--learning-rate,--eta" in tussock("train", "--help").stdout
    assert "evaluate" in tussock(status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian data.csv", "did you mean train?"),
        ("train data.csv -o m --max-dept 3", "did you mean --max-depth?"),
        ("train --n_estimators=3 data.csv", "did you mean --n-estimators?"),
        ("train data.csv", "--output is required"),
        ("train data.csv data.csv -o m", "unexpected argument"),
        ("train data.csv -o m --folds 3", "train does not take --folds"),
        ("train data.csv -o m --max-depth deep", "max_depth must be"),
        ("train data.csv -o m --window 2", "--window is for signals"),
        ("train data.csv -o m --recipe best", "unknown recipe"),
        ("train data.csv -o m --k-neighbors 3", "without --balance smote"),
        ("train data.csv -o m --eval-metric auc", "--eval-set"),
        ("train data.csv -o m --label a --balance smote", "--balance is for classes"),
        ("train data.csv -o m --device abacus", "device must be"),
        ("train data.csv -o ./data.csv", "is also an input"),
        ("evaluate data.csv --model m --folds 3", "--folds does nothing with --model"),
        ("evaluate data.csv --model m --eta 0.3", "does nothing with --model"),
        ("evaluate data.csv --folds 1", "--folds must be"),
        ("evaluate data.csv --folds 3 --test-size 0.2", "pass only one"),
        ("evaluate data.csv --test-size nan", "above 0"),
        ("evaluate data.csv --split block:5", "is for signals"),
        ("evaluate data.csv --split recording", "--split group:COLUMN"),
    ],
)
def test_bad_usage_says_what_to_do(tussock, data, tmp_path, arguments, message):
    result = tussock(*arguments.split(), status=2)
    assert message in result.stderr
    assert not result.stdout
    assert names_in(tmp_path) == ["data.csv"]


def test_an_absent_device_is_no_usage_error(tussock, data):
    assert "cuda" in tussock("train", data, "-o", "m", "--device", "cuda:99", status=1).stderr.lower()


def test_a_config_file_equals_its_flags_and_yields_to_them(tussock, data, tmp_path):
    settings = {"eta": 0.3, "max_depth": 2, "balance": "smote", "raw_distance": True, "drop": ["b"]}
    (tmp_path / "config.json").write_text(json.dumps(settings))
    tussock("train", data, "-o", "one", "--config", "config.json", "--max-depth", 3)
    flags = "--learning-rate 0.3 --max-depth 3 --balance smote --raw-distance --drop b"
    tussock("train", data, "-o", "other", *flags.split())
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()

    (tmp_path / "config.json").write_text('{"max_dept": 2}')
    error = tussock("train", data, "-o", "one", "--config", "config.json", status=2).stderr
    assert "config.json" in error and "--max-depth" in error


def test_an_unwritable_output_is_reported_before_the_data_is_read(tussock):
    assert (
        "nowhere/model: cannot write"
        in tussock("train", "absent.csv", "-o", "nowhere/model", status=1).stderr
    )


def test_a_full_disk_leaves_the_earlier_file(data, tmp_path):
    (tmp_path / "out").write_text("earlier")
    for command in ("train", "smote"):
        result = subprocess.run(
            [BINARY, command, data, "-o", tmp_path / "out"],
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
        assert result.returncode == 1 and b"cannot write" in result.stderr
        assert (tmp_path / "out").read_text() == "earlier"
        assert names_in(tmp_path) == ["data.csv", "out"]


def test_standard_output_may_be_full_or_closed(data):
    with open("/dev/full", "w") as full:
        result = subprocess.run([BINARY, "smote", data], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1 and b"cannot write to standard output" in result.stderr

    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([BINARY, "smote", data], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.returncode == 0 and b"error" not in result.stderr


@contextlib.contextmanager
def running(*arguments, **options):
    def allow_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([BINARY, *arguments], preexec_fn=allow_interrupts, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(tussock, data, tmp_path):
    assert "left" not in tussock("evaluate", data).stderr
    screen, terminal = pty.openpty()
    with running(
        "train", data, "-o", tmp_path / "m", "--n-estimators", "1000000", stderr=terminal
    ) as process:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=5) == -signal.SIGINT
    os.close(screen)
    assert b"training [" in shown
    assert names_in(tmp_path) == ["data.csv"]


def test_ctrl_c_while_writing_removes_the_temporary_file(tmp_path):
    (tmp_path / "log.csv").write_text("az\n" + "1\n2\n4\n" * 300_000)
    options = ["--rate", "100", "--window", "0.07", "--hop", "0.01"]
    with running(
        "features", "log.csv", "-o", "out", *options, cwd=tmp_path, stderr=subprocess.PIPE
    ) as process:
        assert b"windows" in process.stderr.readline()
        while len(names_in(tmp_path)) == 1 and process.poll() is None:
            pass
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=5) == -signal.SIGINT
    assert names_in(tmp_path) == ["log.csv"]
