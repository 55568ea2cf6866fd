"""What the filters share as scikit-learn selectors."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.utils.multiclass import type_of_target

from featforge._errors import InputError
from featforge.selection.base import TableSelector
from featforge.selection.constant import constants_last
from featforge.selection.contract import Choice, Given
from featforge.selection.encoding import scaled
from featforge.selection.filters.inputs import whole_number

_FOLDS = 5
# Whole numbers with more values than this may be a measurement, such as an age.
_MANY_VALUES = 20


class Filter(TableSelector):
    """Runs a built-in filter on any table."""

    task: str

    def fit(self, X: Any, y: Any) -> Self:
        """Choose among the columns of `X`."""
        X, y = self._numbers(X, y)
        if (y == y[0]).all():
            raise InputError(f"the target has one class or value only ({y[0]})")
        self.task_ = task_of(y) if self.task == "auto" else self.task
        given = self._given(scaled(X, np.arange(len(X))), encoded(y, self.task_))
        choice = constants_last(self._choose, given)
        self.order_ = np.array(choice.ranking or [], dtype=np.intp)
        self.support_ = np.isin(np.arange(X.shape[1]), choice.columns)
        return self

    def _given(self, X: np.ndarray, y: np.ndarray) -> Given:
        return Given(X, y, [], self.task_)

    @abstractmethod
    def _choose(self, given: Given) -> Choice:
        """Answer as the built-in selector does."""


class Sized(Filter):
    """A filter whose order ends at `n_features_to_select`, or else where its own rule says."""

    def __init__(self, n_features_to_select: int | None = None, *, task: str = "auto") -> None:
        self.n_features_to_select = n_features_to_select
        self.task = task

    def _given(self, X: np.ndarray, y: np.ndarray) -> Given:
        # Dealing the rows in the target's order stratifies the folds, for either task.
        fold = np.argsort(np.argsort(y, kind="stable")) % _FOLDS
        folds = [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]
        return Given(X, y, folds, self.task_, self._size(), self._size())

    def _size(self) -> int | None:
        size = self.n_features_to_select
        return None if size is None else whole_number("n_features_to_select", size, 1)


def task_of(y: np.ndarray) -> str:
    """Return the task that a target's values suggest."""
    if y.dtype.kind == "f":
        measured = (y != y.round()).any() or len(np.unique(y)) > _MANY_VALUES
    else:
        measured = y.dtype.kind in "iu" and len(np.unique(y)) > max(_MANY_VALUES, len(y) / 5)
    return "regression" if measured else "classification"


def encoded(y: np.ndarray, task: str) -> np.ndarray:
    """Return a target as floats, or as classes numbered from 0."""
    if task == "regression":
        try:
            return y.astype(np.float64)
        except ValueError as error:
            raise InputError(f"regression needs a numeric target: {error}") from None
    if task != "classification":
        raise InputError(f"`task` must be 'auto', 'classification' or 'regression', not {task!r}")
    if type_of_target(y, input_name="y", raise_unknown=True) == "continuous":
        raise InputError("the target has fractions, so it isn't classes: use task='regression'")
    return np.unique(y, return_inverse=True)[1]
