"""Columns that say which row or whose row this is, and so give the target away."""

import re

import numpy as np
import pandas as pd
from pandas.api import types

_ID_WORDS = {"id", "uid", "key", "serial", "accession", "barcode"}
_UNITS = {"case", "index", "participant", "patient", "person", "record", "row", "sample"}
_UNITS |= {"specimen", "subject"}
_TIME_WORDS = {"year", "yr", "date", "datetime", "timestamp"}
_DATE = (
    r"\d{4}[-/.]\d\d?\b|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?[-/]\d{4}$|\d{4}\W?Q[1-4]$|Q[1-4]\W?\d{4}$"
    r"|(?:\d\d?\W)?(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d"
)
_FEWEST_ROWS = 10
_MANY_VALUES, _FEW_ROWS = 15, 12


def numbers_rows(column: pd.Series) -> bool:
    """Say whether a column numbers the rows, but for a few gaps and repeats. No date does."""
    values = _whole_numbers(column.dropna())
    if values is None or len(values) < _FEWEST_ROWS:
        return False
    distinct = np.unique(values)
    repeats = len(values) - len(distinct)
    if repeats > max(1, len(values) / 10):
        return False
    if _named_as_identifier(column):
        return True
    if _holds_dates(column, distinct):
        return False
    gaps, rising = np.diff(distinct), np.mean(np.diff(values) > 0)
    # Measurements that lie this close together would often be equal.
    adjacent = np.count_nonzero(gaps == 1) - 4 * max(repeats - 1, 0)
    if 0.15 < rising < 0.85:
        return bool(adjacent >= max(20, len(gaps) / 2))
    even = np.mean(gaps == np.median(gaps)) >= 0.9
    return bool(even or adjacent >= min(20, 0.8 * len(gaps)))


def names_groups(column: pd.Series, target: np.ndarray, classes: bool, n_columns: int) -> bool:
    """Say whether many values each hold a few rows with one target, in no order.

    A dose that decides the class has an order, and a site has many rows. The wider the table, the
    more evidence is needed, since some column may look so by luck.
    """
    codes, values = pd.factorize(column, sort=True)
    present = np.flatnonzero(codes >= 0)
    named = _named_as_identifier(column)
    most = np.inf if named else _FEW_ROWS * len(values)
    if len(values) < _MANY_VALUES or not 1.5 * len(values) <= len(present) <= most:
        return False
    # Within a value, rows come in an order that has nothing to do with the file's.
    rows = present[np.lexsort((present * 0.6180339887 % 1, codes[present]))]
    steps = np.diff(target[rows])
    if classes:
        unlike, chance = steps != 0, 1 - np.sum((np.bincount(target[rows]) / len(rows)) ** 2)
        clashes = float(chance)
    else:
        unlike, chance, clashes = steps**2, 2 * np.var(target[rows]), 0.5
    same = np.diff(codes[rows]) == 0
    within, between = unlike[same].mean(), unlike[~same].mean()
    # A number at the end of a name, as in P07, puts it in no order that means anything.
    numbered = not types.is_numeric_dtype(column) and _whole_numbers(pd.Series(values)) is not None
    if named or (numbered and str(values[0])[:1].isalpha()):
        between = chance
    enough = same.sum() * clashes >= 8 + 1.5 * np.log(n_columns)
    return bool(enough and between > chance / 2 and within < 0.2 * min(between, chance))


def _whole_numbers(column: pd.Series) -> np.ndarray | None:
    """Return a column's whole numbers, or the digits of its text, if every row has some."""
    if types.is_any_real_numeric_dtype(column.dtype):
        values = column.to_numpy(np.float64)
        return values if np.isfinite(values).all() and not (values % 1).any() else None
    if column.dtype.kind in "bmM":
        return None
    text = column.astype(str)
    digits = text.str.replace(r"[^0-9]", "", regex=True).str[-15:]
    if (digits == "").any() or text.str.match(_DATE).all():
        return None
    return digits.to_numpy(np.float64)


def _words(column: pd.Series) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(column.name))]


def _named_as_identifier(column: pd.Series) -> bool:
    words = _words(column)
    rest = [word for word in words if word not in ("no", "nr", "num", "number", "code")]
    bare = len(rest) == 1 and not re.search(r"\d", str(column.name))
    unit = bare and rest[0].removesuffix("id") in _UNITS
    return unit or bool(words and words[-1] in _ID_WORDS)


def _holds_dates(column: pd.Series, distinct: np.ndarray) -> bool:
    """Go by the name, or by values such as 1987, 198705, 19870523 or seconds since 1970."""
    if _TIME_WORDS & {word.removesuffix("s") for word in _words(column)}:
        return True
    if not types.is_numeric_dtype(column):
        return False
    if distinct[0] >= 1e8 and not (np.diff(distinct) % 60).any():
        return True
    for unit in (1, 100, 10_000):
        years, months = distinct // unit, distinct * 100 // unit % 100
        if years[0] >= 1500 and years[-1] <= 2100:
            return unit == 1 or bool(np.isin(months, range(1, 13)).all())
    return False
