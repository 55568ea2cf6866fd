"""KNN as scores use it: every row that is as near as the k-th votes, so row order decides nothing.

Distances count as equal within `TIE`, since scaling rounds equal steps to unequal floats.
"""

from collections.abc import Iterator

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge._simd import flags, load, lowest_bit
from featforge.selection.knn_search import WIDTH, padded

TIE = 1 + 1e-9
# A k-d tree pays for itself from this many voters, with at most this many columns.
TREE_ROWS, TREE_COLUMNS = 2000, 8
_QUERIES_TOGETHER = 8  # they share each column while it is in the processor's cache
_MOST_TOTALS = 2**22


def predict(
    X_train: np.ndarray, y: np.ndarray, X_test: np.ndarray, k: int = 3, task: str = "classification"
) -> np.ndarray:
    """Give the neighbours' commonest class, the lowest on ties, or in regression their mean."""
    if task == "regression":
        return means(X_train, y[:, None], X_test, k)[:, 0]
    return _means(X_train, np.ones((len(y), 1)), y, X_test, k).argmax(axis=1)


def means(X_train: np.ndarray, values: np.ndarray, X_test: np.ndarray, k: int) -> np.ndarray:
    """Return the neighbours' mean of each column of `values`."""
    return _means(X_train, values, np.zeros(len(values), np.int64), X_test, k)


def predict_along(
    X_train: np.ndarray, y: np.ndarray, X_test: np.ndarray, k: int = 3, task: str = "classification"
) -> np.ndarray:
    """Do as `predict` with the first column, the first two, and so on: a row for each."""
    if task == "regression":
        blocks = _scan(X_train, y[:, None], np.zeros(len(y), np.int64), X_test, k, along=True)
        return np.vstack([block[:, :, 0] for block in blocks]).T
    blocks = _scan(X_train, np.ones((len(y), 1)), y, X_test, k, along=True)
    return np.vstack([block.argmax(axis=2) for block in blocks]).T


def _means(
    voters: np.ndarray, values: np.ndarray, slots: np.ndarray, queries: np.ndarray, k: int
) -> np.ndarray:
    """Average the neighbours' `values`, each of which starts at its own slot of the result."""
    if len(voters) < max(TREE_ROWS, k + 1) or voters.shape[1] > TREE_COLUMNS:
        return np.vstack(list(_scan(voters, values, slots, queries, k)))[:, 0]
    from scipy.spatial import KDTree

    distances, rows = KDTree(voters, balanced_tree=False).query(queries, k + 1)
    found = np.zeros((len(queries), slots.max() + values.shape[1]))
    each, span = np.arange(len(queries))[:, None], np.arange(values.shape[1])
    for near in rows[:, :k].T:
        found[each, slots[near, None] + span] += values[near]
    found /= k
    tied = distances[:, k] <= distances[:, k - 1] * TIE
    if tied.any():
        # Ties come of few values, so many of these queries are the same.
        distinct, places = np.unique(queries[tied], axis=0, return_inverse=True)
        found[tied] = np.vstack(list(_scan(voters, values, slots, distinct, k)))[places, 0]
    return found


def _scan(
    voters: np.ndarray,
    values: np.ndarray,
    slots: np.ndarray,
    queries: np.ndarray,
    k: int,
    along: bool = False,
) -> Iterator[np.ndarray]:
    """Yield means from all the distances, in blocks of the shape (queries, steps, slots)."""
    n_voters, n_columns = voters.shape
    columns = np.full((n_columns, padded(n_voters)), np.inf)
    columns[:, :n_voters] = voters.T
    ballots = np.array(values, np.float64, order="C"), np.array(slots, np.int64)
    distances = np.empty((_QUERIES_TOGETHER, columns.shape[1]))
    scratch = distances, np.empty(min(k, n_voters)), np.empty(columns.shape[1], np.int64)
    shape = (n_columns if along else 1, slots.max() + values.shape[1])
    height = max(1, _MOST_TOTALS // (shape[0] * shape[1]))
    for start in range(0, len(queries), height):
        block = np.array(queries[start : start + height], np.float64, order="C")
        found = np.zeros((len(block), *shape))
        _fill(block, columns, *ballots, *scratch, found)
        yield found


@lean_kernel
def _fill(
    queries: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    slots: np.ndarray,
    distances: np.ndarray,
    nearest: np.ndarray,
    near: np.ndarray,
    found: np.ndarray,
) -> None:
    """Add up the distances column by column. The last columns each fill a step of `found`."""
    first = len(columns) - found.shape[1]
    for start in range(0, len(queries), len(distances)):
        for c in range(len(columns)):
            for i in range(start, min(start + len(distances), len(queries))):
                own, value, column = distances[i - start], queries[i, c], columns[c]
                if c == 0:
                    for j in range(len(own)):
                        own[j] = 0.0
                for j in range(len(own)):
                    own[j] += (value - column[j]) * (value - column[j])
                if c >= first:
                    n = _find_near(own, nearest, near)
                    _average(values, slots, near, n, found[i, c - first])


@inline
def _find_near(distances: np.ndarray, nearest: np.ndarray, near: np.ndarray) -> int:
    """Fill `near` with the voters that are as near as the k-th, and return how many they are."""
    for rank in range(len(nearest)):
        nearest[rank] = np.inf
    limit, n = np.inf, 0
    for start in range(0, len(distances), WIDTH):
        within = flags(load(distances, start, WIDTH) <= limit)
        while within:
            j, within = start + lowest_bit(within), within & (within - 1)
            near[n], new = j, distances[j]
            n += 1
            for rank in range(len(nearest)):
                nearest[rank], new = min(nearest[rank], new), max(nearest[rank], new)
            limit = nearest[-1] * TIE
    kept = 0
    for place in range(n):
        near[kept] = near[place]
        kept += distances[near[place]] <= limit
    return kept


@inline
def _average(
    values: np.ndarray, slots: np.ndarray, near: np.ndarray, n: int, out: np.ndarray
) -> None:
    for place in range(n):
        for m in range(values.shape[1]):
            out[slots[near[place]] + m] += values[near[place], m]
    for m in range(len(out)):
        out[m] /= n
