"""The transformers' settings: their defaults, and the values that they may take.

The config's check uses this too, so nothing heavy is imported here.
"""

from collections.abc import Mapping
from dataclasses import asdict, fields
from numbers import Real
from typing import Any

from featforge._errors import InputError, is_whole, whole_number
from featforge.gp.settings import SearchSettings

#: Each method's published settings.
METHODS = {
    "gpmvrfc": SearchSettings(),
    "gprfc": SearchSettings(n_trees=5, generations=100, initial_depth=15, max_crossover_size=15),
}
ENGINES = ("compiled", "gplearn")
# Mutual information from 4 neighbours says nothing about fewer rows.
MIN_ROWS = 10

_LEAST = {
    "population_size": 2,
    "generations": 1,
    "n_trees": 2,
    "group_size": 1,
    "max_groups": 1,
    "max_rows": MIN_ROWS,
    "sample_rows": MIN_ROWS,
    "elites": 0,
    "tournament_size": 1,
    "min_initial_depth": 1,
    "initial_depth": 2,
    "max_depth": 2,
    "max_crossover_size": 1,
}
# A full tree grows by half with each level, and running a tree takes memory for each level.
_MOST = {"initial_depth": 32, "max_depth": 10_000}
_MAY_BE_NONE = ("group_size", "max_groups", "max_rows", "sample_rows", "max_crossover_size")
_FRACTIONS = ("crossover_rate", "full_rate", "function_rate", "offset")


def defaults(method: str) -> dict[str, Any]:
    """Return every setting that can change a method's created columns, at its default."""
    return asdict(METHODS[method]) | {
        "objective": "paper",
        "engine": "compiled",
        "group_size": 1 if method == "gprfc" else None,
        "max_groups": None,
        "max_rows": 5000,
        "sample_rows": None,
        "offset": 0.001,
        "jitter": (1e-6, 1e-3),
    }


def without_unset(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the optional limits that are off, as stored recipes and their keys do."""
    optional = ("max_groups", "sample_rows")
    return {k: v for k, v in settings.items() if not (k in optional and v is None)}


def can_sample(parameters: Mapping[str, Any], method: str) -> bool:
    """Say whether a search with these settings takes `sample_rows`."""
    settings = defaults(method) | dict(parameters)
    compiled = method == "gpmvrfc" and settings["engine"] == "compiled"
    return compiled and settings["objective"] in ("paper", "release")


def default_group_size(n_columns: int) -> int:
    """Return Equation 3's number of sources in a group."""
    return max(2, min(n_columns // 4, 5))


def check_parameters(parameters: Mapping[str, Any], method: str = "gpmvrfc") -> None:
    """Refuse a value that makes no sense, by its parameter's name. Any may be left out."""
    for name, value in parameters.items():
        _check(name, value)
    if parameters.get("sample_rows") and not can_sample(parameters, method):
        raise InputError(
            "sample_rows is for GPMVRFC on the compiled engine, with the paper or release objective"
        )
    search = search_settings(parameters, method)
    if search.initial_depth > search.max_depth:
        raise InputError("initial_depth must not be more than max_depth")
    if search.min_initial_depth > search.initial_depth:
        raise InputError("min_initial_depth must not be more than initial_depth or max_depth")


def search_settings(parameters: Mapping[str, Any], method: str) -> SearchSettings:
    """Return the settings of one search. A lower `max_depth` lowers the default initial depth."""
    usual = METHODS[method]
    chosen = {f.name: parameters.get(f.name, getattr(usual, f.name)) for f in fields(usual)}
    if chosen["initial_depth"] == usual.initial_depth:
        chosen["initial_depth"] = min(usual.initial_depth, chosen["max_depth"])
    return SearchSettings(**chosen)


def _check(name: str, value: Any) -> None:
    expected = None
    if name in _LEAST and not (value is None and name in _MAY_BE_NONE):
        whole_number(name, value, _LEAST[name], _MOST.get(name))
    elif name in _FRACTIONS and not _is_fraction(value):
        expected = "a number from 0 to 1"
    elif name == "jitter":
        is_pair = isinstance(value, tuple | list) and len(value) == 2
        if not (is_pair and all(map(_is_fraction, value)) and value[0] <= value[1]):
            expected = "a pair (low, high) with 0 <= low <= high <= 1"
    elif name == "n_jobs" and value is not None and not (is_whole(value) and value != 0):
        expected = "None, a number of threads, or -1 for every core"
    elif name == "random_state" and is_whole(value) and abs(int(value)) >= 2**63:
        expected = "a seed that fits in 64 bits"
    if expected:
        raise InputError(f"{name} must be {expected}, not {value!r}")


def _is_fraction(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1
