"""The filters that rest on information: information gain, JMI, mRMR, CMIM, CFS and FCBF."""

from collections.abc import Callable
from functools import cache
from numbers import Real

import numpy as np

from featforge._errors import InputError, whole_number
from featforge.information.discrete import (
    DiscreteTable,
    distinct_values,
    equal_frequency_bins,
    mdl_bins,
    mdl_information_gain,
)
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import TIE, cut, depth, first_best, highest_first

# --- The bins that they count in ---

# Where no `bins` says otherwise, a column with no more values than this is discrete already.
_FEW_VALUES = 10
# MDL's test charges for each class, so with more of them it cuts few columns of a short table.
_MDL_CLASSES = 3


def _classes(given: Given, bins: int = _MDL_CLASSES) -> np.ndarray:
    return frequency_codes(given.y, bins) if given.task == "regression" else given.y


def frequency_codes(values: np.ndarray, bins: int) -> np.ndarray:
    """Return bins of equal frequency. A column with `bins` values or fewer keeps them all."""
    bins = min(whole_number("bins", bins, 2), len(values))
    own = distinct_values(values)
    return np.where(own.max(axis=0) < bins, own, equal_frequency_bins(values, bins))


def mdl_codes(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return MDL's bins. A column that is discrete already keeps its values."""
    codes = distinct_values(X)
    numeric = codes.max(axis=0) >= _FEW_VALUES
    codes[:, numeric] = mdl_bins(X[:, numeric], labels)
    return codes


# --- Information gain, which judges each column alone ---


def ranking(given: Given, seed: int) -> Choice:
    return cut(given, information_gain_ranking(given.X, _classes(given), depth(given)))


def information_gain_ranking(
    X: np.ndarray, labels: np.ndarray, size: int | None = None
) -> list[int]:
    """Return the columns from the highest gain down."""
    return highest_first(mdl_information_gain(X, labels), size)


# --- JMI, mRMR and CMIM ---
# Each starts with the column that has the most information on the class y. They differ in the merit
# of a candidate c, given the columns s that are taken.


def jmi(given: Given, seed: int, *, bins: int = 5) -> Choice:
    """Rank by the sum over s of I(c, s; y)."""
    # Stored selections rest on these bins, which can merge a discrete column's rare values.
    codes = equal_frequency_bins(given.X, min(whole_number("bins", bins, 2), len(given.X)))
    table, labels = DiscreteTable(codes), _classes(given, bins)
    total = np.zeros(codes.shape[1])

    def merits(taken: list[int]) -> np.ndarray:
        return np.add(total, table.joint_information(codes[:, taken[-1]], labels), out=total)

    return _greedy(given, table.information(labels), merits)


def mrmr(given: Given, seed: int, *, bins: int = 5) -> Choice:
    """Rank by I(c; y) less the mean over s of I(c; s)."""
    codes = frequency_codes(given.X, bins)
    table = DiscreteTable(codes)
    relevance, redundancy = table.information(_classes(given, bins)), np.zeros(codes.shape[1])

    def merits(taken: list[int]) -> np.ndarray:
        np.add(redundancy, table.information(codes[:, taken[-1]]), out=redundancy)
        return relevance - redundancy / len(taken)

    return _greedy(given, relevance, merits)


def cmim(given: Given, seed: int, *, bins: int = 5) -> Choice:
    """Rank by the least over s of I(c; y | s)."""
    codes = frequency_codes(given.X, bins)
    table, labels = DiscreteTable(codes), _classes(given, bins)
    relevance, least = table.information(labels), np.full(codes.shape[1], np.inf)

    def merits(taken: list[int]) -> np.ndarray:
        conditional = table.joint_information(codes[:, taken[-1]], labels) - relevance[taken[-1]]
        return np.minimum(least, conditional, out=least)

    return _greedy(given, relevance, merits)


def _greedy(
    given: Given, relevance: np.ndarray, merits: Callable[[list[int]], np.ndarray]
) -> Choice:
    """Take the best column again and again. `merits` is called once after each is taken."""
    taken = [first_best(relevance)]
    free = np.ones(len(relevance), dtype=bool)
    for _ in range(1, depth(given)):
        free[taken[-1]] = False
        taken.append(first_best(np.where(free, merits(taken), -np.inf)))
    return cut(given, taken)


# --- CFS and FCBF, which measure correlation by symmetrical uncertainty (SU) between MDL's bins ---

# Hall's search ends after this many subsets in a row that are no better than the best.
_PATIENCE = 5


class _Correlations:
    """The SU of the columns that have two bins or more. The others say nothing."""

    def __init__(self, given: Given) -> None:
        labels = _classes(given)
        codes = mdl_codes(given.X, labels)
        self.columns = np.flatnonzero(codes.any(axis=0))
        self._codes = codes[:, self.columns]
        self._table = DiscreteTable(self._codes)
        self.with_class = self._table.symmetrical_uncertainty(labels)
        self.with_column = cache(lambda c: self._table.symmetrical_uncertainty(self._codes[:, c]))

    def merits_of_children(self, subset: list[int]) -> np.ndarray:
        """Return CFS's merit of `subset` with each other column added.

        A subset's merit is the sum of its columns' SU with the class, over the root of the sum of
        their SU with each other and themselves.
        """
        shared = sum((self.with_column(c) for c in subset), np.zeros(len(self.columns)))
        relevance = self.with_class[subset].sum() + self.with_class
        merits = relevance / np.sqrt(shared[subset].sum() + 2 * shared + 1)
        merits[subset] = -np.inf
        return merits


def cfs(given: Given, seed: int) -> Choice:
    """Search best first or, told k, add the column that gives the best merit until there are k."""
    su = _Correlations(given)
    if given.k is None:
        columns = _best_first(su, given.max_features)
        return Choice(columns, columns or None)
    taken: list[int] = []
    for _ in su.columns[: given.k]:
        taken.append(first_best(su.merits_of_children(taken)))
    uncut = np.setdiff1d(np.arange(given.X.shape[1]), su.columns)
    return cut(given, [*su.columns[taken], *uncut][: given.k])


def _best_first(su: _Correlations, size: int | None) -> list[int]:
    """Return the best subset that a best-first forward search meets, in the order it was built.

    No subset grows past `size`.
    """
    if not su.columns.size:
        return []
    parents: list[list[int]] = [[]]
    children = [su.merits_of_children([])]  # -inf once a child has been visited
    tops = [children[0].max()]
    visited = set()
    best: list[int] = []
    record, stale = 0.0, 0
    while stale < _PATIENCE and max(tops) > -np.inf:
        parent = first_best(np.array(tops))
        column = first_best(children[parent])
        subset, merit = [*parents[parent], column], children[parent][column]
        children[parent][column] = -np.inf
        tops[parent] = children[parent].max()
        if frozenset(subset) in visited:
            continue
        visited.add(frozenset(subset))
        if merit > record + TIE:
            best, record, stale = subset, merit, 0
        else:
            stale += 1
        if len(subset) != size:
            parents.append(subset)
            children.append(su.merits_of_children(subset))
            tops.append(children[-1].max())
    return su.columns[best].tolist()


def fcbf(given: Given, seed: int, *, threshold: float = 0.0) -> Choice:
    """Keep the predominant columns, from the highest SU with the class down.

    Each one that is kept drops the columns whose SU with it is at least their SU with the class.
    """
    if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
        raise InputError(f"`threshold` must be a number from 0 to 1, not {threshold!r}")
    su = _Correlations(given)
    left = (su.with_class > TIE) & (su.with_class >= threshold - TIE)
    kept: list[int] = []
    while left.any() and len(kept) != given.max_features:
        kept.append(first_best(np.where(left, su.with_class, -np.inf)))
        left &= su.with_column(kept[-1]) < su.with_class - TIE  # drops itself too: its SU is 1
    columns = su.columns[kept].tolist()
    return Choice(columns, columns or None)
