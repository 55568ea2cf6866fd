"""A data frame's columns as numbers, categories and dates, and then as the floats of selectors."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from featforge._errors import InputError
from featforge.data.roles import NUMBERS
from featforge.data.sheet import Cells, Sheet, as_text
from featforge.data.values import to_typed, without_codes

# Rasters, netCDF and instruments write 1e20, 9.97e36, -3.4e38 and the like for no data.
_NO_DATA, _DWARFS = 1e20, 1e9
_HUGE = np.finfo(float).max / 4
# A test row this many training ranges away is put there, so that distances stay finite.
_FAR = 1e30


def is_frame(X: Any) -> bool:
    """Say whether a table has named columns: pandas', polars' or Arrow's."""
    return hasattr(X, "columns")


def as_frame(X: Any) -> pd.DataFrame:
    """Return any data frame as a pandas one, and name the columns of an array x0, x1 and so on."""
    X = X.to_pandas() if hasattr(X, "to_pandas") else X
    if isinstance(X, pd.DataFrame):
        flat = X.columns.to_flat_index()
        return X.set_axis(flat, axis=1) if isinstance(X.columns, pd.MultiIndex) else X
    # NumPy would turn the numbers in a list that also holds text into text.
    rows = np.array(X, object) if isinstance(X, list | tuple) else np.asarray(X)
    if rows.ndim != 2:
        raise InputError("X must be a data frame, or a dense array of rows and columns")
    return pd.DataFrame(rows).add_prefix("x")


