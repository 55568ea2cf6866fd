"""The audit: how hard each created column is to recognise as redundant."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from featforge._errors import InputError, list_names, whole_number
from featforge._jit import inline, lean_kernel
from featforge._seeds import derive_seed
from featforge._simd import full, larger, load, smaller, store, where
from featforge.augment.parameters import MIN_ROWS
from featforge.augment.recipe import Recipe
from featforge.data.roles import source_values
from featforge.information.ranks import centred_ranks, correlations, sibling_correlations

MEASURES = ("visibility", "single_source_r2", "group_r2", "sibling_correlation", "recovery")
MAX_VISIBILITY = 0.3
MAX_SINGLE_SOURCE_R2 = 0.5
MIN_GROUP_R2 = 0.7
MAX_SIBLING_CORRELATION = 0.8
MIN_RECOVERY = 0.5
# The cut-offs of the correlation filters whose catch is counted.
FILTERS = (0.3, 0.5, 0.7, 0.9)


def is_stealthy(audited: pd.DataFrame) -> pd.Series:
    """Return whether each column is redundant, hidden and unlike the rest of a varied group."""
    return (
        (audited["visibility"] <= MAX_VISIBILITY)
        & (audited["single_source_r2"] <= MAX_SINGLE_SOURCE_R2)
        & (audited["group_r2"] >= MIN_GROUP_R2)
        & (audited["sibling_correlation"] <= MAX_SIBLING_CORRELATION)
        & (audited["recovery"] >= MIN_RECOVERY)
    )


def caught(audited: pd.DataFrame) -> dict[float, int]:
    """Count the columns that a correlation filter would drop, at each of its cut-offs."""
    return {cut_off: int((audited["visibility"] > cut_off).sum()) for cut_off in FILTERS}


FOLDS, TREES = 5, 100
# The least rows in a leaf, of a forest on one source and of any other.
SINGLE_LEAF, GROUP_LEAF = 5, 1

# The R2 with which some columns predict another, given the least rows in a leaf.
Predictability = Callable[[np.ndarray, np.ndarray, int], float]


def audit(
    table: pd.DataFrame, recipe: Recipe, *, max_rows: int | None = 5000, random_state: int = 0
) -> pd.DataFrame:
    """Measure how visible, how redundant and how varied the created columns are.

    Each R2 is that of 100 extra trees, with every column replaced by its ranks, pooled over 5
    shuffled folds. It is near or below 0 where there is nothing to predict from.

    Parameters
    ----------
    table : DataFrame
        An augmented table, with the recipe's sources and created columns.
    recipe : Recipe
    max_rows : int or None, default=5000
        A group is measured on the rows that have all of its columns, or on a seeded sample of
        this many of them. None takes them all.
    random_state : int, default=0
        Seeds the sample, the folds and the forests.

    Returns
    -------
    DataFrame
        A row for each created `column`, with:

        - `group`: the name of its group's first source.
        - `visibility`: its largest absolute Pearson or Spearman correlation with one source.
        - `single_source_r2`: the best that one source predicts it.
        - `group_r2`: how well the group's sources together predict it.
        - `sibling_correlation`: its largest absolute Spearman correlation with another created
          column of the group.
        - `recovery`: the mean R2 with which the group's created columns predict each source.

        A constant column has correlations of 0, and no R2.

    Examples
    --------
    >>> from featforge import GPMVRFC, audit, load_dataset
    >>> X, y = load_dataset("iris")
    >>> gp = GPMVRFC(population_size=128, generations=20)
    >>> audit(gp.fit_transform(X), gp.recipe_).shape
    (20, 7)
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError("the audit finds columns by name, so the table must be a DataFrame")
    if max_rows is not None:
        whole_number("max_rows", max_rows, MIN_ROWS)
    groups = [group for group in recipe.groups if group.created]
    needed = [name for g in groups for name in (*g.sources, *(c.name for c in g.created))]
    if absent := [name for name in needed if name not in table.columns]:
        raise InputError(f"the table lacks the recipe's columns {list_names(absent, 3)}")

    rows: list[tuple[object, ...]] = []
    for group in groups:
        names = [column.name for column in group.created]
        values = source_values(table, [*group.sources, *names])
        complete = np.flatnonzero(~np.isnan(values).any(axis=1))
        if len(complete) < MIN_ROWS:
            raise InputError(
                f"too few rows: {len(complete)} have every column of the group "
                f"{list_names(group.sources)}, and {MIN_ROWS} must"
            )
        sample = np.random.default_rng(derive_seed(random_state, "audit rows")).permutation(
            complete
        )
        sources, created = np.hsplit(values[np.sort(sample[:max_rows])], [len(group.sources)])
        measures = measure_group(sources, created, partial(pooled_r2, seed=random_state))
        rows += [(name, group.sources[0], *row) for name, row in zip(names, measures, strict=True)]
    frame = pd.DataFrame(rows, columns=["column", "group", *MEASURES])
    return frame.astype(dict.fromkeys(MEASURES, float))


def measure_group(sources: np.ndarray, created: np.ndarray, r2: Predictability) -> np.ndarray:
    """Return the MEASURES of one group, with a row for each created column."""
    X, Y = centred_ranks(sources), centred_ranks(created)
    recovered = [r2(Y, x, GROUP_LEAF) for x in X.T if x.any()]
    return np.column_stack(
        [
            np.maximum(correlations(created, sources), correlations(Y, X)).max(axis=1),
            [max(r2(x[:, None], y, SINGLE_LEAF) for x in X.T) for y in Y.T],
            [r2(X, y, GROUP_LEAF) for y in Y.T],
            sibling_correlations(Y),
            np.full(Y.shape[1], np.mean(recovered) if recovered else np.nan),
        ]
    )


def pooled_r2(X: np.ndarray, y: np.ndarray, leaf_size: int, seed: int) -> float:
    """Return the R2 of every row's prediction by the forest of the other folds."""
    if np.ptp(y) == 0:
        return np.nan
    folds = np.random.default_rng(derive_seed(seed, "audit folds")).permutation(len(y)) % FOLDS
    predicted = np.empty(len(y))
    for fold in range(FOLDS):
        own, forest = folds == fold, derive_seed(seed, "audit forest", fold)
        predicted[own] = extra_trees_predict(
            X, y, own, n_trees=TREES, leaf_size=leaf_size, seed=forest
        )
    return float(1 - np.mean((y - predicted) ** 2) / np.var(y))


# --- Extra trees, of which the audit fits thousands and asks each for one prediction ---
# The algorithm is that of scikit-learn's `ExtraTreesRegressor` with its defaults. No tree is kept:
# the test rows go down while it grows, and a branch that none of them takes is not grown.
# See Geurts, Ernst and Wehenkel (2006). Extremely randomized trees. Machine Learning 63.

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
