"""The second paper: ten classifiers on four sets of features, and two forests switched by speed."""

import json
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from bench.markdown import table
from bench.recordings import BLOCK_SECONDS, IMU, SPEED, Drive, cut_windows, tussock
from bench.reproduce.folds import SEED, baseline, make_folds, our_trees, score, standardised
from bench.signals import our_features

CLASSIFIERS = {
    "Logistic regression": baseline(LogisticRegression),
    "LDA": baseline(LinearDiscriminantAnalysis),
    "KNN": baseline(KNeighborsClassifier),
    "CART": our_trees(learner="forest", n_estimators=1, bootstrap="false", max_features="all"),
    "Naive Bayes": baseline(GaussianNB),
    "SVM": baseline(SVC),
    "Bagged trees": our_trees(learner="forest", n_estimators=10, max_features="all"),
    "Random forest": our_trees(learner="forest", max_features="log2", voting="hard"),
    "Extra trees": our_trees(learner="forest", bootstrap="false", splitter="random"),
    "AdaBoost": baseline(lambda: AdaBoostClassifier(random_state=SEED)),
}
FEATURE_SETS = {
    "time": slice(11),
    "spectral": slice(11, 267),
    "wavelet": slice(267, None),
    "all": slice(None),
}
# In m/s, chosen so that each band has several classes. The paper's robot drove at 0.1 to 0.5.
BAND_EDGES = [0.1, 0.15, 0.25, 0.45]
BANDS = ["under 0.1", "0.1 to 0.15", "0.15 to 0.25", "0.25 to 0.45", "over 0.45"]
WINDOWS_PER_CLASS = 40
FOLDS = 10


def compare_classifiers(drives: list[Drive]) -> str:
    windows = cut_windows(drives, 1.5, 1.5)
    features = our_features("adaptive", windows.imu[:, [IMU.index("az")]])
    order = np.random.default_rng(SEED).permutation(len(features))
    bands = np.digitize(windows.speeds, BAND_EDGES)
    rows = [{"Time / spectral / wavelet / all": name} for name in CLASSIFIERS]
    for band, band_name in enumerate(BANDS):
        by_class = [
            order[(bands[order] == band) & (windows.labels[order] == label)]
            for label in np.unique(windows.labels)
        ]
        kept = [found[:WINDOWS_PER_CLASS] for found in by_class if len(found) >= FOLDS]
        chosen = np.concatenate(kept)
        labels = windows.labels[chosen]
        folds = make_folds(labels, windows.blocks[chosen], FOLDS)
        for row, method in zip(rows, CLASSIFIERS.values(), strict=True):
            scores = [
                score(standardised(method), features[chosen, part], labels, folds)[0]
                for part in FEATURE_SETS.values()
            ]
            row[f"{band_name} ({len(kept)} classes, {len(chosen)} windows)"] = " / ".join(
                f"{value:.0f}" for value in scores
            )
    return table(rows)


def compare_switches(data: Path) -> str:
    choices = {"Partial": 1000, "Full": 0, "Switched at 0.4 m/s": 0.4, "Switched by `auto`": "auto"}
    rows = []
    for name, speed in choices.items():
        options = ["--recipe", "adaptive", *SPEED, "--critical-speed", speed, "--split", "block:5"]
        scores = json.loads(tussock("evaluate", data, *options, "--json"))
        by_speed = {band: f"{100 * entry['accuracy']:.1f}" for band, entry in scores["per_speed"].items()}
        rows.append(
            {"Forest": name, "Balanced, all speeds": f"{100 * scores['balanced_accuracy']:.1f}", **by_speed}
        )
    return table(rows)


def confusion_by_speed(drives: list[Drive], scratch: Path) -> str:
    blocks = [block for drive in drives for block in drive.pieces(BLOCK_SECONDS)]
    seen, unseen = train_test_split(
        blocks, test_size=0.33, random_state=SEED, stratify=[block.label for block in blocks]
    )
    for number, block in enumerate(seen):
        block.save(scratch / "seen", number)
    for number, block in enumerate(unseen):
        block.save(scratch / BANDS[np.digitize(block.speed, BAND_EDGES)], number)
    tussock("train", scratch / "seen", "--recipe", "adaptive", *SPEED, "--hop", 1.5, "-o", scratch / "model")
    tables = []
    for band in BANDS:
        scores = json.loads(tussock("evaluate", scratch / band, "--model", scratch / "model", "--json"))
        corner, classes = f"{band} m/s: {scores['accuracy']:.1%}", scores["classes"]
        tables.append(
            table(
                [
                    {corner: name, **dict(zip(classes, map(str, counts), strict=True))}
                    for name, counts in zip(classes, scores["confusion"], strict=True)
                    if any(counts)
                ]
            )
        )
    return "\n".join(tables)
