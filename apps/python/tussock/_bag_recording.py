"""Writes a bag's samples as one file for each sensor, and adds those to a folder of recordings."""

import fcntl
import filecmp
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tussock._bag_reader import Sample, Sensor

# What training tolerates in a clock; see docs/signals.md.
_LONGEST_STEP_BACK = 250_000_000
_MOST_IDLE_SHARE = 0.2


@dataclass
class StreamFile:
    """The file of one topic, and how its clock behaved."""

    topic: str
    path: Path
    rows: int = 0
    unstamped: int = 0
    repeats: int = 0
    longest_step_back: int = 0
    first: int = 0
    last: int = 0

    def count(self, stamp: int) -> None:
        if not self.rows:
            self.first = stamp
        elif stamp <= self.last:
            self.repeats += stamp == self.last
            self.longest_step_back = max(self.longest_step_back, self.last - stamp)
        self.last = stamp
        self.rows += 1

    def describe(self) -> str:
        seconds = (self.last - self.first) / 1e9
        rate = f" in {seconds:.1f} s, {(self.rows - 1) / seconds:.4g} Hz" if seconds > 0 else ""
        unstamped = f"; left out {self.unstamped} whose stamp is zero" if self.unstamped else ""
        return f"{self.topic}: {self.rows} messages{rate}{unstamped}"


def write_streams(
    samples: Iterable[Sample], sensors: dict[str, Sensor], folder: Path, by_arrival: bool
) -> list[StreamFile]:
    streams = {topic: StreamFile(topic, folder / sensor.name) for topic, sensor in sensors.items()}
    with ExitStack() as stack:
        files = {topic: stack.enter_context(stream.path.open("w")) for topic, stream in streams.items()}
        for topic, sensor in sensors.items():
            print("time_ns", *sensor.channels, sep=",", file=files[topic])
        for topic, stamp, arrival, values in samples:
            if not stamp and not by_arrival:
                streams[topic].unstamped += 1
                continue
            time = arrival if by_arrival else stamp
            streams[topic].count(time)
            files[topic].write(f"{time},{','.join(map(repr, values))}\n")
        for file in files.values():
            file.flush()
            os.fsync(file.fileno())
    return list(streams.values())


def find_clock_fault(streams: list[StreamFile]) -> str | None:
    """Why training could not go by these stamps."""
    for stream in streams:
        if stream.unstamped + stream.repeats > _MOST_IDLE_SHARE * (stream.rows + stream.unstamped):
            return f"the stamps of {stream.topic} {'repeat' if stream.repeats else 'are zero'}"
        if stream.longest_step_back > _LONGEST_STEP_BACK:
            return f"the stamps of {stream.topic} go back by {stream.longest_step_back / 1e9:.6g} s"
    if max(stream.first for stream in streams) > min(stream.last for stream in streams):
        return f"the stamps of {' and '.join(stream.topic for stream in streams)} never overlap"
    return None


def _recordings_in(folder: Path) -> dict[str, list[Path]]:
    """By the number that their files end in."""
    recordings: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if match := re.search(r"_([0-9]+)\.[ct]sv$", path.name, re.IGNORECASE):
            recordings.setdefault(match[1], []).append(path)
    return recordings


def add_recording(files: list[Path], folder: Path, name: str) -> tuple[list[Path], bool]:
    """Moves the files in under the next number, unless the folder has them already.

    Returns where they are, and whether they are new.
    """
    with ExitStack() as stack:
        # Conversions that run side by side must not take the same number.
        lock = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)

        recordings = _recordings_in(folder)
        for paths in recordings.values():
            copies = [path for file in files for path in paths if filecmp.cmp(file, path, shallow=False)]
            if len(copies) == len(files) == len(paths):
                return copies, False
        number = max(map(int, recordings), default=0) + 1
        return [file.rename(folder / f"{name}_{file.name}_{number:02}.csv") for file in files], True
