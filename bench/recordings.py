"""The public terrain recordings as arrays, and the program that reads them."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bench.datasets import ROOT
from bench.numpy_features import Doubles

Integers = NDArray[np.intp]

IMU = ["wx", "wy", "wz", "ax", "ay", "az"]
WHEELS = ["velL", "velR", "curL", "curR"]
SPEED = ["--speed", "velL,velR"]
ROLES = [*SPEED, "--current", "curL,curR"]
# BorealTC's rates, in Hz.
IMU_RATE = 100
WHEEL_RATE = 6.5
BLOCK_SECONDS = 5


def tussock(*arguments: object) -> str:
    command = [os.environ.get("TUSSOCK_BINARY", str(ROOT / "build" / "tussock")), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(result.stderr)
    return result.stdout


@dataclass(frozen=True)
class Drive:
    label: str
    imu: pd.DataFrame
    wheels: pd.DataFrame

    def pieces(self, seconds: float) -> Iterator["Drive"]:
        """Whole pieces that both streams cover, each timed from 0."""
        for number in range(int(min(self.imu.time.iloc[-1], self.wheels.time.iloc[-1]) // seconds)):
            streams = [
                stream.assign(time=stream.time - number * seconds) for stream in (self.imu, self.wheels)
            ]
            yield Drive(self.label, *(s[s.time.between(-1e-6, seconds - 1e-6)] for s in streams))

    @property
    def speed(self) -> float:
        return float(np.abs(self.wheels[WHEELS[:2]].to_numpy()).mean())

    def save(self, folder: Path, number: int) -> Path:
        (folder / self.label).mkdir(parents=True, exist_ok=True)
        self.wheels.to_csv(folder / self.label / f"pro_{number}.csv", index=False)
        self.imu.to_csv(path := folder / self.label / f"imu_{number}.csv", index=False)
        return path


def read_drives(folder: Path) -> list[Drive]:
    """Leaves out a recording that starts inside a longer one, as SNOW/12 does."""
    drives = [
        Drive(path.parent.name, pd.read_csv(path), pd.read_csv(path.with_name("pro" + path.name[3:])))
        for path in sorted(folder.glob("*/imu_*.csv"))
    ]
    samples = [drive.imu[IMU].to_numpy(np.float32).tobytes() for drive in drives]
    return [
        drive
        for drive, own in zip(drives, samples, strict=True)
        if not any(len(other) > len(own) and own[:2400] in other for other in samples)
    ]


@dataclass(frozen=True)
class Windows:
    imu: Doubles
    wheels: Doubles
    labels: Integers
    recordings: Integers
    blocks: Integers

    @property
    def speeds(self) -> Doubles:
        speeds: Doubles = np.abs(self.wheels[:, :2]).mean(axis=(1, 2))
        return speeds


def cut_windows(drives: list[Drive], seconds: float, hop: float) -> Windows:
    """Windows lie inside blocks, so that one set of them serves every split."""
    classes = sorted({drive.label for drive in drives})
    length, wheel_length = round(seconds * IMU_RATE), int(seconds * WHEEL_RATE)
    blocks = [(number, block) for number, drive in enumerate(drives) for block in drive.pieces(BLOCK_SECONDS)]
    rows = []
    for block_number, (number, block) in enumerate(blocks):
        imu, wheels = block.imu[IMU].to_numpy().T, block.wheels[WHEELS].to_numpy().T
        for end in range(length, imu.shape[1] + 1, round(hop * IMU_RATE)):
            past = np.searchsorted(block.wheels.time.to_numpy(), (end - 1) / IMU_RATE + 1e-6)
            if past >= wheel_length:
                samples = imu[:, end - length : end], wheels[:, past - wheel_length : past]
                rows.append((*samples, classes.index(block.label), number, block_number))
    return Windows(*(np.ascontiguousarray(column) for column in zip(*rows, strict=True)))
