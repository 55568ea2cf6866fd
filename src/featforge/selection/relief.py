"""ReliefF, a row at a time. skrebate holds every distance, and loops over the cells in Python."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from featforge._errors import whole_number
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import by_merit, first_best, knn_scorer

_NEIGHBOURS = (10, 3, 30, 100)  # Kononenko's value is first, so it wins ties


def relieff(given: Given, seed: int, *, n_neighbors: int | None = None) -> Choice:
    sizes = _NEIGHBOURS if n_neighbors is None else [whole_number("n_neighbors", n_neighbors)]
    choices = [by_merit(given, w) for w in relief_weights(given.X, given.y, given.task, sizes)]
    if n_neighbors:
        return choices[0]
    scorer = knn_scorer(given)
    subsets = [sorted(choice.columns) for choice in choices]
    return choices[first_best(np.array([scorer.adding(tuple(s[:-1]), s[-1:])[0] for s in subsets]))]


def relief_weights(X: np.ndarray, y: np.ndarray, task: str, sizes: Sequence[int]) -> np.ndarray:
    """Return how much more each column differs from a row's nearest misses than from its hits.

    There is a row of weights for each number of neighbours in `sizes`.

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
    weights = np.zeros((len(sizes), X.shape[1]))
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
            gaps = np.abs(X[others[classes == label][: max(sizes)]] - row)
            weights += [share * gaps[:size].mean(axis=0) for size in sizes]
    return np.where(spans > 0, weights / len(X), np.nan)
