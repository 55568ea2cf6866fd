"""Information gain after MDL discretisation, for the compiled engine."""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel


class Classes(NamedTuple):
    labels: np.ndarray
    n_log_n: np.ndarray  # by count
    patterns: np.ndarray  # by the number of classes k, log2(3^k - 2)
    in_order: np.ndarray  # scratch: the labels from the column's lowest value up
    starts_value: np.ndarray  # scratch: whether each of those places has a new value
    counts: np.ndarray  # scratch: per class, in an interval and below a cut
    pending: np.ndarray  # scratch: intervals


def new_classes(labels: np.ndarray) -> Classes:
    """Prepare for labels that number the classes from 0."""
    n, k = np.arange(len(labels) + 1), np.maximum(np.arange(labels.max() + 2), 1)
    return Classes(
        labels.astype(np.uint32),
        n * np.log2(np.maximum(n, 1)),
        k * np.log2(3) + np.log2(1 - 2 * (1 / 3) ** k),
        np.empty(len(labels), np.uint32),
        np.empty(len(labels), np.bool_),
        np.empty((2, labels.max() + 1), np.uint32),
        np.empty((len(labels) + 1, 2), np.int64),
    )


@lean_kernel
def _tally(classes: Classes, start: int, stop: int) -> tuple[float, int]:
    """Count an interval's classes. Return its entropy times its length, and how many it has."""
    counts = classes.counts[0]
    for label in range(len(counts)):
        counts[label] = 0
    for label in classes.in_order[start:stop]:
        counts[label] += 1
    total, present = classes.n_log_n[stop - start], 0
    for count in counts:
        total -= classes.n_log_n[count]
        present += count > 0
    return total, present


@inline
def _best_cut(classes: Classes, start: int, stop: int) -> tuple[int, int]:
    """Return the best cut of the interval last tallied, and the number of candidates."""
    above, below, table = classes.counts[0], classes.counts[1], classes.n_log_n
    for label in range(len(below)):
        below[label] = 0
    # Moving a row across the cut changes two terms of the entropy, so `moved` tracks their sum.
    best, least, n_candidates, moved = -1, np.inf, 0, 0.0
    for cut in range(start + 1, stop):
        label = classes.in_order[cut - 1]
        moved += (table[below[label] + 1] - table[below[label]]) - (
            table[above[label]] - table[above[label] - 1]
        )
        below[label] += 1
        above[label] -= 1
        if classes.starts_value[cut]:
            n_candidates += 1
            left = table[cut - start] + table[stop - cut] - moved
            if left < least - 1e-12 * (stop - start):
                best, least = cut, left
    return best, n_candidates


@lean_kernel
def mdl_gain(classes: Classes, levels: np.ndarray, order: np.ndarray) -> float:
    """Return a column's gain in bits, given its rows from the lowest value up."""
    for place in range(len(order)):
        classes.in_order[place] = classes.labels[order[place]]
        classes.starts_value[place] = levels[order[place]] != levels[order[max(place - 1, 0)]]
    pending, top, gained = classes.pending, 1, 0.0
    pending[0, 0], pending[0, 1] = 0, len(order)
    while top:
        top -= 1
        start, stop = pending[top, 0], pending[top, 1]
        whole, k = _tally(classes, start, stop)
        cut, n_candidates = _best_cut(classes, start, stop) if k > 1 else (-1, 0)
        if cut < 0:
            continue
        below, k_below = _tally(classes, start, cut)
        above, k_above = _tally(classes, cut, stop)
        delta = classes.patterns[k] - k * whole / (stop - start)
        delta += k_below * below / (cut - start) + k_above * above / (stop - cut)
        if whole - below - above > max(np.log2(n_candidates) + delta, 0.0):
            gained += whole - below - above
            pending[top, 1], pending[top + 1, 0], pending[top + 1, 1] = cut, cut, stop
            top += 2
    return gained / len(order)
