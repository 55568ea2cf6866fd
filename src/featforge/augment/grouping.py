"""Which of a table's columns are sources, and how they fall into groups."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from featforge._errors import InputError
from featforge.data.sheet import check_names, find_column, list_names

# Mutual information from 4 neighbours says nothing about fewer rows.
MIN_ROWS = 10
# Why a column is not a source. Only the last two are ever dropped.
REASONS = ("excluded", "not numeric", "nearly empty", "constant", "left over")

Exclude = str | int | Iterable[str | int] | None


class Grouping(NamedTuple):
    """The groups of sources, why each other column is in none, and which of those to drop."""

    groups: tuple[tuple[str, ...], ...]
    unused: dict[str, str]
    dropped: tuple[str, ...]


def default_group_size(n_columns: int) -> int:
    """Return Equation 3's number of sources in a group."""
    return max(2, min(n_columns // 4, 5))


def group_columns(X: pd.DataFrame, size: int | None, leftover: str, exclude: Exclude) -> Grouping:
    """Cut the usable columns into consecutive groups of `size`, by default Equation 3's."""
    if len(X) < MIN_ROWS:
        raise InputError(f"too few rows: the table has {len(X)} sample(s), and needs {MIN_ROWS}")
    unused = unusable_columns(X, exclude)
    usable = [name for name in X.columns if name not in unused]
    size = size or default_group_size(len(usable))
    if len(usable) < size:
        others = "".join(
            f"; {why}: {list_names(names)}" for why, names in by_reason(unused).items()
        )
        raise InputError(
            f"too few usable columns: a group needs {size}, and the table has {len(usable)} "
            f"feature(s) with numbers that vary{others}"
        )
    grouped = len(usable) - len(usable) % size
    unused |= dict.fromkeys(usable[grouped:], "left over")
    groups = tuple(tuple(usable[start : start + size]) for start in range(0, grouped, size))
    return Grouping(groups, unused, dropped_columns(unused, leftover))


def unusable_columns(X: pd.DataFrame, exclude: Exclude) -> dict[str, str]:
    """Return the columns that can't be sources, each with the reason."""
    names = list(X.columns)
    check_names(names)
    excluded = _resolve(names, exclude)
    reasons = {}
    for name in names:
        if name in excluded:
            reasons[name] = "excluded"
        elif not _holds_numbers(X[name]):
            reasons[name] = "not numeric"
        else:
            values = source_values(X, [name])
            present = values[~np.isnan(values)]
            if len(present) < min(MIN_ROWS, len(X)):
                reasons[name] = "nearly empty"
            elif (present == present[:1]).all():
                reasons[name] = "constant"
    return reasons


def dropped_columns(unused: dict[str, str], leftover: str) -> tuple[str, ...]:
    """Return the columns that `leftover` leaves out of the output."""
    if leftover not in ("keep", "drop"):
        raise InputError(f"leftover must be 'keep' or 'drop', not {leftover!r}")
    droppable = ("constant", "left over") if leftover == "drop" else ()
    return tuple(name for name, why in unused.items() if why in droppable)


def by_reason(unused: dict[str, str]) -> dict[str, list[str]]:
    """Gather the unused columns' names under their reasons."""
    gathered = {reason: [name for name in unused if unused[name] == reason] for reason in REASONS}
    return {reason: names for reason, names in gathered.items() if names}


def source_values(X: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """Return the named columns as floats, with NaN for what is missing."""
    values = np.full((len(X), len(names)), np.nan)
    for position, name in enumerate(names):
        present = X[name].notna().to_numpy()
        if present.any():
            if not _holds_numbers(X[name]):
                raise InputError(f"the source {name!r} must hold numbers, not {X[name].dtype}")
            values[present, position] = X[name][present].to_numpy(np.float64)
    if np.isinf(values).any():
        row, position = np.argwhere(np.isinf(values))[0]
        raise InputError(f"column {names[position]!r} has an infinity at row {X.index[row]}")
    return values


def created_names(taken: Iterable[str], prefix: str, groups: int, each: int) -> list[list[str]]:
    """Name the created columns `prefix_GROUP_COLUMN`, under a prefix that no column has yet."""
    folded = [name.casefold() for name in taken]
    stem, attempt = prefix, 1
    while any(name.startswith(f"{stem}_") for name in folded):
        attempt += 1
        stem = f"{prefix}{attempt}"
    return [[f"{stem}_{g}_{c}" for c in range(1, each + 1)] for g in range(1, groups + 1)]


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype == object:
        return types.infer_dtype(column) in (
            "integer",
            "floating",
            "mixed-integer-float",
            "decimal",
        )
    return types.is_any_real_numeric_dtype(column.dtype)


def _resolve(names: list[str], exclude: Exclude) -> set[str]:
    if exclude is None:
        return set()
    resolved = set()
    for entry in [exclude] if isinstance(exclude, str) or not np.iterable(exclude) else exclude:
        if isinstance(entry, str):
            resolved.add(find_column(names, entry, "excluded column"))
        elif types.is_integer(entry) and -len(names) <= entry < len(names):
            resolved.add(names[entry])
        else:
            raise InputError(f"exclude takes columns' names or positions, not {entry!r}")
    return resolved
