"""The search for the decision stump with the least entropy."""

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.classifiers.table import MISSING, NUMERIC, Table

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
