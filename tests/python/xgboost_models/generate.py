"""Saves tiny models of made-up data with the installed XGBoost, and what it predicts with each.

The files beside this one come from running it under xgboost 1.7.6 and 2.1.4.
"""

import json
from pathlib import Path

import numpy as np
import xgboost

VERSION = ".".join(xgboost.__version__.split(".")[:2])
FOLDER = Path(__file__).parent

random = np.random.default_rng(0)
features = np.column_stack([random.integers(0, 12, 200) / 4, random.integers(0, 6, 200)]).astype(np.float32)
signal = features[:, 0] + np.isin(features[:, 1], [1, 4]) + random.normal(0, 0.2, 200)
features[random.random(features.shape) < 0.1] = np.nan
classes = np.digitize(signal, [1, 2])

JOBS = {
    "regression.json": (signal, {}),
    "binary.ubj": (signal > 2, {"objective": "binary:logistic", "base_score": 0.3}),
    "classes.json": (classes, {"objective": "multi:softprob", "num_class": 3}),
    "dart.ubj": (signal, {"booster": "dart", "rate_drop": 0.5, "one_drop": 1}),
}
if VERSION != "1.7":
    JOBS["vectors.json"] = (np.column_stack([signal, -classes]), {"multi_strategy": "multi_output_tree"})

shown = features[:16]
expected = {"inputs": shown.tolist()}
for name, (labels, parameters) in JOBS.items():
    types = {"feature_types": ["q", "q" if name == "vectors.json" else "c"], "enable_categorical": True}
    data = xgboost.DMatrix(features, labels, **types)
    booster = xgboost.train({"tree_method": "hist", "max_depth": 2, **parameters}, data, 2)
    booster.save_model(FOLDER / f"{VERSION}-{name}")
    expected[f"{VERSION}-{name}"] = booster.predict(xgboost.DMatrix(shown, **types)).tolist()
(FOLDER / f"{VERSION}.expected").write_text(json.dumps(expected) + "\n")
