"""Gradient boosting and random forests, as scikit-learn estimators."""

from tussock._boosting import BoostingRanker
from tussock._core import version as __version__
from tussock._estimators import (
    BoostingClassifier,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
    load,
)
from tussock._signals import Decision, OnlineClassifier, WindowFeatures
from tussock._smote import SMOTE

__all__ = [
    "SMOTE",
    "BoostingClassifier",
    "BoostingRanker",
    "BoostingRegressor",
    "Decision",
    "ForestClassifier",
    "ForestRegressor",
    "OnlineClassifier",
    "WindowFeatures",
    "__version__",
    "load",
]
