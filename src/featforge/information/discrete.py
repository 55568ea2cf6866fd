"""Entropy and information of discrete values, in bits, and the bins that make numbers discrete."""

import math
from collections.abc import Callable

import numpy as np


def entropy(counts: np.ndarray) -> np.ndarray:
    """Return the entropy of each distribution of whole counts along the last axis."""
    totals = counts.sum(axis=-1)
    n = np.arange(totals.max() + 1)
    n_log_n = n * np.log2(np.maximum(n, 1))
    return (n_log_n[totals] - n_log_n[counts].sum(axis=-1)) / np.maximum(totals, 1)


# --- Every column of a table against one more variable ---

# Columns are counted together, about this many cells at a time, so that the counts stay in cache.
_COUNTED_CELLS = 30_000


class DiscreteTable:
    """Columns of small non-negative integers, laid out to be counted again and again."""

    def __init__(self, codes: np.ndarray) -> None:
        self._n_rows, n_columns = codes.shape
        self._n_levels = int(codes.max(initial=0)) + 1
        step = max(1, _COUNTED_CELLS // max(self._n_rows, self._n_levels**2))
        blocks = (codes.T[start : start + step] for start in range(0, n_columns, step))
        self._cells = [block * len(block) + np.arange(len(block))[:, None] for block in blocks]
        n = np.arange(self._n_rows + 1)
        self._terms = -n / self._n_rows * np.log2(np.maximum(n, 1) / self._n_rows)
        self.entropy = self.joint_entropy(np.zeros(self._n_rows, dtype=np.int64))

    def joint_entropy(self, other: np.ndarray) -> np.ndarray:
        """Return H(c, other) for each column c."""
        other = np.cumsum(np.bincount(other) > 0)[other] - 1  # spares counting absent values
        n_values = int(other.max()) + 1
        entropies = [np.empty(0)]
        for cells in self._cells:
            size = self._n_levels * len(cells)
            counts = np.bincount((cells + other * size).ravel(), minlength=n_values * size)
            entropies.append(self._terms[counts].reshape(-1, len(cells)).sum(axis=0))
        return np.concatenate(entropies)

    def information(self, other: np.ndarray) -> np.ndarray:
        """Return I(c; other) for each column c."""
        return self.entropy + self._entropy_of(other) - self.joint_entropy(other)

    def joint_information(self, partner: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return I(c, partner; labels) for each column c."""
        both = partner * (labels.max() + 1) + labels
        return self.joint_entropy(partner) + self._entropy_of(labels) - self.joint_entropy(both)

    def symmetrical_uncertainty(self, other: np.ndarray) -> np.ndarray:
        """Return 2 I(c; other) / (H(c) + H(other)) for each column c, or 0 if both are constant."""
        total = self.entropy + self._entropy_of(other)
        return 2 * self.information(other) / np.where(total > 0, total, 1)

    def _entropy_of(self, values: np.ndarray) -> float:
        return float(self._terms[np.bincount(values)].sum())


# --- Bins. Equal values always share one ---
# Each function takes one column or a table of them, and returns bins from 0 in the same shape.

# Columns are binned together, about this many cells at a time.
_BINNED_CELLS = 100_000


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

    return _binned(values, bins, _BINNED_CELLS // len(classes))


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
    values: np.ndarray,
    bins: Callable[[np.ndarray, np.ndarray], np.ndarray],
    block: int = _BINNED_CELLS,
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


def mdl_information_gain(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each column's information gain in bits, after MDL discretisation."""
    return np.maximum(DiscreteTable(mdl_bins(X, labels)).information(labels), 0.0)
