"""A table with text, dates and missing values, as the floats that selectors work on.

Everything is fitted on the rows `train` alone.
"""

import re

import numpy as np
import pandas as pd

from featforge._errors import InputError

_HUGE = np.finfo(float).max / 4
# A test row this many training ranges away is put there, so that distances stay finite.
_FAR = 1e30


def as_numbers(table: pd.DataFrame, train: np.ndarray) -> np.ndarray:
    """Number the text, count dates in seconds, and put the median where there is no value."""
    return _filled(_as_floats(table, train), train)


def scaled(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Bring each column's training rows into [0, 1]. A constant column becomes 0."""
    low, high = X[train].min(axis=0), X[train].max(axis=0)
    with np.errstate(over="ignore"):
        shares = np.divide(X - low, high - low, out=np.zeros(X.shape), where=high > low)
    return np.clip(shares, -_FAR, _FAR)


def as_dates(column: pd.Series) -> pd.Series | None:
    """Return a column's dates, if it holds them as such or as text like 2024-05-31."""
    if column.dtype.kind == "M":
        return column
    if not any(re.match(r"\d{4}-\d\d-\d\d", str(cell)) for cell in column.dropna().iloc[:1]):
        return None
    dates = pd.to_datetime(column.astype("string"), format="ISO8601", errors="coerce", utc=True)
    return dates if dates.count() == column.count() else None


def _as_floats(table: pd.DataFrame, train: np.ndarray) -> np.ndarray:
    """Return the table as floats. Numeric columns are taken together, as there may be thousands."""
    numeric = np.array([pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes])
    X = np.empty(table.shape)
    X[:, numeric] = table.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    for place in np.flatnonzero(~numeric):
        column = table.iloc[:, place]
        if (dates := as_dates(column)) is not None:
            X[:, place] = (dates - dates.iloc[train].min()).dt.total_seconds()
        else:
            X[:, place] = _value_numbers(column, train)
    if np.isinf(X).any():
        place, row = np.argwhere(np.isinf(X.T))[0]
        raise InputError(f"column {table.columns[place]!r} has an infinity in data row {row + 1}")
    # Near the largest float, a range or a median would overflow. Scaling undoes the division.
    X[:, (np.abs(X) > _HUGE).any(axis=0)] /= 4
    return X


def _filled(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Put each column's training median where it has no value."""
    missing = np.isnan(X)
    for place in np.flatnonzero(missing.any(axis=0)):
        known = X[train, place][~missing[train, place]]
        X[missing[:, place], place] = np.median(known) if known.size else 0.0
    return X


def _value_numbers(column: pd.Series, train: np.ndarray) -> np.ndarray:
    """Number the values that training rows have, in declared or else sorted order.

    Any other row gets the most frequent one.
    """
    if not isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype("string").astype("category")
    codes = column.cat.codes.to_numpy()
    seen, counts = np.unique(codes[train][codes[train] >= 0], return_counts=True)
    if not seen.size:
        return np.zeros(len(codes))
    return np.where(np.isin(codes, seen), np.searchsorted(seen, codes), counts.argmax()) * 1.0
