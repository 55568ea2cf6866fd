"""CFS and FCBF, which measure correlation by symmetrical uncertainty (SU) between MDL's bins."""

from functools import cache
from numbers import Real

import numpy as np

from featforge._errors import InputError
from featforge.information.discrete_table import DiscreteTable
from featforge.selection.filters.inputs import mdl_codes
from featforge.selection.filters.ties import TIE, first_best

# Hall's search ends after this many subsets in a row that are no better than the best.
_PATIENCE = 5


class _Correlations:
    """The SU of the columns that have two bins or more. The others say nothing."""

    def __init__(self, X: np.ndarray, labels: np.ndarray) -> None:
        codes = mdl_codes(X, labels)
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


def cfs_ranking(X: np.ndarray, labels: np.ndarray, size: int) -> list[int]:
    """Return `size` columns, each the one that gives the best merit with those before it."""
    su = _Correlations(X, labels)
    taken: list[int] = []
    for _ in su.columns[:size]:
        taken.append(first_best(su.merits_of_children(taken)))
    uncut = np.setdiff1d(np.arange(X.shape[1]), su.columns)
    return np.concatenate([su.columns[taken], uncut])[:size].tolist()


def cfs_subset(X: np.ndarray, labels: np.ndarray, size: int | None = None) -> list[int]:
    """Return the best subset that a best-first forward search meets, in the order it was built.

    No subset grows past `size`.
    """
    su = _Correlations(X, labels)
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


def fcbf_subset(
    X: np.ndarray, labels: np.ndarray, threshold: float = 0.0, size: int | None = None
) -> list[int]:
    """Return the predominant columns, from the highest SU with the class down.

    Each one that is kept drops the columns whose SU with it is at least their SU with the class.
    """
    if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
        raise InputError(f"`threshold` must be a number from 0 to 1, not {threshold!r}")
    su = _Correlations(X, labels)
    left = (su.with_class > TIE) & (su.with_class >= threshold - TIE)
    kept: list[int] = []
    while left.any() and len(kept) != size:
        kept.append(first_best(np.where(left, su.with_class, -np.inf)))
        left &= su.with_column(kept[-1]) < su.with_class - TIE  # drops itself too: its SU is 1
    return su.columns[kept].tolist()
