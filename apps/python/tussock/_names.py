"""A model keeps its classes, categories and parameters as text. This goes to that text and back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def name_of(value: object) -> str:
    """1, 1.0 and "1" are one name, as they are in a table's cells."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def value_of(name: str) -> int | float | str:
    """The number that has this name, if there is one."""
    for kind in (int, float):
        try:
            if name_of(number := kind(name)) == name and abs(number) < 2**63:
                return number
        except ValueError:
            continue
    return name


def values_of(names: list[str]) -> NDArray[Any]:
    if names == ["False", "True"]:
        return np.array([False, True])
    values = [value_of(name) for name in names]
    return np.array(names if any(isinstance(value, str) for value in values) else values)
