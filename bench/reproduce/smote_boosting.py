"""The first paper: six statistics a channel, SMOTE and boosting, against an SVM and a small CNN."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from bench.datasets import Floats, Rows
from bench.markdown import table
from bench.recordings import Drive, Integers, cut_windows
from bench.reproduce.folds import SEED, Folds, Method, baseline, make_folds, our_trees, score, standardised
from bench.signals import our_features
from tussock import SMOTE

EPOCHS = 20
BATCH = 64


def with_smote(method: Method) -> Method:
    def run(rows: Rows, unseen: Floats) -> NDArray[Any]:
        features, labels = SMOTE(standardize=False, n_jobs=1).fit_resample(rows.features, rows.labels)
        return method(Rows(features, labels, rows.classes), unseen)

    return run


def convolutional_network(rows: Rows, unseen: Floats) -> NDArray[Any]:
    """Three convolutions over the raw, standardised samples, and an average over time."""
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    mean, std = rows.features.mean(axis=(0, 2), keepdims=True), rows.features.std(axis=(0, 2), keepdims=True)
    inputs, tests = (torch.from_numpy((values - mean) / std) for values in (rows.features, unseen))
    labels = torch.from_numpy(rows.labels).long()
    nn = torch.nn
    network = nn.Sequential()
    for before, after, width in ((inputs.shape[1], 16, 7), (16, 32, 5), (32, 32, 3)):
        network.extend([nn.Conv1d(before, after, width, stride=2), nn.BatchNorm1d(after), nn.ReLU()])
    network.extend([nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(32, rows.classes)])
    optimiser = torch.optim.Adam(network.parameters(), 0.005)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, EPOCHS)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(inputs)).split(BATCH):
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(network(inputs[batch]), labels[batch]))
            optimiser.step()
        schedule.step()
    with torch.no_grad():
        return np.asarray(network.eval()(tests).argmax(dim=1))


def compare(features: Floats, samples: Floats, labels: Integers, splits: dict[str, Folds]) -> str:
    svm = standardised(baseline(SVC))
    methods = {
        "Boosting": (our_trees(), features),
        "Boosting, SMOTE on raw distances (the paper)": (with_smote(our_trees()), features),
        "Boosting, SMOTE on z-scores (our default)": (standardised(with_smote(our_trees())), features),
        "SVM": (svm, features),
        "SVM, SMOTE on z-scores": (standardised(with_smote(svm)), features),
        "1-D CNN on raw samples": (convolutional_network, samples),
    }
    return table(
        [
            {"Accuracy / balanced": name}
            | {
                split: "{:.1f} / {:.1f}".format(*score(method, inputs, labels, folds))
                for split, folds in splits.items()
            }
            for name, (method, inputs) in methods.items()
        ]
    )


def random_split(labels: Integers) -> Folds:
    return [tuple(train_test_split(np.arange(len(labels)), test_size=0.2, random_state=SEED))]


def on_drives(drives: list[Drive]) -> str:
    windows = cut_windows(drives, 1.7, 0.82)
    length = windows.imu.shape[2]
    held = windows.wheels[:, :, np.arange(length) * windows.wheels.shape[2] // length]
    splits = {
        "`random`, 80/20": random_split(windows.labels),
        "`block:5`": make_folds(windows.labels, windows.blocks, 5),
        "`recording`": make_folds(windows.labels, windows.recordings, 5),
    }
    features = our_features("statistics", windows.imu, windows.wheels)
    samples = np.concatenate([windows.imu, held], axis=1).astype(np.float32)
    return f"{len(features):,} windows.\n\n{compare(features, samples, windows.labels, splits)}"


def on_kaggle(folder: Path) -> str:
    series = pd.read_csv(folder / "X_train.csv").sort_values(["series_id", "measurement_number"])
    truth = pd.read_csv(folder / "y_train.csv").set_index("series_id").loc[series.series_id.unique()]
    channels = series.drop(columns=["row_id", "series_id", "measurement_number"])
    samples = channels.to_numpy(np.float64).reshape(len(truth), -1, channels.shape[1]).transpose(0, 2, 1)
    labels = pd.factorize(truth.surface, sort=True)[0]
    splits = {
        "`random`, 80/20 (the paper)": random_split(labels),
        "by `group_id`": make_folds(labels, truth.group_id.to_numpy(), 5),
    }
    scores = compare(our_features("statistics", samples), samples.astype(np.float32), labels, splits)
    return f"{len(labels):,} of the 3,810 series.\n\n{scores}"
