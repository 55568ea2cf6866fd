"""Entropy and information gain of discrete values, in bits."""

import numpy as np


def entropy(counts: np.ndarray) -> np.ndarray:
    """Return the entropy of each distribution of whole counts along the last axis."""
    totals = counts.sum(axis=-1)
    return _total_entropy(counts) / np.maximum(totals, 1)


def information_gain(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the mutual information of each column of `codes` with `labels`.

    Both hold small non-negative integers; `codes` has shape (rows, columns).
    """
    n_rows, n_columns = codes.shape
    shape = (n_columns, int(codes.max()) + 1, int(labels.max()) + 1)
    cells = (np.arange(n_columns) * shape[1] + codes) * shape[2] + labels[:, None]
    counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
    conditional = _total_entropy(counts).sum(axis=1) / n_rows
    return np.maximum(entropy(np.bincount(labels)) - conditional, 0.0)


def _total_entropy(counts: np.ndarray) -> np.ndarray:
    """Entropy times the total count: N log N less the sum of n log n."""
    totals = counts.sum(axis=-1)
    n = np.arange(totals.max() + 1)
    n_log_n = n * np.log2(np.maximum(n, 1))
    return n_log_n[totals] - n_log_n[counts].sum(axis=-1)
