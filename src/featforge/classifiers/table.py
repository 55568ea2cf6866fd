"""Labelled rows in the form that the kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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
