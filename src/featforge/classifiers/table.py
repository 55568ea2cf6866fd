"""Labelled rows in the form that the kernels read, and scikit-learn's interface around them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from featforge._errors import InputError
from featforge.data.encoding import as_frame, is_frame, to_seconds
from featforge.data.roles import NUMBERS

_NOMINAL = {"string", "boolean", "categorical", "mixed", "mixed-integer", "bytes"}
NUMERIC = -1  # the arity of a column that isn't nominal
MISSING = -1  # the code of a missing value


class Table(NamedTuple):
    """A table whose columns are ranked once, so that no learner ever sorts them."""

    values: np.ndarray  # (columns, rows): a number, the index of a nominal value, or NaN
    codes: np.ndarray  # (columns, rows): the value's index in `levels`, or MISSING
    levels: np.ndarray  # (columns, most levels): distinct values in rising order, then padding
    arity: np.ndarray  # (columns,): the number of declared values, or NUMERIC
    labels: np.ndarray  # (rows,): the index of a declared class
    n_classes: int


def make_table(values: np.ndarray, arity: np.ndarray, labels: np.ndarray, n_classes: int) -> Table:
    """Rank the columns of `values`, which has the shape (columns, rows)."""
    known = ~np.isnan(values)
    distinct = [
        np.unique(column[present]) if size == NUMERIC else np.arange(size)
        for column, present, size in zip(values, known, arity, strict=True)
    ]
    levels = np.zeros((len(values), max([2, *map(len, distinct)])))
    codes = np.full(values.shape, MISSING, np.int32)
    for column, rising in enumerate(distinct):
        levels[column, : len(rising)] = rising
        codes[column, known[column]] = np.searchsorted(rising, values[column, known[column]])
    return Table(
        np.array(values, np.float64, order="C"),
        codes,
        levels,
        np.array(arity, np.int64),
        np.array(labels, np.int32),
        int(n_classes),
    )


def take_rows(table: Table, rows: np.ndarray) -> Table:
    """Return those rows. Their levels stay as they were, so some may now have no row."""
    return table._replace(
        values=table.values.take(rows, axis=1),
        codes=table.codes.take(rows, axis=1),
        labels=table.labels[rows],
    )


def take_columns(table: Table, columns: Sequence[int]) -> Table:
    """Return those columns."""
    index = np.array(columns, np.intp)
    return table._replace(
        values=table.values[index],
        codes=table.codes[index],
        levels=table.levels[index],
        arity=table.arity[index],
    )


class Schema(NamedTuple):
    """What a table's indices stand for, in declared order."""

    names: list[str]
    categories: list[pd.Index | None]  # None for a numeric column
    classes: np.ndarray


class TableClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that takes nominal columns and missing values as they are.

    Inside, classes are in declared order, which settles ties. `classes_` is sorted, because
    scikit-learn's metrics read probabilities in that order.
    """

    _tie = 0.0  # a later class must be more probable by more than this to win

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            Categorical, text and boolean columns are nominal. NaN and None are missing.
        y : array of shape (rows,)
            The classes. Every category of a categorical `y` counts, with rows or without.
        """
        table, self._schema = encode(self, X, y)
        self._model = self._learn(table)
        self.classes_ = np.sort(self._schema.classes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's probabilities, in the order of `classes_`."""
        return self._declared_probabilities(X)[:, np.argsort(self._schema.classes)]

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's most probable class; of tied ones, the first declared."""
        winners = self._decide(self._declared_probabilities(X))
        return self._schema.classes[winners]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _declared_probabilities(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "classes_")
        values = _values(_as_frame(self, X, reset=False), self._schema)
        return self._probabilities(self._model, values)

    def _decide(self, probabilities: np.ndarray) -> np.ndarray:
        by_class = np.ascontiguousarray(probabilities.T)
        return (by_class >= by_class.max(axis=0) - self._tie).argmax(axis=0)

    def _held_out(self, table: Table, test: np.ndarray) -> np.ndarray:
        """Return the probabilities of the rows in a mask, learnt from the other rows."""
        model = self._learn(take_rows(table, np.flatnonzero(~test)))
        return self._probabilities(model, table.values.compress(test, axis=1))

    def _out_of_fold(self, table: Table, repeats: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield, for each assignment of rows to folds, the probabilities learnt without the row."""
        for folds in repeats:
            out = np.zeros((len(folds), table.n_classes))
            for fold in range(folds.max() + 1):
                out[folds == fold] = self._held_out(table, folds == fold)
            yield out

    @abstractmethod
    def _learn(self, table: Table) -> Any:
        """Return a model of the table, which may have no columns."""

    @abstractmethod
    def _probabilities(self, model: Any, values: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (rows, classes) for values of shape (columns, rows)."""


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


def as_array(X: Any) -> np.ndarray:
    """Return a table that isn't a DataFrame as a 2-d array."""
    # NumPy would turn the numbers in a list that also holds text into text.
    rows = np.array(X, object) if isinstance(X, list | tuple) else X
    return check_array(rows, dtype=None, ensure_all_finite=False, input_name="X")


def _as_frame(estimator: Any, X: Any, *, reset: bool) -> pd.DataFrame:
    frame = as_frame(X if is_frame(X) else as_array(X))
    if frame.empty:
        raise InputError(f"X needs at least one row and one column; its shape is {frame.shape}.")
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
    y = pd.Series(column_or_1d(y, warn=True)).infer_objects().to_numpy()
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    return labels, classes


def _categories(column: pd.Series) -> pd.Index | None:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories
    kind = types.infer_dtype(column, skipna=True)
    if kind in (*NUMBERS, "empty") or column.dtype.kind == "M" or column.isna().all():
        return None
    if kind not in _NOMINAL:
        raise InputError(
            f"Column {column.name!r} holds {kind} values. Give numbers, dates, text or categories."
        )
    return pd.Categorical(column).categories


def _values(frame: pd.DataFrame, schema: Schema) -> np.ndarray:
    """Return rows as `Table.values`. A category that `schema` lacks becomes missing."""
    values = np.empty(frame.shape[::-1])
    for index, (name, column) in enumerate(frame.items()):
        categories = schema.categories[index]
        if categories is not None:
            codes = categories.astype(object).get_indexer(column.astype(object))
            values[index] = np.where(codes < 0, np.nan, codes)
            continue
        if column.dtype.kind == "M":
            column = pd.Series(to_seconds(column))
        try:
            values[index] = column.to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"Column {name!r} was numeric in training: {error}") from error
        if np.isinf(values[index]).any():
            raise InputError(f"Column {name!r} holds an infinity. Use NaN for a missing value.")
    return values
