"""ReliefF, a row at a time. skrebate holds every distance, and loops over the cells in Python."""

import numpy as np
from scipy.spatial.distance import cdist

from featforge._errors import InputError
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import by_merit


def relieff(given: Given, seed: int, *, n_neighbors: int = 10) -> Choice:
    if type(n_neighbors) is not int or n_neighbors < 1:
        raise InputError(f"`n_neighbors` must be a whole number of 1 or more, not {n_neighbors!r}")
    return by_merit(given, relief_weights(given.X, given.y, given.task, n_neighbors))


def relief_weights(X: np.ndarray, y: np.ndarray, task: str, n_neighbors: int) -> np.ndarray:
    """Return how much more each column differs from a row's nearest misses than from its hits.

    A hit has the row's class, and the misses of each other class count by that class's share. In
    regression, as in skrebate, a hit's target is within a standard deviation of the row's. A
    constant column gets NaN.

    References
    ----------
    Kononenko (1994). Estimating attributes: analysis and extensions of RELIEF. ECML.
    """
    spans = np.ptp(X, axis=0)
    X = np.ascontiguousarray((X - X.min(axis=0)) / np.where(spans > 0, spans, 1))
    deviation = y.std(ddof=1)
    weights = np.zeros(X.shape[1])
    for i, row in enumerate(X):
        others = np.argsort(cdist(row[None], X, "cityblock")[0], kind="stable")
        others = others[others != i]
        if task == "regression":
            classes, own = (np.abs(y[others] - y[i]) >= deviation).astype(int), 0
        else:
            classes, own = y[others], y[i]
        counts = np.bincount(classes)
        for label in np.flatnonzero(counts):
            share = -1 if label == own else counts[label] / np.count_nonzero(classes != own)
            weights += share * np.abs(X[others[classes == label][:n_neighbors]] - row).mean(axis=0)
    return np.where(spans > 0, weights / len(X), np.nan)
