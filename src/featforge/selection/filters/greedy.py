"""JMI, mRMR and CMIM.

Each starts with the column that has the most information on the class y. They differ in the merit
of a candidate c, given the columns s that are taken.
"""

from collections.abc import Callable

import numpy as np

from featforge.information.discrete_table import DiscreteTable
from featforge.information.discretisation import equal_frequency_bins
from featforge.selection.filters.inputs import frequency_codes, whole_number
from featforge.selection.filters.ties import first_best


def jmi_ranking(
    X: np.ndarray, labels: np.ndarray, bins: int = 5, size: int | None = None
) -> list[int]:
    """Rank by the sum over s of I(c, s; y)."""
    # Stored selections rest on these bins, which can merge a discrete column's rare values.
    codes = equal_frequency_bins(X, min(whole_number("bins", bins, 2), len(X)))
    table = DiscreteTable(codes)
    total = np.zeros(X.shape[1])

    def merits(taken: list[int]) -> np.ndarray:
        return np.add(total, table.joint_information(codes[:, taken[-1]], labels), out=total)

    return _greedy(table.information(labels), merits, size)


def mrmr_ranking(
    X: np.ndarray, labels: np.ndarray, bins: int = 5, size: int | None = None
) -> list[int]:
    """Rank by I(c; y) less the mean over s of I(c; s)."""
    codes = frequency_codes(X, bins)
    table = DiscreteTable(codes)
    relevance, redundancy = table.information(labels), np.zeros(X.shape[1])

    def merits(taken: list[int]) -> np.ndarray:
        np.add(redundancy, table.information(codes[:, taken[-1]]), out=redundancy)
        return relevance - redundancy / len(taken)

    return _greedy(relevance, merits, size)


def cmim_ranking(
    X: np.ndarray, labels: np.ndarray, bins: int = 5, size: int | None = None
) -> list[int]:
    """Rank by the least over s of I(c; y | s)."""
    codes = frequency_codes(X, bins)
    table = DiscreteTable(codes)
    relevance, least = table.information(labels), np.full(X.shape[1], np.inf)

    def merits(taken: list[int]) -> np.ndarray:
        conditional = table.joint_information(codes[:, taken[-1]], labels) - relevance[taken[-1]]
        return np.minimum(least, conditional, out=least)

    return _greedy(relevance, merits, size)


def _greedy(
    relevance: np.ndarray, merits: Callable[[list[int]], np.ndarray], size: int | None
) -> list[int]:
    """Take the best column again and again. `merits` is called once after each is taken."""
    taken = [first_best(relevance)]
    free = np.ones(len(relevance), dtype=bool)
    for _ in relevance[1:size]:
        free[taken[-1]] = False
        taken.append(first_best(np.where(free, merits(taken), -np.inf)))
    return taken
