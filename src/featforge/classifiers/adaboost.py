"""AdaBoost.M1 on decision stumps, with the behaviour of WEKA's."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from featforge._errors import whole_number
from featforge._jit import inline, lean_kernel
from featforge.classifiers.table import MISSING, NUMERIC, Table, TableClassifier

SMALL = 1e-6  # an error this close to 0 or to a half counts as that


class Split(NamedTuple):
    """A stump's test of one column. Its three branches are yes, no and missing."""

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

    test: Split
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
        for _ in range(whole_number("n_estimators", self.n_estimators)):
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


def _fit_stump(table: Table, weights: np.ndarray) -> tuple[Split, np.ndarray]:
    histogram = np.zeros((table.levels.shape[1], table.n_classes))
    column, point = best_stump(table, weights, histogram, np.zeros((3, table.n_classes)))
    test = Split(column, point, column >= 0 and table.arity[column] == NUMERIC)
    cells = test.branches(table.values) * table.n_classes + table.labels
    counts = np.bincount(cells, weights, 3 * table.n_classes).reshape(3, -1)
    counts[~counts.any(axis=1)] = counts.sum(axis=0)
    return test, counts / counts.sum(axis=1, keepdims=True)


# --- The search for the stump with the least entropy ---

ROUNDING = 1e-10  # per row: entropies closer than this are tied, and the first stump wins


@inline
def _w_log_w(weight: float) -> float:
    return weight * np.log(weight) if weight > 0 else 0.0


@lean_kernel
def stump_entropy(sides: np.ndarray) -> float:
    """Return the entropy times the weight, given class weights: (first branch, known, missing)."""
    entropy = first = second = missing = 0.0
    for label in range(sides.shape[1]):
        rest = sides[1, label] - sides[0, label]
        entropy -= _w_log_w(sides[0, label]) + _w_log_w(rest) + _w_log_w(sides[2, label])
        first += sides[0, label]
        second += rest
        missing += sides[2, label]
    return entropy + _w_log_w(first) + _w_log_w(second) + _w_log_w(missing)


@lean_kernel
def best_stump(
    table: Table, weights: np.ndarray, histogram: np.ndarray, sides: np.ndarray
) -> tuple[int, float]:
    """Return a column and its threshold, or the nominal value that it sets against the rest.

    The column is -1 if none can be tested. `histogram` (levels, classes) and `sides`
    (3, classes) are scratch space; the first is all zero before and after.
    """
    best, point, least = -1, 0.0, np.inf
    for column in range(len(table.codes)):
        numeric = table.arity[column] == NUMERIC
        for label in range(table.n_classes):
            sides[0, label] = sides[1, label] = sides[2, label] = 0.0
        n_levels = 0 if numeric else table.arity[column]
        for row in range(len(weights)):
            code, label = table.codes[column, row], table.labels[row]
            sides[2 if code == MISSING else 1, label] += weights[row]
            if code != MISSING:
                histogram[code, label] += weights[row]
                n_levels = max(n_levels, code + 1)
        previous = np.nan
        for code in range(n_levels):
            level, weight = table.levels[column, code], 0.0
            for label in range(table.n_classes):
                weight += histogram[code, label]
                if not numeric:
                    sides[0, label] = histogram[code, label]
            candidate = previous / 2 + level / 2 if numeric else level
            if not numeric or (weight > 0 and not np.isnan(previous)):
                entropy = stump_entropy(sides)
                if entropy < least - ROUNDING * len(weights):
                    best, point, least = column, candidate, entropy
            if weight > 0:
                previous = level
            for label in range(table.n_classes):
                sides[0, label] += histogram[code, label]
                histogram[code, label] = 0.0
    return best, point
