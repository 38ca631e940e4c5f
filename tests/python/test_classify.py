"""Online classification from files and pipes, on the demo's simulated drives."""

import io
import json
import select
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import BINARY


@pytest.fixture(scope="module")
def log(demo):
    """Both streams of one drive in one table, with empty cells between the slow samples."""
    imu, wheels = (pd.read_csv(demo / f"drives/sand/{name}_01.csv") for name in ("imu", "wheels"))
    return imu.merge(wheels, how="left")


def pipe(demo, text, *options, status=0):
    result = subprocess.run(
        [BINARY, "classify", demo / "model", *map(str, options)], input=text, capture_output=True, text=True
    )
    assert result.returncode == status, result.stderr
    return result


def decisions(result):
    return pd.json_normalize([json.loads(line) for line in result.stdout.splitlines()])


def assert_as_predicted(online, predicted):
    offline = pd.read_csv(io.StringIO(predicted.stdout))
    np.testing.assert_array_equal(
        np.float32(online.filter(like="probabilities")), np.float32(offline.filter(regex="^p_"))
    )
    assert list(online.label) == list(offline.prediction)
    np.testing.assert_allclose(online.time, offline.time)


@pytest.mark.parametrize("path", ["drives", "drives/grass/imu_03.csv"])
def test_a_replay_gives_the_output_of_predict(tussock, demo, path):
    online = decisions(tussock("classify", demo / "model", demo / path))
    assert_as_predicted(online, tussock("predict", demo / "model", demo / path, "--locate"))
    assert ("recording" in online) == (path == "drives")


def test_a_pipe_answers_each_window_before_the_next_line_is_written(tussock, demo, log):
    header, *rows = log.to_csv(index=False).encode().splitlines(keepends=True)
    command = [BINARY, "classify", demo / "model"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(header)
        answers = []
        for count, row in enumerate(rows, 1):
            process.stdin.write(row[:7])
            process.stdin.write(row[7:])
            if count >= 200 and (count - 200) % 33 == 0:
                assert select.select([process.stdout], [], [], 60)[0], f"no answer to row {count}"
                answers.append(json.loads(process.stdout.readline()))
    assert process.returncode == 0
    predicted = tussock("predict", demo / "model", demo / "drives/sand/imu_01.csv", "--locate")
    assert_as_predicted(pd.json_normalize(answers), predicted)


def test_a_pipe_takes_the_forms_that_files_do(demo, log):
    other = log.assign(time=(log.time * 1000).round().astype(int), note="ok").rename(
        columns={"time": "millis"}
    )
    text = "# robot 7\r\n" + other.iloc[:, ::-1].to_csv(
        index=False, sep=";", decimal=",", lineterminator="\r\n"
    )
    assert pipe(demo, text.rstrip()).stdout == pipe(demo, log.to_csv(index=False)).stdout


def test_a_faster_pipe_is_resampled_and_a_slower_one_refused(tussock, demo, log, tmp_path):
    faster = log.assign(time=log.time / 2)
    faster.to_csv(tmp_path / "faster.csv", index=False)
    online = decisions(pipe(demo, faster.to_csv(index=False)))
    assert_as_predicted(online, tussock("predict", demo / "model", "faster.csv", "--locate"))
    assert "at 50 Hz" in pipe(demo, log[::2].to_csv(index=False), status=1).stderr


def test_a_pipe_without_a_clock_goes_by_the_given_rate(demo, log):
    clockless = pipe(demo, log.drop(columns="time").to_csv(index=False), "--rate", 100)
    assert clockless.stdout == pipe(demo, log.to_csv(index=False)).stdout


def test_trouble_in_a_pipe_is_reported_and_outlasted(demo, log):
    broken = log.copy()
    broken.loc[500:1000, "speed"] = np.nan
    result = pipe(demo, pd.concat([broken, log]).to_csv(index=False))
    assert 'channel "speed" is stale' in result.stderr and "resets of the clock" in result.stderr
    whole = pipe(demo, log.to_csv(index=False)).stdout
    assert result.stdout.endswith(whole) and set(result.stdout.splitlines()) == set(whole.splitlines())


def test_bad_input_in_a_pipe_is_named(demo, log):
    lines = log.to_csv(index=False).splitlines(keepends=True)
    lines[1899] = "18.98,0.1,oops,0.2,,\n"
    assert 'standard input:1900: column "az"' in pipe(demo, "".join(lines), status=1).stderr
    assert 'no column "wy"' in pipe(demo, log.drop(columns="wy").to_csv(index=False), status=1).stderr
    assert "never covered a window" in pipe(demo, log[:100].to_csv(index=False), status=1).stderr
    assert "no rows" in pipe(demo, "", status=1).stderr
    assert "min_confidence" in pipe(demo, "", "--min-confidence", 7, status=2).stderr


def test_options_reach_the_classifier(demo, log):
    text = log.to_csv(index=False)
    assert set(decisions(pipe(demo, text, "--min-confidence", 1)).label) == {"unsure"}
    plain, filtered = (decisions(pipe(demo, text, "--switch-probability", chance)) for chance in (0, 0.01))
    assert filtered["probabilities.sand"].mean() > plain["probabilities.sand"].mean()
