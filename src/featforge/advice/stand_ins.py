"""Columns that could stand in for a chosen one, as they hold much the same information."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from featforge.advice.question import Question, Subset
from featforge.selection.encoding import as_numbers

# As much as two columns with a correlation of about 0.65 have.
LEAST_SIMILARITY = 0.4
_MOST_VALUES = 30


class StandIn(NamedTuple):
    """A column that is much like a chosen one."""

    column: int
    #: The share of either's variance that the other predicts, whichever is larger.
    similarity: float
    #: How much of the chosen column's gain the subset keeps with this one in its place.
    retained: float


def stand_ins(
    question: Question, chosen: Subset, loss: Callable[[Subset], float], folds: np.ndarray
) -> dict[int, list[StandIn]]:
    """Return each chosen column's stand-ins, best first. `folds` numbers each row's fold."""
    found = {}
    for column, alike in zip(chosen, similarities(question, chosen, folds), strict=True):
        rest = tuple(other for other in chosen if other != column)
        gain = loss(rest) - loss(chosen)
        own = []
        for other in np.setdiff1d(np.flatnonzero(alike >= LEAST_SIMILARITY), chosen).tolist():
            kept = loss(rest) - loss(tuple(sorted((*rest, other))))
            # A column that gains nothing loses nothing by a swap.
            retained = min(max(kept / gain, 0.0), 1.0) if gain > 0 else 1.0
            own.append(StandIn(other, float(alike[other]), retained))
        found[column] = sorted(own, key=lambda s: (-round(s.retained, 2), -s.similarity))
    return found


def similarities(question: Question, chosen: Subset, folds: np.ndarray) -> np.ndarray:
    """Return how alike each chosen column is to every column, by any curve, in either direction.

    One column is cut into bins, and a bin's mean in the other folds predicts the other's rank. So
    neither many values nor a few large groups make a likeness.
    """
    numbers = as_numbers(question.X, np.arange(len(folds)))
    n_bins = int(np.clip(np.sqrt(len(folds)), 4, _MOST_VALUES))
    ranks = (rankdata(numbers, axis=0) - 0.5) / len(folds)
    bins, values = [], []
    for own, rank, nominal in zip(numbers.T, ranks.T, question.nominal, strict=True):
        _, codes, counts = np.unique(own, return_inverse=True, return_counts=True)
        bins.append(codes if nominal or len(counts) <= n_bins else (rank * n_bins).astype(int))
        commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES] if nominal else None
        values.append(rank[:, None] if commonest is None else codes[:, None] == commonest)

    every, few = _Predicted(values, folds), _Predicted([values[c] for c in chosen], folds)
    from_chosen = np.array([every.by(bins[column]) for column in chosen])
    return np.maximum(from_chosen, np.array([few.by(own) for own in bins]).T)


class _Predicted:
    """Some columns to predict. Each is its ranks, or the indicators of its values."""

    def __init__(self, columns: list[np.ndarray], folds: np.ndarray) -> None:
        self._starts = np.cumsum([0, *(column.shape[1] for column in columns[:-1])])
        values = np.hstack(columns, dtype=float)
        self._values, self._folds = values - values.mean(axis=0), folds
        self._totals = self._squares(self._values)

    def by(self, bins: np.ndarray) -> np.ndarray:
        """Return the share of each one's variance that the bins predict in held-out folds."""
        cells = (self._folds, bins)
        counts = np.zeros((self._folds.max() + 1, bins.max() + 1, 1))
        sums = np.zeros((*counts.shape[:2], self._values.shape[1]))
        np.add.at(counts, cells, 1)
        np.add.at(sums, cells, self._values)
        means = (sums.sum(axis=0) - sums) / np.maximum(counts.sum(axis=0) - counts, 1)
        errors = self._squares(self._values - means[cells])
        varies = self._totals > 1e-12
        return 1 - np.divide(errors, self._totals, out=np.ones_like(errors), where=varies)

    def _squares(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.sum(values**2, axis=0), self._starts)
