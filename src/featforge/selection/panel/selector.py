"""The panel as a scikit-learn selector, and as the built-in `panel`."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from featforge._errors import InputError, whole_number
from featforge._seeds import integer_seed
from featforge.selection.base import TableSelector
from featforge.selection.contract import Choice, Given
from featforge.selection.panel.panel import Panel
from featforge.selection.panel.size import TOLERANCE, own_size
from featforge.selection.panel.student import Student


class PanelSelector(TableSelector):
    """Choose the columns that best reproduce a strong model of all of them.

    Parameters
    ----------
    n_features_to_select : int, optional
        By default, the smallest size that loses no more than `tolerance`.
    tolerance : float, default=0.003
        The loss that its own size may have, as a share of what all columns gain over guessing.
    keep : list of int or str, optional
        The names or positions of columns that every subset has. They count towards its size.
    task : {"auto", "classification", "regression"}, default="auto"
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    support_ : ndarray of bool
    ranking_ : ndarray of int
        Each column's rank, where 1 is the most needed. Those in `keep` come first, and then the
        other chosen ones.
    subsets_ : dict
        The positions of the best subset of each size, up to the size asked for or else the largest
        that was tried.
    task_ : str
    """

    ranking_: np.ndarray
    subsets_: dict[int, list[int]]
    _student: Student
    _targets: np.ndarray

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        tolerance: float = TOLERANCE,
        keep: Iterable[int | str] | None = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.tolerance = tolerance
        self.keep = keep
        self.task = task
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose among the columns of `X`. Rows of one of the `groups` are left out together."""
        if not (isinstance(self.tolerance, Real) and 0 <= self.tolerance < 1):
            raise InputError(f"`tolerance` must be from 0 to below 1, not {self.tolerance!r}")
        table = self._table(X, y, self.task, groups, replicates=True)
        self.task_, width = table.task, len(table.names)
        keep = [] if self.keep is None else self._positions(self.keep, "keep")
        size = self.n_features_to_select
        if size is not None:
            size = min(whole_number("n_features_to_select", size, 1), width)
            if size < len(keep):
                raise InputError(
                    f"`keep` has {len(keep)} columns, but only {size} are to be chosen"
                )
        found = Panel(
            table.values,
            table.target,
            table.task,
            np.random.default_rng(integer_seed(self.random_state)),
            keep=keep,
            groups=table.groups,
            unordered=table.unordered,
        )
        size, largest = (size, size) if size else own_size(found, self.tolerance)
        sizes = range(max(1, len(keep)), largest + 1)
        self.subsets_ = {each: sorted(found.best(each)) for each in sizes}
        self.ranking_ = 1 + np.argsort(found.ranking(size))
        self.support_ = self.ranking_ <= size
        self._student, self._targets = found.student, found.targets
        return self

    def loss(self, columns: Iterable[int | str]) -> float:
        """Return the student's error on rows that it leaves out, from any columns. Guessing has 1.

        The search has seen the same rows, so this compares subsets but is no estimate of the error
        on new rows.
        """
        check_is_fitted(self, "support_")
        error = self._student.error(self._positions(columns, "columns"), self._targets)
        return error / self._student.error((), self._targets)


def panel(given: Given, seed: int) -> Choice:
    X = given.with_gaps()
    found = Panel(X, given.y, given.task, np.random.default_rng(seed), unordered=given.unordered)
    return Choice(sorted(found.best(given.k or own_size(found, most=given.max_features)[0])))
