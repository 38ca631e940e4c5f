"""What `inspect` finds in data, against pandas and against faults that the tests plant."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest


def survey(tussock, *arguments, status=0):
    return json.loads(tussock("inspect", *arguments, "--json", status=status).stdout)


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def findings(found):
    return "\n".join(found["findings"])


def test_a_table_is_described_as_pandas_does(tussock, frame, tmp_path):
    table = frame[0].assign(id=range(300), flat=2, kind=np.where(frame[1] > 3, "=rare", 'us"ual'))
    table.to_csv(tmp_path / "table.csv", index=False)
    found = survey(tussock, "table.csv", "--label", "kind")
    assert (found["rows"], found["columns"]) == (len(table), list(table))
    assert "rate_hz" not in found
    columns = by_name(found["per_column"])
    assert [column["use"] for column in columns.values()] == [
        *["feature"] * 3,
        "left out",
        "feature",
        "label",
    ]
    assert [columns["speed"][end] for end in ("min", "max")] == pytest.approx(table.speed.agg(["min", "max"]))
    assert columns["ground"]["missing"] == table.ground.isna().sum()
    assert columns["ground"]["categories"] == table.ground.nunique()
    assert {name: entry["rows"] for name, entry in found["per_class"].items()} == dict(
        table.kind.value_counts()
    )
    assert "constant or empty: flat;" in findings(found) and "--balance" in findings(found)
    assert found["trainable"]
    assert (
        "Training: 2 classes on 300 rows of 4 features"
        in tussock("inspect", "table.csv", "--label=kind").stdout
    )

    bare = survey(tussock, "table.csv")
    assert bare["rows"] == 300 and not bare["trainable"] and "--label" in bare["training"]


def test_bad_cells_are_all_named_and_set_the_status(tussock, tmp_path):
    (tmp_path / "table.csv").write_text("a,b,y\n1,2,0\nslow,3,1\n4,far,0\n5,6,1\n")
    first, second = survey(tussock, "table.csv", status=1)["bad_cells"]
    assert 'table.csv:3: column "a"' in first and 'table.csv:4: column "b"' in second


def test_values_that_differ_only_in_case_are_pointed_out(tussock, tmp_path):
    (tmp_path / "table.csv").write_text("wet,y\ntrue,ice\nTRUE,Ice\nfalse,snow\n")
    found = findings(survey(tussock, "table.csv"))
    assert '"Ice" and "ice" differ only in case' in found and 'column "wet": "TRUE" and "true"' in found


def test_libsvm_counts_absent_entries_as_zero(tussock, tmp_path):
    (tmp_path / "data.svm").write_text("1 0:7 1:2\n0 0:7\n1 0:7 1:3\n")
    found = survey(tussock, "data.svm")
    assert (found["form"], found["rows"]) == ("LibSVM", 3)
    assert [(column["min"], column["max"]) for column in found["per_column"]] == [(7, 7), (0, 3)]


def test_a_table_with_times_is_not_taken_for_a_log(tussock, cases, tmp_path):
    days = pd.date_range("2024-01-01 09:00", periods=20)
    pd.DataFrame({"timestamp": days, "x": range(20), "y": 0.5}).to_csv(tmp_path / "sales.csv", index=False)
    assert survey(tussock, "sales.csv")["form"] == "table"
    assert "the clock never advances" in findings(survey(tussock, cases / "imu_time_collapsed.csv"))
    assert survey(tussock, cases / "imu_overlap_leak.csv", "--rate", 100)["rate_hz"] == 100


def test_clean_recordings_are_counted_as_training_cuts_them(tussock, demo, tmp_path):
    found = survey(tussock, demo / "drives")
    assert found["rows"] == sum(len(pd.read_csv(path)) for path in (demo / "drives").glob("*/*.csv"))
    tussock("features", demo / "drives", "-o", "windows.csv")
    windows = pd.read_csv(tmp_path / "windows.csv").groupby("label").recording
    assert found["per_class"] == {
        label: {"windows": len(names), "recordings": names.nunique()} for label, names in windows
    }
    assert found["trainable"] and found["rate_hz"] == 100


def test_each_fault_in_a_folder_is_found_in_its_recording(tussock, demo, tmp_path):
    drives = shutil.copytree(demo / "drives", tmp_path / "drives")
    for path in drives.glob("*/imu_*.csv"):
        pd.read_csv(path).assign(spare=1).to_csv(path, index=False)
    imu = pd.read_csv(drives / "sand/imu_00.csv")
    pd.concat([imu.drop([100, 200, *range(300, 350)]), imu[500:501]]).sort_index().to_csv(
        drives / "sand/imu_00.csv", index=False
    )
    pd.read_csv(drives / "sand/imu_01.csv").assign(az=0).to_csv(drives / "sand/imu_01.csv", index=False)
    (drives / "grass/wheels_01.csv").unlink()
    shutil.copy(drives / "gravel/imu_00.csv", drives / "gravel/imu_02.csv")

    found = survey(tussock, "drives")
    recordings = by_name(found["recordings"])
    assert [recordings["sand/00"][key] for key in ("short_gaps", "long_gaps", "repeats")] == [2, 1, 1]
    assert recordings["sand/01"]["constant"] == ["az"]
    assert recordings["grass/imu_01"]["lacks"] == ["speed", "current"]
    overlaps = {name: entry["overlaps"] for name, entry in recordings.items() if entry["overlaps"]}
    assert overlaps == {"gravel/00": ["gravel/02"], "gravel/02": ["gravel/00"]}
    text = tussock("inspect", "drives").stdout
    for finding in (
        "constant channels: spare;",
        "filled by resampling: 2 in sand/00",
        "count as one in a split",
    ):
        assert finding in text
    assert "Training would stop: recording grass/imu_01 lacks speed, current" in text
    assert "grass/imu_01" in tussock("train", "drives", "-o", "model", status=1).stderr


def test_options_for_data_are_refused_with_a_model(tussock, demo):
    assert "--label is for data" in tussock("inspect", demo / "model", "--label=y", status=2).stderr
    assert "absent.csv: cannot read" in tussock("inspect", "absent.csv", status=1).stderr


def test_public_tables_have_the_rows_that_their_lines_count(tussock, shared_data):
    with_header = {"cover.csv", "housing.csv", "isolet.csv", "letter.csv", "shuttle.csv"}
    for path in (shared_data / "tables").iterdir():
        if path.suffix == ".query":
            continue
        lines = sum(1 for line in path.read_text().splitlines() if line.strip())
        assert survey(tussock, path)["rows"] == lines - (path.name in with_header), path.name


def test_careercon_has_a_window_for_each_series(tussock, shared_data):
    series, labels = (shared_data / "careercon" / name for name in ("X_train.csv", "y_train.csv"))
    assert "--labels" in findings(survey(tussock, series))
    found = survey(tussock, series, "--labels", labels)
    assert (found["rows"], found["rate_hz"]) == (98 * 128, None)
    windows = {name: entry["windows"] for name, entry in found["per_class"].items()}
    assert windows == dict(pd.read_csv(labels).surface.value_counts())


def test_a_folder_of_files_is_shards_of_a_table_or_unlabelled_recordings(tussock, demo, tmp_path):
    (tmp_path / "shards").mkdir()
    for name in ("a.csv", "b.csv"):
        (tmp_path / "shards" / name).write_text("x,y\n1,ice\n2,snow\n")
    shards = survey(tussock, "shards")
    assert (shards["form"], shards["rows"], shards["trainable"]) == ("table", 4, True)
    assert survey(tussock, demo / "drives/sand")["rate_hz"] == 100
