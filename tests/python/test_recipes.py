"""The terrain and adaptive features against NumPy, SciPy and PyWavelets, and the switch by speed."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from bench import numpy_features


def features(tussock, tmp_path, log, *options):
    log.to_csv(tmp_path / "log.csv", index=False)
    table = pd.read_csv(io.StringIO(tussock("features", "log.csv", *options).stdout))
    return table.drop(columns=["label", "recording"])


def shaking(channels, samples, rate):
    """Correlated, coloured and skewed, on an offset like gravity's."""
    random = np.random.default_rng(0)
    noise = signal.lfilter([1], [1, -0.6], random.gumbel(size=(channels, samples)))
    values = 9.81 + 0.01 * random.normal(size=(channels, channels)) @ noise
    return pd.DataFrame(
        {"time": np.arange(samples) / rate} | {f"c{at}": row for at, row in enumerate(values)}
    )


def windows_of(log, length):
    return log.drop(columns="time").to_numpy().reshape(-1, length, log.shape[1] - 1).transpose(0, 2, 1)


@pytest.mark.parametrize(
    ("rate", "samples", "count"), [(100, 150, 373), (50, 75, 349), (400, 1000, 373), (10, 3, 277)]
)
def test_adaptive_features_match(tussock, tmp_path, rate, samples, count):
    log = shaking(1, 6 * samples, rate)
    table = features(
        tussock, tmp_path, log, "--recipe", "adaptive", "--window", samples / rate, "--hop", samples / rate
    )
    z = windows_of(log, samples)[:, 0]
    assert table.shape == (6, count)
    np.testing.assert_allclose(table, numpy_features.adaptive(z, rate), rtol=1e-6, atol=1e-13)
    density = signal.periodogram(z, rate, nfft=1024)[1][:, :256]
    np.testing.assert_allclose(table.filter(like="psd"), density, rtol=1e-6, atol=1e-20)
    np.testing.assert_allclose(table.c0_kurtosis, stats.kurtosis(z, axis=1, fisher=False), rtol=1e-6)
    np.testing.assert_allclose(table.c0_std, z.std(axis=1, ddof=1), rtol=1e-6)


def test_a_window_longer_than_the_transform_counts_in_full(tussock, tmp_path):
    log = shaking(1, 1500, 1000)
    table = features(tussock, tmp_path, log, "--recipe", "adaptive")
    density = signal.periodogram(log.c0.to_numpy(), 1000, nfft=2048)[1][:512:2]
    np.testing.assert_allclose(table.filter(like="psd").iloc[0], density, rtol=1e-6, atol=1e-20)


def test_the_spectrum_of_a_tone_peaks_at_its_frequency(tussock, tmp_path, cases):
    table = features(
        tussock, tmp_path, pd.read_csv(cases / "imu_sine.csv"), "--recipe", "adaptive", "--window", 0.5
    )
    assert table.filter(like="psd").iloc[0].argmax() * 100 / 1024 == pytest.approx(20, abs=0.1)


