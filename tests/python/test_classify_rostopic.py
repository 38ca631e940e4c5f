"""`classify` on the text of `rostopic echo -p`, for simulated drives. tests/ros runs the real program."""

import json
import subprocess

import pytest
from conftest import BINARY

from tests.support.bags import IMU_FIELDS, SPEED, echo_lines, save_training_drives, simulate_drive

SHORT_NAMES = dict(zip(IMU_FIELDS, ["gyro_x", "GyroY", "wz", "Acc_X", "accel.y", "az"], strict=True))
IMU, ODOMETRY = simulate_drive(["grass", "gravel", "asphalt"])


def run(*arguments, lines=(), status=0):
    result = subprocess.run([BINARY, *arguments], input="".join(lines), capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result


def interleaved(*tables):
    """As the topics' lines reach one pipe: in order of time, each header just before its first message."""
    messages = []
    for table in tables:
        header, first, *rest = echo_lines(table)
        messages += zip(table.time_ns, [header + first, *rest], strict=True)
    return [text for _, text in sorted(messages)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has the models `both` and `imu`, and the drive as `unseen` files."""
    folder = tmp_path_factory.mktemp("rostopic")
    save_training_drives(folder / "drives")
    for name, options in {"both": ["--speed", SPEED], "imu": ["--channels", ",".join(IMU_FIELDS)]}.items():
        run("train", folder / "drives", "-o", folder / name, "--n-estimators", "10", *options)
    (folder / "unseen").mkdir()
    IMU.to_csv(folder / "unseen/imu_1.csv", index=False)
    ODOMETRY.to_csv(folder / "unseen/odom_1.csv", index=False)
    return folder


@pytest.mark.parametrize(
    "model, topics", [("imu", [IMU]), ("imu", [IMU, ODOMETRY]), ("both", [IMU, ODOMETRY])]
)
def test_piped_topics_give_the_replay_of_their_recording(folder, model, topics):
    piped = run("classify", folder / model, lines=interleaved(*topics)).stdout
    assert piped == run("classify", folder / model, folder / "unseen").stdout
    assert {json.loads(line)["label"] for line in piped.splitlines()} == {"asphalt", "grass", "gravel"}


def test_saved_topics_train_the_same_model_without_poses_or_covariances(folder, tmp_path):
    for path in (folder / "drives").glob("*/imu_*.csv"):
        ground, seed = path.parent.name, int(path.stem[4:])
        (tmp_path / "drives" / ground).mkdir(parents=True, exist_ok=True)
        for name, table in zip(("imu", "odom"), simulate_drive([ground], seed), strict=True):
            (tmp_path / "drives" / ground / f"{name}_{seed}.csv").write_text("".join(echo_lines(table)))
    run("train", tmp_path / "drives", "-o", tmp_path / "model", "--n-estimators", "10", "--speed", SPEED)
    assert (tmp_path / "model").read_bytes() == (folder / "both").read_bytes()


def test_usual_short_names_are_found_among_the_fields_but_not_with_a_unit(tmp_path):
    def train(names):
        for ground in ("grass", "gravel"):
            (tmp_path / ground).mkdir(exist_ok=True)
            imu = simulate_drive([ground], len(ground))[0]
            imu.rename(columns=names).to_csv(tmp_path / ground / "imu.csv", index=False)
        run("train", tmp_path, "-o", tmp_path / "model", "--n-estimators", "10")
        return tmp_path / "model"

    model = train(SHORT_NAMES)
    piped = run("classify", model, lines=echo_lines(IMU))
    renamed = IMU.rename(columns=SHORT_NAMES).to_csv(index=False)
    assert piped.stdout == run("classify", model, lines=renamed).stdout
    assert 'reading "GyroY" from field.angular_velocity.y' in piped.stderr
    model = train(SHORT_NAMES | {IMU_FIELDS[-1]: "az (g)"})
    assert 'no column "az (g)"' in run("classify", model, lines=echo_lines(IMU), status=1).stderr


def test_a_topic_that_starts_late_or_stops_costs_only_its_windows(folder):
    whole = run("classify", folder / "both", folder / "unseen").stdout
    result = run("classify", folder / "both", lines=interleaved(IMU, ODOMETRY[60:240]))
    assert result.stdout in whole and 15 < result.stdout.count("\n") < 25
    assert f'channel "{SPEED}" is stale' in result.stderr


def test_faults_in_topics_are_named(folder):
    def error(lines):
        return run("classify", folder / "both", lines=lines, status=1).stderr

    assert f'no column "{SPEED}"' in error(echo_lines(IMU))
    assert "standard input:3: a second topic has 12 columns" in error(interleaved(IMU, IMU[1:]))
    assert "standard input:503: no topic has 3 columns" in error(
        [*interleaved(IMU, ODOMETRY)[:500], "1,2,3\n"]
    )


def test_a_public_log_is_classified_as_it_is(shared_data, tmp_path):
    log = shared_data / "logs" / "rostopic_echo.csv"
    header, *rows = log.read_text().splitlines(keepends=True)
    for name, half in {"early": rows[:300], "late": rows[300:]}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "imu.csv").write_text(header + "".join(half))
    clock = "--time", "field.header.stamp"
    run("train", tmp_path, "-o", tmp_path / "model", "--n-estimators", "10", *clock)
    piped = run("classify", tmp_path / "model", *clock, lines=[header, *rows]).stdout
    assert piped == run("classify", tmp_path / "model", log, *clock).stdout and piped.count("\n") > 100
