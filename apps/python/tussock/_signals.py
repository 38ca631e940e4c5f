"""Features of sensor windows, and classification of live streams."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tussock import _core
from tussock._base import Path
from tussock._data import Floats


class WindowFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A recipe's features for an array of (windows, channels, samples), at `sample_rate` Hz.

    `channels` names the channels, by default c0, c1 and so on. `vertical`, `speed` and `current` say by
    those names what they measure, for the recipes that use it.
    """

    def __init__(
        self,
        recipe: str = "statistics",
        sample_rate: float = 100,
        *,
        channels: Sequence[str] | None = None,
        vertical: str | None = None,
        speed: str | Sequence[str] = (),
        current: str | Sequence[str] = (),
        n_jobs: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.sample_rate = sample_rate
        self.channels = channels
        self.vertical = vertical
        self.speed = speed
        self.current = current
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns only the shape of a window."""
        if np.ndim(X) != 3:
            raise ValueError(f"X must be (windows, channels, samples), not of shape {np.shape(X)}")
        self.window_shape_ = np.shape(X)[1:]
        self.get_feature_names_out()
        return self

    def transform(self, X: Any) -> Floats:
        """A row of features for each window."""
        extractor = self._extractor()
        windows = np.require(X, np.float64, ["C", "A"])
        if windows.shape[1:] != self.window_shape_:
            raise ValueError(f"a window must be of shape {self.window_shape_}, not {windows.shape[1:]}")
        if not max(windows.max(initial=0), -windows.min(initial=0)) <= _core.largest_sample:
            window, channel, _ = np.argwhere(~(np.abs(windows) <= _core.largest_sample))[0]
            raise ValueError(f"X[{window}, {channel}] has a sample that is missing, infinite or too large")
        return extractor.compute(windows, self.n_jobs or 0)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        return np.array(self._extractor().names(), dtype=object)

    def _extractor(self) -> _core.WindowFeatures:
        check_is_fitted(self)
        count, samples = self.window_shape_
        names = [f"c{at}" for at in range(count)] if self.channels is None else list(self.channels)
        if not len(names) == len(set(names)) == count:
            raise ValueError(f"channels must be {count} different names")
        roles = dict.fromkeys(names, _core.Role.none)
        for role in (_core.Role.vertical, _core.Role.speed, _core.Role.current):
            given = getattr(self, role.name) or ()
            for name in [given] if isinstance(given, str) else given:
                if roles.get(name) != _core.Role.none:
                    raise ValueError(f'{role.name}: "{name}" is not among channels, or already has a role')
                roles[name] = role
        return _core.WindowFeatures(self.recipe, names, list(roles.values()), self.sample_rate, samples)


class Decision(NamedTuple):
    nanoseconds: int
    """The window's end, on the streams' clock."""
    label: str
    """The likeliest class; or else unsure, stopped, stale or wrong_rate."""
    probabilities: list[float]
    """One for each of classes_; empty if stale or wrong_rate."""
    classified: bool
    """Whether the label is a class."""
    channel: str
    """The one that is stale or at the wrong rate."""


class OnlineClassifier:
    """Classifies samples as they arrive, with a model that `tussock train` made from signals.

    `streams` says what will be pushed: for each stream, its channels' rates by name, in the order of their
    values. By default they are the model's. The other options are those of tussock/online.h.
    """

    def __init__(
        self,
        path: Path,
        streams: Sequence[Mapping[str, float]] = (),
        *,
        min_confidence: float | None = None,
        stopped_speed: float | None = None,
        switch_probability: float | None = None,
        max_lag: float | None = None,
    ) -> None:
        settings = {
            "min_confidence": min_confidence,
            "stopped_speed": stopped_speed,
            "switch_probability": switch_probability,
            "max_lag": max_lag,
        }
        self._classifier = _core.OnlineClassifier(
            _core.Model.load(path),
            [list(stream.items()) for stream in streams],
            {name: float(value) for name, value in settings.items() if value is not None},
        )
        self.classes_ = self._classifier.classes()
        self.streams = [dict(stream) for stream in self._classifier.streams()]

    def push(
        self, nanoseconds: int, values: Sequence[float] | NDArray[Any], stream: int = 0
    ) -> list[Decision]:
        """Takes a value for each channel of a stream. Returns the decisions it completes: mostly none."""
        return list(map(Decision._make, self._classifier.push(stream, nanoseconds, values)))

    def finish(self) -> list[Decision]:
        """Decides the windows that were waiting for a late stream. The next push starts a new recording."""
        return list(map(Decision._make, self._classifier.finish()))

    def repairs(self) -> dict[str, int]:
        """How often each thing has been wrong with the input."""
        return self._classifier.repairs()
