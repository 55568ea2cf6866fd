"""Rows that aren't independent: copies of a row, and the rows of one person or specimen."""

import numpy as np
import pandas as pd

# A column with more values than this, and than half the distinct rows, tells rows apart.
_FEW_VALUES = 10


def row_numbers(X: pd.DataFrame) -> np.ndarray:
    """Number the distinct rows from 0, as they first appear. A gap equals a gap."""
    numbers = np.zeros(len(X), dtype=np.int64)
    for _, column in X.items():
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        numbers, distinct = pd.factorize(numbers * len(X) + codes)
        if len(distinct) == len(X):
            break
    return numbers


def repeat_by_chance(X: pd.DataFrame, numbers: np.ndarray) -> bool:
    """Say whether the columns have so few values that independent rows would repeat.

    They do if the distinct rows fill half of the combinations that their values allow. Copying
    rows doesn't change that share.
    """
    from scipy.linalg import qr

    _, first, copies = np.unique(numbers, return_index=True, return_counts=True)
    codes = np.column_stack([_codes(column) for _, column in X.iloc[first].items()])
    if codes.max() >= max(_FEW_VALUES, len(first) / 2):
        return False
    # A copy of a column, or the last of a set of indicators, allows no new combination.
    triangle, order = qr(codes - codes.mean(axis=0), mode="r", pivoting=True)
    free = order[: np.count_nonzero(np.abs(np.diag(triangle)) > 1e-6)]
    agreeing = [np.sum((np.bincount(codes[:, c]) / len(first)) ** 2) for c in free]
    # If every row is there twice, say, then only a full factorial design is no copy.
    needed = 0.9 if np.gcd.reduce(copies) > 1 else 0.5
    return bool(len(first) * np.prod(agreeing) >= needed)


def joined(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Number the groups that arise if rows stay together whenever either numbering says so."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = len(one)
    links = coo_array((np.ones(n), (one, other + n)), shape=(2 * n, 2 * n))
    return pd.factorize(connected_components(links, directed=False)[1][one])[0]


def _codes(column: pd.Series) -> np.ndarray:
    return pd.factorize(column, sort=True, use_na_sentinel=False)[0]
