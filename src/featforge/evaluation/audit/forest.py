"""Extra trees for the audit, which fits thousands of forests and asks each for one prediction.

The algorithm is that of scikit-learn's `ExtraTreesRegressor` with its defaults. No tree is kept:
the test rows go down while it grows, and a branch that none of them takes is not grown.

References
----------
Geurts, Ernst and Wehenkel (2006). Extremely randomized trees. Machine Learning 63.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge._simd import full, larger, load, smaller, store, where

_WIDTH = 4
# scikit-learn doesn't split a column whose range is smaller.
_CONSTANT = 1e-7


class _Forest(NamedTuple):
    X: np.ndarray  # padded with constant columns
    y: np.ndarray
    leaf_size: int
    train: np.ndarray  # rows, which each split partitions in place
    test: np.ndarray
    totals: np.ndarray  # per row, of the trees' predictions
    pending: np.ndarray  # scratch: each node's span of `train`, and of `test`
    cuts: np.ndarray  # scratch, per column
    lanes: np.ndarray  # scratch, two vectors


def extra_trees_predict(
    X: np.ndarray, y: np.ndarray, is_test: np.ndarray, *, n_trees: int, leaf_size: int, seed: int
) -> np.ndarray:
    """Fit a forest on the other rows, and return its predictions for the test rows."""
    padded = np.zeros((len(X), -(-X.shape[1] // _WIDTH) * _WIDTH))
    padded[:, : X.shape[1]] = X
    forest = _Forest(
        padded,
        np.array(y, dtype=np.float64),
        int(leaf_size),
        np.flatnonzero(~is_test).astype(np.uint32),
        np.flatnonzero(is_test).astype(np.uint32),
        np.zeros(len(X)),
        np.empty((len(X) + 1, 4), np.int64),
        np.empty(padded.shape[1]),
        np.empty((2, _WIDTH)),
    )
    _grow(forest, int(n_trees), int(seed))
    return forest.totals[is_test] / n_trees


@inline
def _best_column(forest: _Forest, rows: np.ndarray, total: float) -> int:
    """Draw a cut in each column. Return the one that leaves the least error, or -1 for a leaf."""
    X, first, second = forest.X, forest.lanes[0], forest.lanes[1]
    best, most, ties = -1, -np.inf, 0
    for start in range(0, X.shape[1], _WIDTH):
        lows, highs = full(np.inf, _WIDTH), full(-np.inf, _WIDTH)
        for row in rows:
            x = load(X[row], start, _WIDTH)
            lows, highs = smaller(x, lows), larger(x, highs)
        store(first, 0, lows)
        store(second, 0, highs)
        for j in range(_WIDTH):
            span = second[j] - first[j]
            cut = first[j] + span * np.random.random() if span > _CONSTANT else np.inf
            forest.cuts[start + j] = cut
        cuts, zeros = load(forest.cuts, start, _WIDTH), full(0.0, _WIDTH)
        counts, sums = zeros, zeros
        for row in rows:
            below = load(X[row], start, _WIDTH) <= cuts
            counts += where(below, 1.0, zeros)
            sums += where(below, forest.y[row], zeros)
        store(first, 0, counts)
        store(second, 0, sums)
        for j in range(_WIDTH):
            n_left, n_right = first[j], len(rows) - first[j]
            if min(n_left, n_right) < forest.leaf_size:
                continue
            explained = second[j] ** 2 / n_left + (total - second[j]) ** 2 / n_right
            if explained > most:
                best, most, ties = start + j, explained, 1
            elif explained == most:
                # Small nodes tie all the time, and no column may be favoured.
                ties += 1
                if np.random.random() * ties < 1:
                    best = start + j
    return best


@inline
def _partition(forest: _Forest, rows: np.ndarray, column: int) -> int:
    """Move the rows at or below the column's cut to the front, and count them."""
    n_below, cut = 0, forest.cuts[column]
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[n_below] = rows[n_below], row
        n_below += forest.X[row, column] <= cut
    return n_below


@inline
def _push(forest: _Forest, top: int, start: int, stop: int, first: int, last: int) -> int:
    node = forest.pending[top]
    node[0], node[1], node[2], node[3] = start, stop, first, last
    return top + (last > first)


@lean_kernel
def _grow(forest: _Forest, n_trees: int, seed: int) -> None:
    np.random.seed(seed)  # Numba's generator for this thread, not NumPy's
    for _ in range(n_trees):
        top = _push(forest, 0, 0, len(forest.train), 0, len(forest.test))
        while top:
            top -= 1
            node = forest.pending[top]
            start, stop, first, last = node[0], node[1], node[2], node[3]
            train, test, total = forest.train[start:stop], forest.test[first:last], 0.0
            for row in train:
                total += forest.y[row]
            column = _best_column(forest, train, total) if len(train) > 1 else -1
            if column < 0:
                for row in test:
                    forest.totals[row] += total / len(train)
                continue
            middle = start + _partition(forest, train, column)
            between = first + _partition(forest, test, column)
            top = _push(forest, top, start, middle, first, between)
            top = _push(forest, top, middle, stop, between, last)
