"""The two filters that rank columns: information gain and JMI."""

import numpy as np

from featforge._errors import InputError
from featforge.information.discretisation import equal_frequency_bins, mdl_bins
from featforge.information.entropy import information_gain

# Merits this close differ by rounding alone, as a column's and its mirror image's do.
_TIE = 1e-10


def mdl_information_gain(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each column's information gain in bits, after MDL discretisation."""
    return information_gain(np.column_stack([mdl_bins(column, labels) for column in X.T]), labels)


def information_gain_ranking(X: np.ndarray, labels: np.ndarray) -> list[int]:
    """Return the columns from the highest gain down, the lowest index first among equals."""
    gains = mdl_information_gain(X, labels)
    ranking = []
    for _ in gains:
        ranking.append(_first_best(gains))
        gains[ranking[-1]] = -np.inf
    return ranking


def jmi_ranking(X: np.ndarray, labels: np.ndarray, bins: int = 5) -> list[int]:
    """Return the columns in the order that greedy joint mutual information takes them.

    The first has the most information on the class. Each later one, c, has the largest sum of
    I(c, s; class) over the columns s before it.

    References
    ----------
    Yang and Moody (1999). Data visualization and feature selection: new algorithms for
    nongaussian data. NIPS.
    """
    if not isinstance(bins, int) or bins < 2:
        raise InputError(f"`bins` must be a whole number of 2 or more, not {bins!r}")
    codes = np.column_stack([equal_frequency_bins(column, bins) for column in X.T])
    ranking = [_first_best(information_gain(codes, labels))]
    rest = np.delete(np.arange(X.shape[1]), ranking)
    merits = np.zeros(len(rest))
    while rest.size:
        merits += information_gain(codes[:, rest] * bins + codes[:, ranking[-1:]], labels)
        best = _first_best(merits)
        ranking.append(int(rest[best]))
        rest, merits = np.delete(rest, best), np.delete(merits, best)
    return ranking


def _first_best(merits: np.ndarray) -> int:
    return int(np.argmax(merits >= merits.max() - _TIE))
