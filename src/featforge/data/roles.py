"""Which columns are row labels, which are features, and which features can be sources.

Row labels name the rows. Tables are often sorted by class, so they would give the class away, and
nothing reads them. A feature is any other column that the user hasn't hidden: selectors see it. A
source is a feature that isn't excluded and holds numbers that vary: created columns may read it.
"""

import re
from collections.abc import Container, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from featforge._errors import InputError, is_whole
from featforge.data.sheet import Sheet, check_names, find_column

# Columns as a user gives them: by name, in any letter case, or by position.
Columns = str | int | Iterable[str | int] | None
# Numbers or words that mean no data.
Codes = str | float | Iterable[str | float] | None

# No name, or the name that pandas, Arrow, readr or R then makes up.
_ROW_LABEL = re.compile(r"|Unnamed: \d+(\.\d+)*|__index_level_\d+__|\.\.\.1|[Rr]ow\.?names")
# What pandas calls objects that are numbers.
NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_FEWEST_VALUES = 10


def is_row_label(name: object) -> bool:
    """Return whether a column of this name holds row labels."""
    return isinstance(name, str) and bool(_ROW_LABEL.fullmatch(name.strip()))


def row_labels(sheet: Sheet) -> list[str]:
    """Return the columns of a file that hold row labels."""
    return [name for name in sheet.names if name in sheet.index or is_row_label(name)]


def non_sources(X: pd.DataFrame, exclude: Columns = None) -> dict[Any, str]:
    """Return the columns that can't be sources, each with the reason."""
    excluded = set(find_columns(X, exclude, "excluded column"))
    reasons = {}
    for name, column in X.items():
        if name in excluded or is_row_label(name):
            reasons[name] = "excluded"
        elif not _holds_numbers(column):
            reasons[name] = "not numeric"
        else:
            values = source_values(X, [name])
            present = values[~np.isnan(values)]
            if len(present) < min(_FEWEST_VALUES, len(X)):
                reasons[name] = "nearly empty"
            elif (present == present[:1]).all():
                reasons[name] = "constant"
    return reasons


def source_values(X: pd.DataFrame, names: Sequence[Any]) -> np.ndarray:
    """Return the named columns as floats, with NaN for what is missing."""
    values = np.full((len(X), len(names)), np.nan)
    for position, name in enumerate(names):
        column = X[name]
        present = column.notna().to_numpy()
        if present.any():
            if not _holds_numbers(column):
                raise InputError(f"the source {name!r} must hold numbers, not {column.dtype}")
            values[present, position] = column.array[present].to_numpy(np.float64)
    if np.isinf(values).any():
        row, position = np.argwhere(np.isinf(values))[0]
        raise InputError(f"column {names[position]!r} has an infinity at row {X.index[row]}")
    return values


def find_columns(X: pd.DataFrame, wanted: Columns, role: str = "column") -> list[Any]:
    """Return the names of the columns that a user means. Naming the row labels does no harm.

    A whole number is a position, unless the table's names could be taken for positions too.
    """
    labels = list(X.columns)
    names = {str(name): name for name in labels}
    check_names([str(name) for name in labels])
    places = range(-len(labels), len(labels))
    by_position = not any(is_whole(name) and name in places for name in labels)
    found = []
    for entry in as_list(wanted, labels):
        if by_position and is_whole(entry) and entry in places:
            found.append(labels[entry])
        elif str(entry) in names:
            found.append(names[str(entry)])
        elif not isinstance(entry, str):
            ways = "names or positions" if by_position else "names, as those are numbers"
            raise InputError(f"each {role} is given by one of the table's {ways}, not {entry!r}")
        elif not is_row_label(entry):
            levels = [name for name in X.index.names if isinstance(name, str)]
            name = find_column(list(dict.fromkeys([*names, *levels])), entry, role)
            found += [names[name]] if name in names else []
    return found


def as_list(given: Any, names: Container[Any] = ()) -> list[Any]:
    """Return an option that may be None, one value or several, as a list. A name may be a tuple."""
    one = isinstance(given, str) or (isinstance(given, tuple) and given in names)
    return [] if given is None else [given] if one or not np.iterable(given) else list(given)


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype == object:
        return types.infer_dtype(column) in NUMBERS
    return types.is_any_real_numeric_dtype(column.dtype)
