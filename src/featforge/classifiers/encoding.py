"""From a user's X and y to a `Table`."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_array,
    check_consistent_length,
    column_or_1d,
    validate_data,
)

from featforge._errors import InputError
from featforge.classifiers.table import NUMERIC, Table, make_table

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_NOMINAL = {"string", "boolean", "categorical", "mixed", "mixed-integer", "bytes"}


class Schema(NamedTuple):
    """What a table's indices stand for, in declared order."""

    names: list[str]
    categories: list[pd.Index | None]  # None for a numeric column
    classes: np.ndarray


def encode(estimator: Any, X: Any, y: Any) -> tuple[Table, Schema]:
    """Check and encode training data, and record its columns on `estimator`."""
    if y is None:
        raise InputError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None"
        )
    frame = _as_frame(estimator, X, reset=True)
    labels, classes = _encode_classes(y)
    check_consistent_length(frame, labels)
    names = [str(name) for name in frame.columns]
    categories = [_categories(column) for _, column in frame.items()]
    schema = Schema(names, categories, classes)
    arity = np.array([NUMERIC if known is None else len(known) for known in categories])
    return make_table(_values(frame, schema), arity, labels, len(classes)), schema


def encode_new(estimator: Any, X: Any, schema: Schema) -> np.ndarray:
    """Return new rows as `Table.values`. A category that `schema` lacks becomes missing."""
    return _values(_as_frame(estimator, X, reset=False), schema)


def as_array(X: Any) -> np.ndarray:
    """Return a table that isn't a DataFrame as a 2-d array."""
    # NumPy would turn the numbers in a list that also holds text into text.
    rows = np.array(X, object) if isinstance(X, list | tuple) else X
    return check_array(rows, dtype=None, ensure_all_finite=False, input_name="X")


def _as_frame(estimator: Any, X: Any, *, reset: bool) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise InputError(f"X needs at least one row and one column; its shape is {X.shape}.")
        frame = X
    else:
        frame = pd.DataFrame(as_array(X)).add_prefix("x")
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    return frame


def _encode_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    missing = np.count_nonzero(pd.isna(np.asarray(y, object)))
    if missing:
        raise InputError(f"The class is missing (NaN) in {missing} rows of y. Remove them first.")
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        declared = pd.Categorical(y)
        return declared.codes, declared.categories.to_numpy()
    y = column_or_1d(y, warn=True)
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    return labels, classes


def _categories(column: pd.Series) -> pd.Index | None:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories
    kind = types.infer_dtype(column, skipna=True)
    if kind in _NUMBERS or column.isna().all():
        return None
    if kind not in _NOMINAL:
        raise InputError(
            f"Column {column.name!r} holds {kind} values. Give numbers, text or categories."
        )
    return pd.Categorical(column).categories


def _values(frame: pd.DataFrame, schema: Schema) -> np.ndarray:
    values = np.empty(frame.shape[::-1])
    for index, (name, column) in enumerate(frame.items()):
        categories = schema.categories[index]
        if categories is not None:
            codes = categories.astype(object).get_indexer(column.astype(object))
            values[index] = np.where(codes < 0, np.nan, codes)
            continue
        try:
            values[index] = column.to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"Column {name!r} was numeric in training: {error}") from error
        if np.isinf(values[index]).any():
            raise InputError(f"Column {name!r} holds an infinity. Use NaN for a missing value.")
    return values
