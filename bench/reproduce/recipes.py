"""The recipes as a user runs them: cross-validated, and online."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from bench.markdown import table
from bench.recordings import IMU, ROLES, SPEED, Drive, tussock
from bench.reproduce.folds import SEED

PIECE_SECONDS = 10
PIECES_PER_CLASS = 8


def balanced_accuracy(data: Path, options: list[str], split: str) -> str:
    scores = json.loads(tussock("evaluate", data, *options, "--split", split, "--repeats", 3, "--json"))
    each = [100 * repeat["balanced_accuracy"] for repeat in scores["per_repeat"]]
    return f"{100 * scores['balanced_accuracy']:.1f} ({min(each):.1f} to {max(each):.1f})"


def compare(folder: Path) -> str:
    variants = {
        "`terrain`, roles named": ROLES,
        "`terrain`, no options": [],
        "`terrain`, IMU alone": ["--channels", ",".join(IMU)],
        "`terrain`, roles named, `--window 1.7`": [*ROLES, "--window", "1.7"],
        "`terrain`, roles named, `--window 3`": [*ROLES, "--window", "3"],
        "`statistics`": ["--recipe", "statistics"],
    }
    columns = [("BorealTC", "recording"), ("BorealTC", "block:5"), ("Vulpi", "block:5")]
    return table(
        [
            {"Recipe": name}
            | {
                f"{data}, `{split}`": balanced_accuracy(folder / data.lower(), options, split)
                for data, split in columns
            }
            for name, options in variants.items()
        ]
    )


def splice(pieces: list[Drive]) -> Drive:
    def join(streams: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(
            [stream.assign(time=stream.time + at * PIECE_SECONDS) for at, stream in enumerate(streams)]
        )

    return Drive("spliced", join([piece.imu for piece in pieces]), join([piece.wheels for piece in pieces]))


def on_spliced_drive(drives: list[Drive], scratch: Path) -> str:
    """Every third recording of each class is held out, and pieces of those are driven in random order."""
    random = np.random.default_rng(SEED)
    pieces: list[Drive] = []
    for label in sorted({drive.label for drive in drives}):
        unseen: list[Drive] = []
        for number, drive in enumerate(drive for drive in drives if drive.label == label):
            if number % 3 == 1:
                unseen += drive.pieces(PIECE_SECONDS)
            else:
                drive.save(scratch / "seen", number)
        pieces += [unseen[at] for at in random.permutation(len(unseen))[:PIECES_PER_CLASS]]
    pieces = [pieces[at] for at in random.permutation(len(pieces))]
    log = splice(pieces).save(scratch, 0)
    minutes = len(pieces) * PIECE_SECONDS / 60

    rows = []
    for recipe, options in (("adaptive", [*SPEED, "--hop", "0.33"]), ("terrain", ROLES)):
        tussock("train", scratch / "seen", "--recipe", recipe, *options, "-o", scratch / "model")
        for name, chance in ((f"`{recipe}`", 0), (f"`{recipe}`, filtered", 0.01)):
            output = tussock(
                "classify", scratch / "model", log, "--switch-probability", chance, "--stopped-speed", 0
            )
            lines = pd.DataFrame(map(json.loads, output.splitlines()))
            truth = np.array([pieces[int(time // PIECE_SECONDS)].label for time in lines.time])
            right = lines.label == truth
            changes = [
                (labels[1:] != labels[:-1]).sum() / minutes for labels in (lines.label.to_numpy(), truth)
            ]
            rows.append(
                {
                    "Online": name,
                    "Decisions": str(len(lines)),
                    "Accuracy": f"{100 * right.mean():.1f}",
                    "From 2 s after a splice": f"{100 * right[lines.time % PIECE_SECONDS >= 2].mean():.1f}",
                    "Label changes a minute": "{:.1f} (truly {:.1f})".format(*changes),
                }
            )
    return table(rows)
