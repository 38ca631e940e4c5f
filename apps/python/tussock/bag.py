"""Turns ROS bags into recordings that `tussock train` and `tussock classify` read."""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tussock._bag_errors import BagError

try:
    from tussock._bag_reader import IMU, ODOMETRY, Bag, Sensor
    from tussock._bag_recording import StreamFile, add_recording, find_clock_fault, write_streams
except ModuleNotFoundError as missing:
    _ADVICE = f"{missing}; reading bags needs the rosbags package: pip install rosbags"
    if __name__ == "__main__":
        sys.exit(f"error: {_ADVICE}")
    raise ModuleNotFoundError(_ADVICE, name=missing.name) from None

_INTERRUPTED = 130


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tussock.bag", description=__doc__)
    add = parser.add_argument
    add("bags", nargs="+", type=Path, metavar="BAG", help="a .bag, .db3 or .mcap file, or a ROS 2 folder")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="such as drives/grass")
    add("--imu", metavar="TOPIC", help="the sensor_msgs/Imu topic, if there are several")
    add("--odom", metavar="TOPIC", help="the nav_msgs/Odometry topic, if there are several; or none")
    add("--arrival-time", action="store_true", help="go by when messages were recorded, not by their stamps")
    return parser.parse_args()


def _note(path: Path, text: str) -> None:
    print(f"note: {path}: {text}", file=sys.stderr)


def _choose_sensors(bag: Bag, options: argparse.Namespace) -> dict[str, Sensor]:
    """By topic."""
    imu = bag.choose_topic(IMU, options.imu)
    if imu is None:
        raise BagError(f"no {IMU.message_type} messages; its topics: {', '.join(bag.topics()) or 'none'}")
    odometry = None if options.odom == "none" else bag.choose_topic(ODOMETRY, options.odom)
    return {imu: IMU} if odometry is None else {imu: IMU, odometry: ODOMETRY}


def _report(path: Path, stream: StreamFile, listed: int) -> None:
    held = stream.rows + stream.unstamped
    loss = f"it lists {listed} messages on {stream.topic}, but holds {held}"
    if not held:
        raise BagError(loss)
    if held < listed:
        _note(path, loss)
    _note(path, stream.describe())


def _convert(path: Path, options: argparse.Namespace) -> list[Path]:
    if not path.exists():
        raise BagError("no such file or folder")
    with closing(Bag(path)) as bag:
        sensors = _choose_sensors(bag, options)
        if not bag.topics(ODOMETRY):
            _note(path, f"no {ODOMETRY.message_type} messages, so the recording has the IMU alone")
        options.output.mkdir(parents=True, exist_ok=True)
        # Training skips hidden entries, so it never reads what a killed run leaves behind.
        with TemporaryDirectory(prefix=".bag-", dir=options.output) as scratch:
            streams = write_streams(bag.samples(sensors), sensors, Path(scratch), options.arrival_time)
            if not options.arrival_time and (fault := find_clock_fault(streams)):
                _note(path, f"{fault}; going by the times of arrival, as live classification then must")
                streams = write_streams(bag.samples(sensors), sensors, Path(scratch), by_arrival=True)
            for stream in streams:
                _report(path, stream, bag.listed_messages(stream.topic))
            name = path.resolve().stem.lstrip(".")
            files, is_new = add_recording([stream.path for stream in streams], options.output, name)
    if not is_new:
        _note(path, f"{options.output} has this recording already")
    return files


def main() -> int:
    """Prints the files of each recording, and returns the exit status. A bad bag does not stop the rest."""
    options = _parse_arguments()
    status = 0
    for path in options.bags:
        try:
            files = _convert(path, options)
        except BagError as error:
            print(f"error: {path}: {error}", file=sys.stderr)
            status = max(status, error.exit_status)
        except OSError as error:
            print(f"error: {options.output}: cannot write: {error.strerror}", file=sys.stderr)
            return BagError.exit_status
        except KeyboardInterrupt:
            return _INTERRUPTED
        else:
            print(*files, sep="\n", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
