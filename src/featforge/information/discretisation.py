"""Turning a numeric column into bins. Equal values always share a bin."""

import math

import numpy as np

from featforge.information.entropy import entropy


def equal_frequency_bins(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Return each value's bin, from 0. A run of equal values goes where its middle falls."""
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    twice_middle = 2 * np.cumsum(counts) - counts
    return (twice_middle * n_bins // (2 * len(values)))[positions]


def mdl_bins(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each value's bin, from 0, under Fayyad and Irani's supervised discretisation.

    References
    ----------
    Fayyad and Irani (1993). Multi-interval discretization of continuous-valued attributes for
    classification learning. IJCAI.
    """
    distinct, positions = np.unique(values, return_inverse=True)
    counts = np.zeros((len(distinct), labels.max() + 1), dtype=np.int64)
    np.add.at(counts, (positions, labels), 1)
    starts_bin = np.zeros(len(distinct), dtype=bool)
    intervals = [(0, len(distinct))]
    while intervals:
        start, stop = intervals.pop()
        cut = _accepted_cut(counts[start:stop])
        if cut is not None:
            starts_bin[start + cut] = True
            intervals += [(start, start + cut), (start + cut, stop)]
    return np.cumsum(starts_bin)[positions]


def _accepted_cut(counts: np.ndarray) -> int | None:
    """Return how many distinct values lie below the best cut, if it passes the MDL test."""
    n_candidates = len(counts) - 1
    if n_candidates == 0:
        return None
    whole = counts.sum(axis=0)
    below = np.cumsum(counts[:-1], axis=0)
    above = whole - below
    n_rows = whole.sum()
    left = (below.sum(axis=1) * entropy(below) + above.sum(axis=1) * entropy(above)) / n_rows
    best = int(np.argmax(left <= left.min() + 1e-12))  # the lowest of equally good cuts
    gain = entropy(whole) - left[best]

    def cost(part: np.ndarray) -> float:
        return float(np.count_nonzero(part) * entropy(part))

    delta = math.log2(3 ** int(np.count_nonzero(whole)) - 2)
    delta -= cost(whole) - cost(below[best]) - cost(above[best])
    # The number of candidate cuts, as in WEKA; the paper has the number of rows less one.
    return best + 1 if gain > max(0.0, (math.log2(n_candidates) + delta) / n_rows) else None
