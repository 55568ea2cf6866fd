"""Turning numeric columns into bins. Equal values always share a bin.

Each function takes one column or a table of them, and returns bins from 0 in the same shape.
"""

import math
from collections.abc import Callable

import numpy as np

from featforge.information.entropy import entropy

# Columns are binned together, about this many cells at a time.
_BLOCK = 100_000


def distinct_values(values: np.ndarray) -> np.ndarray:
    """Give each distinct value a bin of its own, in ascending order."""
    return _binned(values, lambda starts_run, order: np.cumsum(starts_run, axis=1) - 1)


def equal_frequency_bins(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Fill the bins equally. A run of equal values goes where its middle falls."""
    n_rows = len(values)

    def bins(starts_run: np.ndarray, order: np.ndarray) -> np.ndarray:
        starts = np.flatnonzero(starts_run)
        lengths = np.diff(starts, append=starts_run.size)
        twice_middle = 2 * (starts % n_rows) + lengths
        return np.repeat(twice_middle * n_bins // (2 * n_rows), lengths).reshape(order.shape)

    return _binned(values, bins)


def mdl_bins(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Cut where Fayyad and Irani's supervised discretisation does.

    References
    ----------
    Fayyad and Irani (1993). Multi-interval discretization of continuous-valued attributes for
    classification learning. IJCAI.
    """
    classes = np.arange(labels.max() + 1)

    def bins(starts_run: np.ndarray, order: np.ndarray) -> np.ndarray:
        # The sorted columns lie end to end, so that all their intervals are cut at once.
        before = np.zeros((order.size + 1, len(classes)), dtype=np.int64)
        np.cumsum(labels[order].reshape(-1, 1) == classes, axis=0, out=before[1:])
        edges = np.append(np.flatnonzero(starts_run), order.size)
        before = before[edges]  # the count of each class before each run
        ends = np.searchsorted(edges, np.arange(0, order.size + 1, len(labels)))
        starts, stops = ends[:-1], ends[1:]
        starts_bin = np.zeros(order.size, dtype=bool)
        while (divisible := stops - starts > 1).any():
            starts, stops = starts[divisible], stops[divisible]
            cuts, accepted = _best_cuts(before, starts, stops)
            cuts = cuts[accepted]
            starts_bin[edges[cuts]] = True
            starts, stops = np.append(starts[accepted], cuts), np.append(cuts, stops[accepted])
        return np.cumsum(starts_bin.reshape(order.shape), axis=1)

    return _binned(values, bins, _BLOCK // len(classes))


def _best_cuts(
    before: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each interval's best cut, and whether it passes the MDL test. All count in runs."""
    n_candidates = stops - starts - 1
    firsts = np.cumsum(n_candidates) - n_candidates
    interval = np.repeat(np.arange(len(starts)), n_candidates)
    cuts = np.arange(len(interval)) + (starts + 1 - firsts)[interval]
    whole = before[stops] - before[starts]
    below = before[cuts] - before[starts][interval]
    above = whole[interval] - below
    n_rows = whole.sum(axis=1)
    left = below.sum(axis=1) * entropy(below) + above.sum(axis=1) * entropy(above)
    left /= n_rows[interval]
    good = np.flatnonzero(left <= np.minimum.reduceat(left, firsts)[interval] + 1e-12)
    best = good[np.searchsorted(good, firsts)]  # the lowest of equally good cuts
    gain = entropy(whole) - left[best]

    def cost(part: np.ndarray) -> np.ndarray:
        return np.count_nonzero(part, axis=1) * entropy(part)

    delta = np.array([math.log2(3**n - 2) for n in np.count_nonzero(whole, axis=1).tolist()])
    delta -= cost(whole) - cost(below[best]) - cost(above[best])
    # The number of candidate cuts, as in WEKA; the paper has the number of rows less one.
    return cuts[best], gain > np.maximum(0.0, (np.log2(n_candidates) + delta) / n_rows)


def _binned(
    values: np.ndarray, bins: Callable[[np.ndarray, np.ndarray], np.ndarray], block: int = _BLOCK
) -> np.ndarray:
    """Apply `bins` to sorted columns, given where their runs start and their rows' order."""
    columns = np.atleast_2d(values.T)
    codes = np.empty(columns.shape, dtype=np.int64)
    step = max(1, block // len(values))
    for start in range(0, len(columns), step):
        part = np.ascontiguousarray(columns[start : start + step])
        order = np.argsort(part, axis=1)
        ascending = np.take_along_axis(part, order, axis=1)
        starts_run = np.ones(part.shape, dtype=bool)
        starts_run[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
        np.put_along_axis(codes[start : start + step], order, bins(starts_run, order), axis=1)
    return codes.T.reshape(values.shape)
