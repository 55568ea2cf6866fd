"""Ranks and correlations of columns."""

import numpy as np


def centred_ranks(X: np.ndarray) -> np.ndarray:
    """Return each column's ranks less their mean. Tied values share the mean of their ranks."""
    ranks = np.empty(X.shape)
    for position, column in enumerate(X.T):
        _, values, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranks[:, position] = (np.cumsum(counts) - counts / 2 - len(X) / 2)[values]
    return ranks


def unit_columns(X: np.ndarray) -> np.ndarray:
    """Centre each column and give it length 1, or 0 if it is constant."""
    # Scaling first keeps the squares of huge or tiny values within range.
    if np.abs(X).max(initial=0) > 1e307:
        X = X / 2
    span = np.ptp(X, axis=0)
    scaled = (X - X.min(axis=0)) / np.where(span > 0, span, 1)
    centred = scaled - scaled.mean(axis=0)
    return centred / np.where(span > 0, np.linalg.norm(centred, axis=0), 1)


def correlations(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return the absolute Pearson correlation of each column of `A` with each of `B`."""
    # einsum doesn't go through BLAS, whose sums depend on its number of threads.
    return np.minimum(np.abs(np.einsum("ra,rb->ab", unit_columns(A), unit_columns(B))), 1.0)


def sibling_correlations(ranks: np.ndarray) -> np.ndarray:
    """Return each column's largest absolute correlation with another."""
    return np.max(
        correlations(ranks, ranks), axis=1, where=~np.eye(ranks.shape[1], dtype=bool), initial=0.0
    )