@pytest.mark.parametrize(("channels", "samples"), [(6, 170), (1, 85), (11, 32), (3, 17)])
def test_terrain_features_match(tussock, tmp_path, channels, samples):
    log = shaking(channels, 4 * samples, 100)
    table = features(tussock, tmp_path, log, "--window", samples / 100, "--hop", samples / 100)
    windows = windows_of(log, samples)
    np.testing.assert_allclose(table, numpy_features.terrain(windows), rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(table.c0_step_std, np.diff(windows[:, 0]).std(axis=1), rtol=1e-5)
    if samples >= 32:
        power = signal.welch(windows[:, 0], nperseg=32, noverlap=24, scaling="spectrum")[1]
        np.testing.assert_allclose(table.c0_power_5, np.log(power[:, 5] * 16**2 / 2), atol=1e-4)


def test_terrain_features_of_the_drivetrain_match(tussock, tmp_path):
    log = shaking(2, 510, 100)
    wheels = pd.DataFrame(
        np.random.default_rng(1).normal(size=(51, 4)), index=range(0, 510, 10), columns=list("lrab")
    )
    table = features(
        tussock,
        tmp_path,
        log.join(wheels),
        "--speed",
        "l,r",
        "--current",
        "a,b",
        "--window",
        1.7,
        "--hop",
        1.7,
    )
    expected = numpy_features.terrain(windows_of(log, 170), windows_of(wheels.assign(time=0), 17))
    np.testing.assert_allclose(table, expected, rtol=1e-4, atol=1e-4)


def test_a_fast_sensor_is_also_described_coarsely(tussock, tmp_path):
    log = shaking(2, 800, 400)
    coarse = windows_of(log, 800).reshape(1, 2, 200, 4).mean(axis=3)
    table = features(tussock, tmp_path, log)
    np.testing.assert_allclose(
        table.filter(like="coarse"), numpy_features.terrain(coarse), rtol=1e-4, atol=1e-4
    )


@pytest.mark.parametrize("recipe", ["terrain", "adaptive"])
def test_flat_and_straight_channels_have_finite_features(tussock, tmp_path, recipe):
    log = pd.DataFrame({"time": np.arange(200) / 100, "az": 9.81, "ramp": np.arange(200) / 7, "speed": 0.0})
    table = features(tussock, tmp_path, log, "--recipe", recipe, "--speed", "speed")
    assert np.isfinite(table.to_numpy()).all()
    assert not table.filter(regex="az_(std|kurtosis|psd|step)|ramp_step_kurtosis").to_numpy().any()


def write_crossing(folder, partial_wins_at):
    """Simulated. Where the partial model is to win, classes differ by the sign of rare jolts, which only two
    features show. Elsewhere they differ by the pitch of a tone, which no time feature shows."""
    random = np.random.default_rng(0)
    time = np.arange(1200) / 100
    for label, sign in (("a", 1), ("b", -1)):
        (folder / label).mkdir(parents=True)
        for number, speed in enumerate(np.repeat([0.1, 0.2, 0.3, 0.4, 0.5], 4)):
            az = random.normal(size=len(time))
            if speed in partial_wins_at:
                az[110::150] += 4 * sign
            else:
                az += np.sin(2 * np.pi * (10 + 3 * sign) * time + random.random() * 7)
            pd.DataFrame({"time": time, "az": az, "v": speed}).to_csv(
                folder / label / f"{number}.csv", index=False
            )


ADAPTIVE = ["--recipe", "adaptive", "--speed", "v", "--hop", 1.5, "--n-estimators", 25]


def critical_speed(tussock, *options):
    tussock("train", "drives", *ADAPTIVE, "-o", "model", *options)
    summary = json.loads(tussock("inspect", "model", "--json").stdout)
    assert [ensemble["name"] for ensemble in summary["ensembles"]] == ["full", "partial"]
    assert not any(summary["ensembles"][1]["feature_importances"][11:])
    return summary["recipe"].get("critical_speed")


@pytest.mark.parametrize("slow_speeds", [(0.1, 0.2), (0.1, 0.2, 0.3)])
def test_auto_finds_the_crossing_and_beats_both_forests(tussock, tmp_path, slow_speeds):
    write_crossing(tmp_path / "drives", slow_speeds)
    assert critical_speed(tussock) == pytest.approx(slow_speeds[-1] + 0.05)

    def accuracy(speed):
        return json.loads(
            tussock("evaluate", "drives", *ADAPTIVE, "--critical-speed", speed, "--json").stdout
        )["accuracy"]

    assert accuracy("auto") > max(accuracy(0), accuracy(9)) + 0.03


def test_auto_never_switches_if_the_partial_forest_never_wins(tussock, tmp_path):
    write_crossing(tmp_path / "drives", ())
    assert critical_speed(tussock) is None
    assert critical_speed(tussock, "--critical-speed", 0.4) == 0.4


def test_z_scores_change_no_prediction_of_a_forest(tussock, tmp_path):
    write_crossing(tmp_path / "drives", (0.1,))
    critical_speed(tussock, "--critical-speed", 0)
    tussock("features", "drives", *ADAPTIVE[:6], "-o", "table.csv")
    forest = ["--learner", "forest", "--max-features", "log2", "--voting", "hard", "--n-estimators", 25]
    tussock("train", "table.csv", *forest, "-o", "plain")
    scaled, plain = (
        pd.read_csv(io.StringIO(tussock("predict", *pair).stdout))
        for pair in (("model", "drives"), ("plain", "table.csv"))
    )
    np.testing.assert_allclose(scaled.p_a, plain.p_a, atol=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--critical-speed 0.4", "without --recipe adaptive"),
        ("--recipe adaptive --critical-speed 0.4", "pass --speed"),
        ("--recipe adaptive --critical-speed fast", "must be auto"),
        ("--recipe adaptive --channels v,w", "--vertical"),
        ("--speed vel", "the channels are az, v, w"),
        ("--speed v --current v", "named twice"),
    ],
)
def test_roles_that_do_not_fit_are_refused(tussock, tmp_path, options, message):
    log = shaking(3, 800, 100).set_axis(["time", "az", "v", "w"], axis=1)
    log.assign(label=log.time > 4).to_csv(tmp_path / "log.csv", index=False)
    recipe = [] if "--recipe" in options else ["--recipe", "terrain"]
    assert message in tussock("train", "log.csv", "-o", "model", *recipe, *options.split(), status=2).stderr
