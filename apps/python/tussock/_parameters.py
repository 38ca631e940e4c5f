"""The engine's parameter table, as the keywords of an estimator."""

import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tussock import _core
from tussock._names import name_of, value_of

_SKLEARN_NAMES = {"seed": "random_state", "threads": "n_jobs"}
_LEARNERS = ("boost", "forest")


def _value(name: str, text: str) -> object:
    # To scikit-learn, max_features=None means all features, so it cannot also stand for auto.
    if (text in ("auto", "") and name != "max_features") or (name, text) == ("threads", "0"):
        return None
    if name == "max_features" and text == "1.0":
        return 1.0
    return {"true": True, "false": False}.get(text, value_of(text))


def _text(name: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if name == "interaction_constraints" and not isinstance(value, str):
        return json.dumps(value, default=lambda each: each.tolist())
    if name in ("monotone_constraints", "quantile_alpha") and isinstance(value, list | tuple | np.ndarray):
        return ",".join(map(name_of, value))
    if isinstance(value, Mapping):
        return ",".join(f"{name_of(key)}:{weight}" for key, weight in value.items())
    if isinstance(value, np.random.RandomState):
        return str(value.randint(2**31))
    if isinstance(value, list | tuple) and len(value) == 1:
        return _text(name, value[0])
    # As max_features, 1 is one feature and 1.0 is all of them.
    return str(value) if name == "max_features" else name_of(value)


def as_text(values: Mapping[str, object]) -> list[tuple[str, str]]:
    """None leaves a parameter at the engine's default."""
    if values.get("max_features", "auto") is None:
        values = {**values, "max_features": "all"}
    return [(name, _text(name, value)) for name, value in values.items() if value is not None]


class Keywords:
    """One learner's parameters. `extras` are the estimator's own, with their defaults."""

    def __init__(self, learner: str, **extras: object) -> None:
        self.learner = learner
        self.extras = extras
        self.defaults = dict(extras)
        self.spellings = {name: name for name in extras}
        self.help = "\n\nParameters\n----------\n"
        shaping = {each: dict(_core.list_parameters([("learner", each)])) for each in _LEARNERS}
        for name, aliases, accepted, default, explanation in _core.parameter_table():
            foreign = name not in shaping[learner] and any(name in names for names in shaping.values())
            if foreign or name == "learner":
                continue
            keyword = _SKLEARN_NAMES.get(name, name)
            self.defaults[keyword] = _value(name, default)
            self.spellings |= dict.fromkeys([name, *aliases], keyword)
            self.help += f"{keyword} : {accepted}, default={self.defaults[keyword]!r}\n    {explanation}.\n"

    def resolve(self, given: Mapping[str, object], owner: object) -> dict[str, object]:
        """Replaces aliases, and refuses names that are unknown or say one thing twice."""
        resolved: dict[str, object] = {}
        for name, value in given.items():
            if name not in self.spellings:
                hint = _core.did_you_mean(name, list(self.spellings), "")
                raise ValueError(f'{type(owner).__name__} has no parameter "{name}"{hint}')
            if self.spellings[name] in resolved:
                raise ValueError(f"{self.spellings[name]} is given twice, once as {name}")
            resolved[self.spellings[name]] = value
        return resolved

    def constructor(self) -> Callable[..., None]:
        """An __init__ with a signature, which is where scikit-learn and help() look for parameters."""

        def initialise(estimator: object, /, **given: Any) -> None:
            vars(estimator).update(self.defaults | self.resolve(given, estimator))

        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in self.defaults.items()
        ]
        receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
        vars(initialise)["__signature__"] = inspect.Signature([receiver, *keywords])
        initialise.__doc__ = self.help.lstrip()
        return initialise

    def of_estimator(self, estimator: object) -> dict[str, object]:
        values = {name: getattr(estimator, name) for name in self.defaults if name not in self.extras}
        return {
            "learner": self.learner,
            **{name: None if callable(value) else value for name, value in values.items()},
        }

    def of_model(self, model: _core.Model) -> dict[str, object]:
        known = [(name, text) for name, text in model.parameters if name in self.spellings]
        return {name: _value(name, text) for name, text in known}
