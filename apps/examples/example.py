"""Learns that fast and bumpy means gravel, then classifies a new row."""

import numpy as np

import tussock

features = np.array([[speed, bumps] for speed in range(10) for bumps in range(10)])
labels = np.where(features.sum(axis=1) > 9, "gravel", "asphalt")

model = tussock.BoostingClassifier(n_estimators=50).fit(features, labels)

print(model.predict([[8, 7]])[0])
