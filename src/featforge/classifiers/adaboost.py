"""AdaBoost.M1 on decision stumps, with the behaviour of WEKA's."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from featforge.classifiers.base import TableClassifier, check_count
from featforge.classifiers.stumps import best_stump
from featforge.classifiers.table import NUMERIC, Table

SMALL = 1e-6  # an error this close to 0 or to a half counts as that


class Test(NamedTuple):
    """A stump's question. Its three branches are yes, no and missing."""

    column: int
    point: float
    numeric: bool

    def branches(self, values: np.ndarray) -> np.ndarray:
        if self.column < 0:
            return np.full(values.shape[1], 2)
        column = values[self.column]
        no = column > self.point if self.numeric else column != self.point
        return np.where(np.isnan(column), 2, no)


class Stump(NamedTuple):
    """One round's classifier."""

    test: Test
    shares: np.ndarray  # (branches, classes)
    vote: float


class AdaBoostM1(TableClassifier):
    """AdaBoost.M1 by reweighting, on stumps with a third branch for missing values.

    Parameters
    ----------
    n_estimators : int, default=10
        The most rounds. Boosting ends early at a stump whose error is 0, or a half or more.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.

    References
    ----------
    Y. Freund and R. Schapire, "A decision-theoretic generalization of on-line learning and
    an application to boosting", 1997.
    """

    def __init__(self, *, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators

    def _learn(self, table: Table) -> list[Stump]:
        weights = np.ones(len(table.labels))
        stumps: list[Stump] = []
        for _ in range(check_count("n_estimators", self.n_estimators)):
            test, shares = _fit_stump(table, weights)
            wrong = shares.argmax(axis=1)[test.branches(table.values)] != table.labels
            error = weights[wrong].sum() / weights.sum()
            if not SMALL < error < 0.5 - SMALL:
                return stumps or [Stump(test, shares, 1.0)]
            odds = (1 - error) / error
            stumps.append(Stump(test, shares, np.log(odds)))
            weights[wrong] *= odds
            weights /= weights.mean()
        return stumps

    def _probabilities(self, model: list[Stump], values: np.ndarray) -> np.ndarray:
        if len(model) == 1:
            return model[0].shares[model[0].test.branches(values)]
        votes = np.zeros((values.shape[1], model[0].shares.shape[1]))
        for test, shares, vote in model:
            votes[np.arange(len(votes)), shares.argmax(axis=1)[test.branches(values)]] += vote
        return softmax(votes, axis=1)


def _fit_stump(table: Table, weights: np.ndarray) -> tuple[Test, np.ndarray]:
    histogram = np.zeros((table.levels.shape[1], table.n_classes))
    column, point = best_stump(table, weights, histogram, np.zeros((3, table.n_classes)))
    test = Test(column, point, column >= 0 and table.arity[column] == NUMERIC)
    cells = test.branches(table.values) * table.n_classes + table.labels
    counts = np.bincount(cells, weights, 3 * table.n_classes).reshape(3, -1)
    counts[~counts.any(axis=1)] = counts.sum(axis=0)
    return test, counts / counts.sum(axis=1, keepdims=True)
