"""Values that don't mean what they say: numbers as text, no-data marks, respelled classes."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api import types

from featforge._errors import InputError
from featforge.data.values import as_numbers, plainest

# Rasters, netCDF and instruments write 1e20, 9.97e36, -3.4e38 and the like for no data.
_NO_DATA, _DWARFS = 1e20, 1e9


def cleaned_features(X: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return the table with numbers as numbers and no-data marks as gaps, and what was assumed."""
    X, notes = X.copy(deep=False), []
    for name, dtype in X.dtypes.items():
        if not types.is_numeric_dtype(dtype) and dtype.kind != "M":
            X[name], note = _typed(X[name])
            notes += [note] if note else []
    floats = X.select_dtypes("floating")
    for name in floats.columns[(floats.abs() >= _NO_DATA).any().to_numpy(bool)]:
        marks = no_data(X[name].to_numpy(float, na_value=np.nan))
        if marks.any():
            notes.append(
                f"In column {name!r}, {X[name][marks].iloc[0]:g} is taken to mean no data, in "
                f"{marks.sum()} of {len(X)} rows."
            )
            X[name] = X[name].mask(marks)
    return X, notes


def no_data(values: np.ndarray) -> np.ndarray:
    """Flag a few extreme values beside which scaling would make all the others equal."""
    extreme = np.isfinite(values) & (np.abs(values) >= _NO_DATA)
    marks, rest = np.abs(values[extreme]), values[np.abs(values) < _NO_DATA]
    if not 0 < len(np.unique(marks)) <= 3 or len(np.unique(rest)) < 2:
        return np.zeros(len(values), dtype=bool)
    return extreme & (marks.min() > _DWARFS * np.abs(rest).max())


def one_spelling(y: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give each class its commonest spelling, or refuse two that may be different classes."""
    if types.is_numeric_dtype(y):
        return y, []
    classes = y.dropna().astype(object).value_counts().index
    # Case can be all that parts short names, such as the genotypes AA and aa.
    wordy = any(len(str(name).strip()) > 2 for name in classes)
    respelled = {}
    for usual, other in _lookalikes(classes):
        if _tidied(usual, wordy) != _tidied(other, wordy):
            raise InputError(
                f"the target has both {usual!r} and {other!r}: if they are one class, spell them "
                "alike, and if they are two, give one another name"
            )
        respelled[other] = usual
    if not respelled:
        return y, []
    notes = [f"The class {other!r} is taken to be {usual!r}." for other, usual in respelled.items()]
    return y.astype(object).map(lambda name: respelled.get(name, name)), notes


def _typed(column: pd.Series) -> tuple[pd.Series, str | None]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        if types.is_any_real_numeric_dtype(column.cat.categories):
            return column.astype(float), None
    elif column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind == "m":
        return column.dt.total_seconds(), None
    return (column, None) if column.dtype.kind == "M" else as_numbers(column)


def _lookalikes(classes: pd.Index) -> Iterator[tuple[object, object]]:
    spellings = defaultdict(list)
    for name in classes:
        spellings[plainest(_tidied(name, wordy=False))].append(name)
    for usual, *others in spellings.values():
        yield from ((usual, other) for other in others)


def _tidied(name: object, wordy: bool) -> str:
    """Return a class's name without what can't be meant: spacing, form, and the case of a word."""
    seen = "".join(c for c in str(name) if unicodedata.category(c) != "Cf")
    text = " ".join(unicodedata.normalize("NFC", seen).split())
    whole, _, fraction = text.partition(".")
    if whole.lstrip("-").isdigit() and set(fraction) == {"0"}:
        return whole
    ordinary = text in (text.upper(), text.title(), text.capitalize())
    return text.lower() if wordy and ordinary else text
