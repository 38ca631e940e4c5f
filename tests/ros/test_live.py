"""Plays bags of simulated drives into the node, and into `rostopic echo -p`. Needs -DTUSSOCK_ROS=ON."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.ros.graph import PATIENCE, Graph
from tests.support.bags import IMU_FIELDS, SPEED, save_training_drives, simulate_drive, write_bag

BUILD = Path(__file__).resolve().parents[2] / "build"
# Longer than the drive, so that a topic that a busy machine holds back never counts as stale.
MAX_LAG = 60


def output_of(*command):
    environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    return subprocess.check_output(list(map(str, command)), env=environment, text=True).splitlines()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has `drive.bag`, its `recording`, and a `model` of other drives."""
    folder = tmp_path_factory.mktemp("ros")
    save_training_drives(folder / "drives")
    train(folder / "drives", folder / "model", "--speed", SPEED)
    # Shorter than a pipe waits for a topic to appear, however late a busy machine makes it.
    imu, odometry = simulate_drive(3 * ["grass"] + 3 * ["gravel"] + 5 * ["asphalt"], seconds_each=1)
    odometry.loc[165:, SPEED] = 0
    write_bag(folder / "drive.bag", {"/imu/data": imu.drop([500, 501]), "/odom": odometry})
    output_of(sys.executable, "-m", "tussock.bag", folder / "drive.bag", "-o", folder / "recording")
    return folder


@pytest.fixture
def graph(tmp_path):
    graph = Graph(tmp_path)
    try:
        graph.start_master()
        yield graph
    finally:
        graph.stop()


def train(drives, model, *options):
    output_of(BUILD / "tussock", "train", drives, "-o", model, "--n-estimators", 10, *options)


def replay(model, recording, *options):
    return output_of(BUILD / "tussock", "classify", model, recording, *options)


def start_node(graph, *arguments):
    return graph.start("node", BUILD / "tussock_ros", "imu:=/imu/data", *arguments)


def listen(graph, topic):
    """Returns a function that waits for a number of messages."""
    name = topic.replace("/", "_")
    graph.start(name, "rostopic", "echo", "-p", topic)
    graph.wait_until(lambda: graph.has_listener("/tussock", topic))

    def receive(count):
        graph.wait_until(lambda: len(graph.lines(name)) > count)
        return [line.split(",", 1)[1] for line in graph.lines(name)[1:]]

    return receive


def test_the_node_publishes_what_offline_replay_gives(graph, folder):
    expected = replay(folder / "model", folder / "recording", "--switch-probability", 0.05)
    labels = [json.loads(line)["label"] for line in expected]
    assert set(labels) == {"asphalt", "grass", "gravel", "stopped"}

    node = start_node(
        graph, f"_model:={folder / 'model'}", f"_max_lag:={MAX_LAG}", "_switch_probability:=0.05"
    )
    receive_labels, receive_decisions = listen(graph, "/terrain"), listen(graph, "/terrain/decision")
    graph.play(folder / "drive.bag")
    assert receive_labels(len(labels)) == labels
    assert receive_decisions(len(expected)) == expected
    node.send_signal(signal.SIGINT)
    assert node.wait(PATIENCE) == 0


def test_channels_with_other_names_are_given_their_fields(graph, folder, tmp_path):
    for path in [*folder.glob("drives/*/*.csv"), *folder.glob("recording/*.csv")]:
        copy = tmp_path / path.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(path.read_text().replace(IMU_FIELDS[-1], "az").replace(SPEED, "Vel"))
    train(tmp_path / "drives", tmp_path / "model", "--channels", "az,Vel", "--speed", "Vel")
    expected = replay(tmp_path / "model", tmp_path / "recording")
    arguments = f"_model:={tmp_path / 'model'}", f"_max_lag:={MAX_LAG}"

    assert start_node(graph, *arguments).wait(PATIENCE) == 2
    assert 'name the field of channel "Vel"' in graph.errors("node")
    start_node(graph, *arguments, "_fields/vel:=twist.twist.linear.x")
    receive = listen(graph, "/terrain/decision")
    graph.play(folder / "drive.bag")
    assert receive(len(expected)) == expected


def test_classify_takes_two_live_topics_from_rostopic(graph, folder):
    expected = replay(folder / "model", folder / "recording")
    classify = graph.start("classify", BUILD / "tussock", "classify", folder / "model", "--max-lag", MAX_LAG)
    for name, topic in {"imu": "/imu/data", "odom": "/odom"}.items():
        graph.start(name, "rostopic", "echo", "-p", topic, stdout=classify.stdin)
    graph.play(folder / "drive.bag")
    graph.wait_until(lambda: len(graph.lines("classify")) >= len(expected))
    assert graph.lines("classify") == expected


@pytest.mark.parametrize(
    "argument, status, message",
    [
        ("_model:=absent.model", 1, "absent.model"),
        ("_min_confidense:=0.5", 2, "did you mean min_confidence?"),
        ("_min_confidence:=high", 2, "~min_confidence must be a number"),
        ("_min_confidence:=7", 2, "from 0 to 1"),
        ("_fields/speed:=twist.twist.linear.x", 2, "~fields/speed does nothing"),
        ("--model", 2, "unknown argument --model"),
    ],
)
def test_a_bad_setting_is_named(graph, folder, argument, status, message):
    assert start_node(graph, f"_model:={folder / 'model'}", argument).wait(PATIENCE) == status
    assert message in graph.errors("node")
