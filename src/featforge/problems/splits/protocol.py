"""The split, and a table as selectors and classifiers see it.

Everything here is fitted on the training rows alone.
"""

from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.problems.tasks import find_task

_HUGE = np.finfo(float).max / 4
# A test row this many training ranges away is put there, so that distances stay finite.
_FAR = 1e30

Split = tuple[np.ndarray, np.ndarray]


class Prepared(NamedTuple):
    """Scaled floats and the encoded target, with rows and columns in the table's order."""

    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def split_rows(y: ArrayLike, seed: int, task: str = "classification") -> Split:
    """Return the sorted positions of the training and test rows: a 70/30 split.

    The test part is 30% of the rows, rounded up. Classes are stratified, and each keeps a
    training row.
    """
    labels = _strata(_encoded(y, task), task)
    sizes = np.bincount(labels)
    random = np.random.default_rng(derive_seed(seed, "split"))
    n_test = -(-3 * len(labels) // 10)
    quotas, remainders = np.divmod(sizes * n_test, len(labels))
    # The largest remainders get the rows that are left, in a seeded order where they tie.
    order = np.lexsort((random.random(len(sizes)), -remainders))
    order = order[quotas[order] + 1 < sizes[order]]
    quotas[order[: n_test - quotas.sum()]] += 1
    is_test = np.zeros(len(labels), dtype=bool)
    for label, quota in enumerate(quotas):
        is_test[random.permutation(np.flatnonzero(labels == label))[:quota]] = True
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def prepare(
    table: pd.DataFrame, y: ArrayLike, split: Split, task: str = "classification"
) -> Prepared:
    """Encode, fill and min-max scale `table`. Classes are numbered in sorted order."""
    train, test = split
    target = _encoded(y, task)
    if len(table) != len(target):
        raise InputError(f"the table has {len(table)} rows but the target has {len(target)}")
    if table.shape[1] == 0:
        raise InputError("the table has no columns to select from")
    X = _scaled(_filled(_as_numbers(table, train), train), train)
    if find_task(task).stratified:
        # A class that only test rows have comes last, so that it can't shift the others.
        seen = np.unique(target[train])
        target = np.argsort(np.concatenate([seen, np.setdiff1d(target, seen)]))[target]
    return Prepared(X[train], target[train], X[test], target[test])


def column_order(n_columns: int, seed: int) -> np.ndarray:
    """Return the order in which selectors see the columns, so that ties don't favour sources."""
    return np.random.default_rng(derive_seed(seed, "columns")).permutation(n_columns)


def inner_folds(
    target: np.ndarray, seed: int, n_folds: int = 5, task: str = "classification"
) -> list[Split]:
    """Deal the training rows into folds, class by class. A class may have fewer rows than folds."""
    labels = _strata(target, task)
    shuffled = np.random.default_rng(derive_seed(seed, "folds")).permutation(len(labels))
    folds = np.empty(len(labels), dtype=int)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % n_folds
    return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in range(n_folds)]


def _encoded(y: ArrayLike, task: str) -> np.ndarray:
    return resolve_name(find_task(task).encode)(y)


def _strata(target: np.ndarray, task: str) -> np.ndarray:
    return target if find_task(task).stratified else np.zeros(len(target), dtype=int)


def _as_numbers(table: pd.DataFrame, train: np.ndarray) -> np.ndarray:
    """Return the table as floats. Numeric columns are taken together, as there may be thousands."""
    numeric = np.array([pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes])
    X = np.empty(table.shape)
    X[:, numeric] = table.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    for place in np.flatnonzero(~numeric):
        column = table.iloc[:, place]
        if pd.api.types.is_datetime64_any_dtype(column):
            X[:, place] = (column - column.iloc[train].min()).dt.total_seconds()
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


def _scaled(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    low, high = X[train].min(axis=0), X[train].max(axis=0)
    with np.errstate(over="ignore"):
        scaled = np.divide(X - low, high - low, out=np.zeros(X.shape), where=high > low)
    return np.clip(scaled, -_FAR, _FAR)
