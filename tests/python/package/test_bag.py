"""`python -m tussock.bag`, on bags of simulated drives and on public ones."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from tests.support.bags import ROUGHNESS, SPEED, simulate_drive, write_bag
from tussock import bag


def read_exactly(file):
    return pd.DataFrame(np.genfromtxt(file, delimiter=",", names=True, dtype=None, deletechars=""))


@pytest.fixture
def convert(tmp_path, monkeypatch, capsys):
    """Returns the tables that were written, and the messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, output="out", status=0):
        monkeypatch.setattr(sys, "argv", ["bag", *map(str, arguments), "-o", output])
        assert bag.main() == status, capsys.readouterr().err
        files, messages = capsys.readouterr()
        return [read_exactly(file) for file in files.splitlines()], messages

    return run


@pytest.fixture
def drive():
    return dict(zip(("/imu/data", "/wheels/odom"), simulate_drive(["grass"], seconds_each=3), strict=True))


def assert_same_tables(found, expected):
    for one, other in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(one, other.reset_index(drop=True), check_exact=True)


@pytest.mark.parametrize(
    "name, form, inside",
    [
        ("run.bag", {}, ""),
        ("run.bag", {"compression": "BZ2"}, ""),
        ("run.bag", {"compression": "LZ4"}, ""),
        ("run", {}, ""),
        ("run", {}, "run.db3"),
        ("run", {"compression": "FILE"}, ""),
        ("run", {"compression": "MESSAGE"}, ""),
        ("run", {"storage": "MCAP"}, ""),
        ("run", {"storage": "MCAP", "compression": "STORAGE"}, "run.mcap"),
    ],
)
def test_each_form_gives_the_exact_stamps_and_values(convert, tmp_path, drive, name, form, inside):
    tables, messages = convert(write_bag(tmp_path / name, drive, **form) / inside)
    assert_same_tables(tables, drive.values())
    assert sorted(os.listdir("out")) == ["run_imu_01.csv", "run_odom_01.csv"]
    assert "/imu/data: 300 messages in 3.0 s, 100 Hz" in messages and "20 Hz" in messages


def test_recordings_are_trained_on_and_classified(convert, tussock, tmp_path):
    def record(name, ground, seed):
        imu, odometry = simulate_drive([ground], seed)
        return write_bag(tmp_path / name, {"/imu": imu, "/odom": odometry})

    for seed, ground in enumerate(ROUGHNESS):
        bags = record(f"{ground}.bag", ground, seed), record(ground, ground, seed + 10)
        convert(*bags, output=f"drives/{ground}")
    tussock("train", "drives", "--speed", SPEED, "--n-estimators", 20, "-o", "model")
    convert(record("unseen.bag", "gravel", 99))
    lines = tussock("classify", "model", "out").stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["gravel"] * 13


def test_a_bag_is_added_under_the_next_number_and_only_once(convert, tmp_path, drive):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/imu_07.csv").write_text("earlier")
    path = write_bag(tmp_path / "run.bag", drive)
    assert "has this recording already" in convert(path, path)[1]
    assert sorted(os.listdir("out")) == ["imu_07.csv", "run_imu_08.csv", "run_odom_08.csv"]
    assert (tmp_path / "out/imu_07.csv").read_text() == "earlier"


def test_the_user_chooses_among_several_topics(convert, tmp_path, drive):
    raw = simulate_drive(["gravel"], seconds_each=1)[0]
    path = write_bag(tmp_path / "run.bag", drive | {"/imu/raw": raw})
    assert "/imu/data, /imu/raw each have" in convert(path, status=2)[1]
    assert "the topics that do: /imu/data, /imu/raw" in convert(path, "--imu", "/wheels/odom", status=2)[1]
    assert_same_tables(convert(path, "--imu", "imu/raw", "--odom", "none")[0], [raw])


def test_odometry_is_optional_but_an_imu_is_not(convert, tmp_path, drive):
    imu, odometry = drive.values()
    tables, messages = convert(write_bag(tmp_path / "imu.bag", {"/imu": imu}))
    assert_same_tables(tables, [imu])
    assert "the IMU alone" in messages
    assert "its topics: /odom" in convert(write_bag(tmp_path / "odom.bag", {"/odom": odometry}), status=1)[1]


