"""The feature table, against SciPy and the known cases."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats


def features(tussock, *arguments):
    result = tussock("features", *arguments, "--recipe", "statistics")
    return pd.read_csv(io.StringIO(result.stdout)), result.stderr


def statistics(samples):
    return [
        samples.mean(),
        samples.std(),
        samples.max(),
        samples.min(),
        stats.skew(samples),
        stats.kurtosis(samples),
    ]


def test_two_streams_match_scipy(tussock, tmp_path):
    random = np.random.default_rng(0)
    imu = pd.DataFrame({"time": np.arange(1000) / 100, "ax": random.exponential(size=1000)})
    imu["az"] = 9.81 + 1e-6 * random.normal(size=1000)
    wheels = pd.DataFrame({"time": np.arange(65) / 6.5, "speed": random.random(65)})
    (tmp_path / "ice").mkdir()
    imu.to_csv(tmp_path / "ice/imu_07.csv", index=False)
    wheels.to_csv(tmp_path / "ice/pro_07.csv", index=False)

    expected = []
    for end in range(170, 1001, 33):
        window = imu[end - 170 : end]
        speed = wheels.speed[wheels.time <= window.time.iloc[-1] + 1e-9][-11:]
        expected.append(np.concatenate([statistics(x.to_numpy()) for x in (window.ax, window.az, speed)]))
    table, _ = features(tussock, ".")
    np.testing.assert_allclose(table.iloc[:, :-2], expected, rtol=1e-6, atol=1e-8)
    assert list(table)[:6] == ["ax_mean", "ax_std", "ax_max", "ax_min", "ax_skew", "ax_kurtosis"]
    assert set(zip(table.label, table.recording, strict=True)) == {("ice", "ice/07")}


def test_a_constant_channel_has_zero_spread(tussock, cases):
    table, _ = features(tussock, cases / "imu_constant.csv", "--window", 0.5)
    assert table.iloc[:, :6].to_numpy().tolist() == [[9.81, 0, 9.81, 9.81, 0, 0]] * 2


def test_a_log_shorter_than_the_window_names_the_option(tussock, cases):
    assert "--window" in tussock("features", cases / "imu_constant.csv", status=1).stderr


def test_nanosecond_stamps_give_the_exact_rate(tussock, cases):
    table, notes = features(tussock, cases / "imu_ns_time.csv", "--window", 0.1, "--hop", 0.0025)
    assert len(table) == 11
    assert "az at 399.9998 Hz" in notes and "jitter" not in notes


def test_a_clock_that_never_advances_is_an_error(tussock, cases, tmp_path):
    arguments = [cases / "imu_time_collapsed.csv", "--window", 0.5]
    assert "never advances" in tussock("features", *arguments, "-o", "out.csv", status=1).stderr
    assert not list(tmp_path.iterdir())
    table, _ = features(tussock, *arguments, "--time", "none", "--rate", 100)
    assert table.shape == (1, 8)


def test_dropped_samples_are_filled_and_reported(tussock, cases):
    table, notes = features(tussock, cases / "imu_dropped.csv", "--window", 1, "--hop", 0.01)
    assert len(table) == 249 - 99
    assert table.az_std.to_numpy() == pytest.approx(0.5**0.5, abs=0.02)
    assert "short gaps" in notes


def test_no_window_spans_a_change_of_label(tussock, tmp_path):
    ground = np.repeat([10, 2, 10], 250)
    log = pd.DataFrame({"millis": 10 * np.arange(750), "az": ground, "ground": ground})
    log.to_csv(tmp_path / "log.csv", index=False)
    table, _ = features(tussock, "log.csv", "--label", "ground")
    assert list(table.label) == list(table.az_max) == list(table.az_min) == [10] * 3 + [2] * 3 + [10] * 3
    assert table.recording.nunique() == 3


def test_a_slow_sensor_in_the_same_file_keeps_its_own_rate(tussock, tmp_path):
    row = np.arange(500)
    log = pd.DataFrame({"t": row / 100, "az": np.sin(row), "speed": np.where(row % 10 == 0, 0.5, np.nan)})
    log.to_csv(tmp_path / "log.csv", index=False)
    table, notes = features(tussock, "log.csv")
    assert "az at 100 Hz, speed at 10 Hz" in notes and "missing" not in notes
    assert list(table.speed_mean) == [0.5] * 11