def typed_frame(
    X: pd.DataFrame, categories: Collection[Any] = (), missing: Collection[Any] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Return each column as numbers, categories or dates, and notes on what was assumed.

    Text is read as a file's is. A categorical column stays one, whatever its values.
    """
    X, changed, text = X.reset_index(drop=True), {}, {}
    for place, (name, dtype) in enumerate(X.dtypes.items()):
        if name in categories or not (isinstance(dtype, np.dtype) and dtype.kind in "biuf"):
            column = changed[place] = _plain(X.iloc[:, place])
            if column.dtype.kind == "O" and column.dtype != "category":
                text[place] = Cells(as_text(map(str, column.astype(object).fillna(""))))
            elif name in categories:
                changed[place] = column.astype("category")
    notes = []
    if text:
        names = [str(X.columns[place]) for place in text]
        sheet = Sheet(names, list(text.values()), range(1, len(X) + 1), "row", separator=",")
        read = to_typed(sheet, None, set(names) & set(map(str, categories)), missing)
        if sheet.unread:
            raise InputError(next(iter(sheet.unread.values())))
        changed |= {place: read[name] for place, name in zip(text, names, strict=True)}
        notes = sheet.cautions()
    X = without_codes(_replaced(X, changed), missing)
    floats = np.flatnonzero([dtype.kind == "f" for dtype in X.dtypes])
    changed = {}
    for place in floats[(np.abs(X.iloc[:, floats].to_numpy(float)) >= _NO_DATA).any(axis=0)]:
        column = X.iloc[:, place]
        if (marks := _no_data(column.to_numpy(float))).any():
            changed[place] = column.mask(marks)
            notes.append(
                f"In column {column.name!r}, {column[marks].iloc[0]:g} is taken to mean no data, "
                f"in {marks.sum()} of {len(X)} rows."
            )
    return _replaced(X, changed), notes


def kinds_of(X: pd.DataFrame) -> np.ndarray:
    """Return "number", "date" or "category" for each column."""
    kinds = dict.fromkeys("biuf", "number") | {"M": "date"}
    return np.array([kinds.get(dtype.kind, "category") for dtype in X.dtypes], dtype="U8")


def unordered(X: pd.DataFrame) -> np.ndarray:
    """Flag the categories that have no order."""
    ordered = np.array([bool(getattr(dtype, "ordered", False)) for dtype in X.dtypes])
    return (kinds_of(X) == "category") & ~ordered


def to_values(X: pd.DataFrame) -> np.ndarray:
    """Return typed columns as floats: numbers with NaN for gaps, dates in seconds, and codes.

    Categories are numbered in declared or else sorted order, and a blank comes after them.
    """
    kinds, values = kinds_of(X), np.empty(X.shape)
    numeric = kinds == "number"
    values[:, numeric] = X.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    for place in np.flatnonzero(~numeric):
        column = X.iloc[:, place]
        if kinds[place] == "date":
            values[:, place] = to_seconds(column)
        else:
            codes = column.astype("category").cat.codes.to_numpy(int)
            values[:, place] = np.unique(codes % (codes.max() + 2), return_inverse=True)[1]
    if np.isinf(values).any():
        place, row = np.argwhere(np.isinf(values.T))[0]
        raise InputError(f"column {X.columns[place]!r} has an infinity in data row {row + 1}")
    return values


def to_seconds(dates: pd.Series) -> np.ndarray:
    """Count dates in seconds since 1970, with NaN for a gap."""
    moments = pd.to_datetime(dates, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.where(dates.isna(), np.nan, moments.astype(np.int64) / 1e6)


def filled(values: np.ndarray, kinds: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Return one finite column for each of `values`, by what the rows `train` alone hold.

    A gap gets the median, or a second value if that would leave the column constant. Categories
    are numbered afresh, and one that the training rows lack gets the most frequent one's code.
    """
    # Near the largest float, a range or a median would overflow. Scaling undoes the division.
    X = values / np.where((np.abs(values) > _HUGE).any(axis=0), 4, 1)
    for place in np.flatnonzero(kinds == "category"):
        codes = values[:, place]
        seen, counts = np.unique(codes[train], return_counts=True)
        X[:, place] = np.where(np.isin(codes, seen), np.searchsorted(seen, codes), counts.argmax())
    gaps = np.isnan(X)
    for place in np.flatnonzero(gaps.any(axis=0)):
        known = X[train, place][~gaps[train, place]]
        fill = np.median(known) if known.size else 0.0
        ticked = 0 < known.size < len(train) and np.ptp(known) == 0
        X[gaps[:, place], place] = float(fill == 0) if ticked else fill
    return X


def scaled(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Bring each column's training rows into [0, 1]. A constant column becomes 0."""
    low, high = X[train].min(axis=0), X[train].max(axis=0)
    with np.errstate(over="ignore"):
        shares = np.divide(X - low, high - low, out=np.zeros(X.shape), where=high > low)
    return np.clip(shares, -_FAR, _FAR, out=shares)


def _plain(column: pd.Series) -> pd.Series:
    """Return a column as NumPy's numbers or dates, as a categorical, or else as text or objects."""
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.array(column).to_pandas().rename(column.name)
    if column.dtype == object:
        if column.iloc[:20].dropna().map(types.is_list_like).astype(bool).mean() > 0.5:
            raise InputError(
                f"column {column.name!r} holds lists or records; give each of their values a "
                "column of its own, or name the column in `hide`"
            )
        is_numeric = types.infer_dtype(column) in NUMBERS
        column = pd.to_numeric(column.fillna(np.nan)) if is_numeric else column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in column {column.name!r}")
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if column.dtype.kind in "biuf" and not isinstance(column.dtype, np.dtype):
        # A blank among truths is a third answer.
        return column.astype("category" if column.dtype.kind == "b" and column.hasnans else float)
    return column


def _replaced(X: pd.DataFrame, columns: dict[int, pd.Series]) -> pd.DataFrame:
    """Replace columns by their positions, all at once, since there may be thousands."""
    if not columns:
        return X
    rest = X.set_axis(range(X.shape[1]), axis=1).drop(columns=list(columns))
    whole = pd.concat([rest, pd.DataFrame(columns)], axis=1).sort_index(axis=1)
    return whole.set_axis(X.columns, axis=1)


def _no_data(values: np.ndarray) -> np.ndarray:
    """Flag a few extreme values beside which scaling would make all the others equal."""
    extreme = np.isfinite(values) & (np.abs(values) >= _NO_DATA)
    marks, rest = np.abs(values[extreme]), values[np.abs(values) < _NO_DATA]
    if not 0 < len(np.unique(marks)) <= 3 or len(np.unique(rest)) < 2:
        return np.zeros(len(values), dtype=bool)
    return extreme & (marks.min() > _DWARFS * np.abs(rest).max())