@pytest.mark.parametrize(
    "spoil, fault",
    [
        (lambda stamps: 0 * stamps, "are zero"),
        (lambda stamps: stamps // 10**9 * 10**9, "repeat"),
        (lambda stamps: stamps - 10**9 * (stamps.index > 150), "go back by 0.99 s"),
        (lambda stamps: stamps - stamps[0] + 1, "never overlap"),
    ],
)
def test_useless_stamps_give_way_to_times_of_arrival(convert, tmp_path, drive, spoil, fault):
    imu, odometry = drive.values()
    spoilt = imu.assign(arrival=imu.time_ns, time_ns=spoil(imu.time_ns))
    tables, messages = convert(write_bag(tmp_path / "run.bag", {"/imu": spoilt, "/odom": odometry}))
    assert_same_tables(tables, [imu, odometry.assign(time_ns=odometry.time_ns + 2_000_000)])
    assert fault in messages


def test_a_few_unstamped_messages_are_left_out_unless_arrival_is_chosen(convert, tmp_path, drive):
    imu = drive["/imu/data"]
    spoilt = imu.assign(arrival=imu.time_ns + 5, time_ns=imu.time_ns * (imu.index >= 3))
    path = write_bag(tmp_path / "run.bag", {"/imu": spoilt})
    tables, messages = convert(path)
    assert_same_tables(tables, [imu[3:]])
    assert "left out 3" in messages
    assert_same_tables(convert(path, "--arrival-time")[0], [imu.assign(time_ns=imu.time_ns + 5)])


@pytest.mark.parametrize("name", ["bad.bag", "bad/bad.db3", "bad/bad.mcap"])
def test_a_bag_cut_short_is_named_and_does_not_stop_the_rest(convert, tmp_path, drive, name):
    path = write_bag(tmp_path / name.split("/")[0], drive, "MCAP" if "mcap" in name else "SQLITE3")
    os.truncate(name, os.path.getsize(name) // 2)
    tables, messages = convert(path, "absent.bag", write_bag(tmp_path / "good.bag", drive), status=1)
    assert f"error: {path}: cannot read" in messages and "error: absent.bag: no such file" in messages
    assert_same_tables(tables, drive.values())
    assert sorted(os.listdir("out")) == ["good_imu_01.csv", "good_odom_01.csv"]


def test_messages_that_are_listed_but_lost_are_reported(convert, tmp_path, drive):
    listing = write_bag(tmp_path / "run", drive) / "metadata.yaml"
    listing.write_text(listing.read_text().replace("message_count: 300", "message_count: 400"))
    assert "it lists 400 messages on /imu/data, but holds 300" in convert("run")[1]


def test_the_command_fails_on_a_folder_that_it_cannot_write(tmp_path, drive):
    (tmp_path / "file").write_text("kept")
    command = [sys.executable, "-m", "tussock.bag", write_bag(tmp_path / "run.bag", drive), "-o", "file/out"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "build" / "python")}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "error: file/out: cannot write: Not a directory\n")


@pytest.mark.parametrize("name, rates", [("husky.bag", (30, 10)), ("ros2_run", (20, 20))])
def test_public_bags_keep_every_message(convert, shared_data, name, rates):
    path = shared_data / "bags" / name
    imu, odometry = convert(path)[0]
    with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as reader:

        def read(ending):
            connections = [one for one in reader.connections if one.msgtype.endswith(ending)]
            return [reader.deserialize(data, one.msgtype) for one, _, data in reader.messages(connections)]

        assert list(imu["field.linear_acceleration.z"]) == [one.linear_acceleration.z for one in read("/Imu")]
        assert list(odometry[SPEED]) == [one.twist.twist.linear.x for one in read("/Odometry")]
    np.testing.assert_allclose([1e9 / table.time_ns.diff().mean() for table in (imu, odometry)], rates, 0.01)
