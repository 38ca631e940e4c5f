"""Training on, scoring and predicting signals, mostly on the demo's simulated drives."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest

QUICK = ["--n-estimators", "10"]
CLOCKLESS_LOG = ["--label", "y", "--recipe", "statistics", "--rate", 100, "--window", 0.4]


def table_of(result):
    return pd.read_csv(io.StringIO(result.stdout))


def test_the_demo_says_it_is_simulated_and_names_the_next_command(tussock, demo):
    output = (demo / "output").read_text()
    assert "Simulated" in output and "split: recording" in output
    assert "tussock evaluate DIR" in output
    drive = [line.split() for line in output.splitlines() if " s  " in line]
    assert np.mean([ground == predicted for _, _, ground, predicted, _ in drive]) > 0.7
    assert "already exists" in tussock("demo", "-o", demo / "drives", status=2).stderr


def test_the_written_drives_give_the_demos_own_scores(tussock, demo):
    assert (
        tussock("evaluate", demo / "drives", "--speed", "speed", "--current", "current").stdout
        in (demo / "output").read_text()
    )


def test_the_feature_table_gives_the_same_model_and_split(tussock, demo):
    tussock("features", demo / "drives", "--recipe", "statistics", "-o", "table.csv")
    tussock("train", demo / "drives", "--recipe", "statistics", "-o", "signals", *QUICK)
    tussock("train", "table.csv", "--balance", "smote", "-o", "model", *QUICK)
    from_signals = tussock("predict", "signals", demo / "drives").stdout
    assert tussock("predict", "model", "table.csv").stdout == from_signals
    assert json.loads(tussock("evaluate", "table.csv", "--json", *QUICK).stdout)["split"] == "recording"


def test_one_recording_is_predicted_as_in_its_folder(tussock, demo):
    folder = table_of(tussock("predict", demo / "model", demo / "drives", "--locate"))
    single = table_of(tussock("predict", demo / "model", demo / "drives/sand/imu_02.csv"))
    assert list(single) == ["prediction", "p_asphalt", "p_grass", "p_gravel", "p_sand"]
    part = folder[folder.recording == "sand/02"].reset_index(drop=True)
    pd.testing.assert_frame_equal(part[list(single)], single)
    assert list(part.time[:2]) == [1.99, 2.32]


def test_channels_and_classes_match_by_name_in_any_case(tussock, demo, tmp_path):
    for path in (demo / "drives").glob("*/*.csv"):
        folder = tmp_path / "drives" / path.parent.name.upper()
        folder.mkdir(parents=True, exist_ok=True)
        pd.read_csv(path, dtype=str).iloc[:, ::-1].rename(columns=str.upper).to_csv(
            folder / path.name, index=False
        )
    scoring = ["--model", demo / "model", "--json"]
    renamed, original = (tussock("evaluate", path, *scoring).stdout for path in ("drives", demo / "drives"))
    assert renamed.lower() == original.lower()


def test_input_that_does_not_fit_the_model_is_refused(tussock, demo, tmp_path):
    pd.read_csv(demo / "drives/sand/imu_00.csv")[::2].to_csv(tmp_path / "imu_00.csv", index=False)
    assert '"speed"' in tussock("predict", demo / "model", "imu_00.csv", status=1).stderr
    shutil.copy(demo / "drives/sand/wheels_00.csv", tmp_path)
    assert "at 50 Hz" in tussock("predict", demo / "model", ".", "-o", "out", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_an_output_may_not_replace_a_recording(tussock, demo):
    result = tussock("features", demo / "drives", "-o", demo / "drives/sand/imu_00.csv", status=2)
    assert "is also an input" in result.stderr


def test_a_class_with_one_recording_is_named(tussock, demo, tmp_path):
    shutil.copytree(demo / "drives", tmp_path / "drives")
    for path in (tmp_path / "drives/sand").glob("*_0[1-9].csv"):
        path.unlink()
    assert 'class "sand" has a single recording' in tussock("evaluate", "drives", *QUICK).stderr


def test_scores_by_recording_and_speed_are_those_of_the_predictions(tussock, demo):
    roles = ["--speed", "speed"]
    tussock("train", demo / "drives", *roles, "-o", "model", "--n-estimators", 2)
    scores = json.loads(tussock("evaluate", demo / "drives", "--model", "model", "--json").stdout)
    windows = table_of(tussock("features", demo / "drives", *roles))
    right = table_of(tussock("predict", "model", demo / "drives")).prediction == windows.label
    by_recording = {name: entry["accuracy"] for name, entry in scores["per_recording"].items()}
    assert by_recording == pytest.approx(right.groupby(windows.recording).mean().to_dict())
    band = right[windows["speed.mean"].between(0.7, 0.9)]
    assert scores["per_speed"]["0.7 to 0.9"]["support"] == len(band)
    assert scores["per_speed"]["0.7 to 0.9"]["accuracy"] == pytest.approx(band.mean())


def test_repeats_give_a_spread_around_each_mean(tussock, demo):
    scores = json.loads(
        tussock("evaluate", demo / "drives", "--repeats", 2, "--n-estimators", 3, "--json").stdout
    )
    for kind, key in (("per_class", "recall"), ("per_recording", "accuracy")):
        entries = scores[kind].values()
        assert [np.mean(entry[f"{key}_range"]) for entry in entries] == pytest.approx(
            [entry[key] for entry in entries]
        )
        assert any(np.ptp(entry[f"{key}_range"]) > 0 for entry in entries)


def test_a_log_read_as_a_table_is_pointed_out(tussock, demo, tmp_path):
    log = pd.read_csv(demo / "drives/sand/imu_00.csv")
    log.assign(label=log.time > 10).to_csv(tmp_path / "log.csv", index=False)
    assert 'column "time" looks like a clock' in tussock("evaluate", "log.csv", *QUICK).stderr


def test_overlapping_windows_score_near_chance_unless_split_at_random(tussock, cases):
    arguments = [*CLOCKLESS_LOG, "--hop", 0.04, "--json"]

    def evaluate(*split):
        result = tussock("evaluate", cases / "imu_overlap_leak.csv", *arguments, *split)
        return json.loads(result.stdout)["accuracy"], "leaks" in result.stderr

    for split in ([], ["--split", "group:run"]):
        accuracy, warned = evaluate(*split)
        assert accuracy < 0.7 and not warned
    accuracy, warned = evaluate("--split", "random")
    assert accuracy > 0.9 and warned


def test_a_model_of_a_log_without_a_clock_remembers_its_rate(tussock, cases):
    log = cases / "imu_overlap_leak.csv"
    tussock("train", log, *CLOCKLESS_LOG, "-o", "model")
    result = tussock("evaluate", log, "--model", "model", "--json")
    assert json.loads(result.stdout)["rows"] == 12 * 2
    assert "100 Hz" in result.stderr
