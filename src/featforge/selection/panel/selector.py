"""The panel as a scikit-learn selector."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted

from featforge._errors import InputError
from featforge.problems.splits.cleaning import cleaned_features
from featforge.selection.base import TableSelector
from featforge.selection.encoding import as_dates
from featforge.selection.filters.base import encoded, task_of
from featforge.selection.filters.inputs import whole_number
from featforge.selection.panel.panel import Panel

_FEW_CATEGORIES = 5  # a curve can pass through this many, in any order


class PanelSelector(TableSelector):
    """Let searches with unlike evaluators propose subsets, and one judge choose among them.

    Parameters
    ----------
    n_features_to_select : int, optional
        By default, the smallest size that no larger one clearly beats.
    keep : list of int or str, optional
        The positions or names of columns that every subset has. They count towards its size.
    task : {"auto", "classification", "regression"}, default="auto"
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    support_ : ndarray of bool
    subsets_ : dict
        The positions of the best subset of each size, up to the size asked for or else a few past
        the one chosen.
    task_ : str
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        keep: Iterable[int | str] | None = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.keep = keep
        self.task = task
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose among the columns of `X`. Rows of one of the `groups` are left out together."""
        table, (X, y) = self._checked(X, y)[0], self._numbers(X, y)
        if (y == y[0]).all():
            raise InputError(f"the target has one class or value only ({y[0]})")
        self.task_ = task_of(y) if self.task == "auto" else self.task
        keep = self._positions(() if self.keep is None else self.keep, "keep")
        size = self.n_features_to_select
        if size is not None:
            size = min(whole_number("n_features_to_select", size, 1), X.shape[1])
            if size < len(keep):
                raise InputError(
                    f"`keep` has {len(keep)} columns, but only {size} are to be chosen"
                )
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        panel = Panel(
            X,
            encoded(y, self.task_),
            self.task_,
            random,
            keep=keep,
            groups=_numbered(groups, y),
            unordered=_unordered(table),
        )
        chosen, largest = (size, size) if size else panel.own_size()
        sizes = range(max(1, len(keep)), largest + 1)
        self.subsets_ = {each: sorted(panel.best(each)) for each in sizes}
        self.support_ = np.isin(np.arange(X.shape[1]), self.subsets_[chosen])
        self._judge = panel.judge
        return self

    def loss(self, columns: Iterable[int | str]) -> float:
        """Return the judge's mean squared error for any columns, by position or name.

        With no columns it is that of guessing. The search has seen the same rows, so this compares
        subsets but is no estimate of the error on new rows.
        """
        check_is_fitted(self, "support_")
        return self._judge.loss(self._positions(columns, "columns"))

    def _positions(self, columns: Iterable[int | str], what: str) -> frozenset[int]:
        names, found = list(getattr(self, "feature_names_in_", ())), set()
        for column in [columns] if isinstance(columns, str | int) else columns:
            whole = isinstance(column, int | np.integer) and not isinstance(column, bool)
            if not (0 <= int(column) < self.n_features_in_ if whole else column in names):
                raise InputError(f"`{what}` has {column!r}, which is no column's name or position")
            found.add(int(column) if whole else names.index(column))
        return frozenset(found)


def _unordered(table: pd.DataFrame) -> list[int]:
    """Return the columns of text whose categories are too many to take in any order."""
    places = [place for place, dtype in enumerate(table.dtypes) if dtype.kind == "O"]
    text = cleaned_features(table.iloc[:, places].set_axis(places, axis=1))[0]
    return [
        place
        for place in places
        if (column := text[place]).dtype.kind == "O"
        and not getattr(column.dtype, "ordered", False)
        and as_dates(column) is None
        and column.astype("string").nunique() > _FEW_CATEGORIES
    ]


def _numbered(groups: Any, y: np.ndarray) -> np.ndarray | None:
    if groups is None:
        return None
    check_consistent_length(groups, y)
    numbers = pd.factorize(column_or_1d(groups))[0]
    if numbers.min() < 0:
        raise InputError(f"the group is missing in {np.count_nonzero(numbers < 0)} rows")
    if numbers.max() == 0:
        raise InputError("all rows are in one group, so none can be left out")
    return numbers
