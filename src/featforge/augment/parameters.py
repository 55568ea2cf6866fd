"""The values that the transformers' parameters may take."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from featforge._errors import InputError
from featforge.augment.grouping import MIN_ROWS

_LEAST = {
    "population_size": 2,
    "generations": 1,
    "n_trees": 2,
    "group_size": 1,
    "max_rows": MIN_ROWS,
    "elites": 0,
    "tournament_size": 1,
    "min_initial_depth": 1,
    "initial_depth": 2,
    "max_depth": 2,
    "max_crossover_size": 1,
}
_MAY_BE_NONE = ("group_size", "max_rows", "max_crossover_size")
_RATES = ("crossover_rate", "full_rate", "function_rate")
_ORDERED = (("min_initial_depth", "initial_depth"), ("initial_depth", "max_depth"))


def check_parameters(parameters: Mapping[str, Any]) -> None:
    """Refuse a value that makes no sense, by its parameter's name."""
    for name, value in parameters.items():
        if expected := _unmet(name, value):
            raise InputError(f"{name} must be {expected}, not {value!r}")
    for smaller, larger in _ORDERED:
        if parameters.get(smaller, 0) > parameters.get(larger, math.inf):
            raise InputError(f"{smaller} must not be more than {larger}")


def _unmet(name: str, value: Any) -> str | None:
    if name in _LEAST and not (value is None and name in _MAY_BE_NONE):
        if not (_is_whole(value) and value >= _LEAST[name]):
            return f"a whole number of {_LEAST[name]} or more"
    elif name in _RATES or name == "offset":
        if not _is_fraction(value):
            return "a number from 0 to 1"
    elif name == "jitter":
        is_pair = isinstance(value, tuple | list) and len(value) == 2
        if not (is_pair and all(map(_is_fraction, value)) and value[0] <= value[1]):
            return "a pair (low, high) with 0 <= low <= high <= 1"
    elif name == "n_jobs" and value is not None and not (_is_whole(value) and value != 0):
        return "None, a number of threads, or -1 for every core"
    elif name == "random_state" and _is_whole(value) and abs(int(value)) >= 2**63:
        return "a seed that fits in 64 bits"
    return None


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_fraction(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1
