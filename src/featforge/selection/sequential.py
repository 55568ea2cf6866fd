"""SFS, SBS, SFFS and SFBS as a scikit-learn selector."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import MetaEstimatorMixin, is_regressor
from sklearn.model_selection import check_cv
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import validate_data

from featforge._errors import InputError
from featforge.selection.base import TableSelector, varying
from featforge.selection.scorers import default_estimator, is_plain_knn, make_scorer
from featforge.selection.search import Step, search


class SequentialSelector(MetaEstimatorMixin, TableSelector):
    """Add or remove one column at a time, and keep the best subset of the whole path.

    Among tied candidates it adds the lowest index and removes the highest. Among tied sizes it
    keeps the smallest. Constant columns come last.

    Parameters
    ----------
    estimator : classifier or regressor, default=None
        None is ``KNeighborsClassifier(3)``, or ``KNeighborsRegressor(3)`` if `y` has fractions.
        Plain Euclidean KNN, scored by accuracy, balanced accuracy or R2, runs on compiled
        kernels. There the earlier of two equally distant rows is the nearer. For plain KNN, text
        is numbered in sorted order and a missing value is the column's median. Any other estimator
        is given a DataFrame's columns with their names and types.
    direction : {"forward", "backward"}, default="forward"
        Start from no columns, or from all.
    floating : bool, default=False
        After each step, step back for as long as that finds better subsets.
    cv : int, splitter or iterable of splits, default=5
        The folds. A number gives unshuffled folds, stratified for a classifier.
    scoring : str or callable, default="accuracy"
        As for ``sklearn.model_selection.cross_val_score``. For a regressor, "accuracy" means R2.
    n_features_to_select : int, default=None
        Keep the subset of this size, in place of the best of any size.
    max_features : int, default=None
        A forward search stops at this size.

    Attributes
    ----------
    support_ : ndarray of bool
        The chosen columns.
    score_ : float
        Their mean score over the folds. The search has maximised it, so it is optimistic.
    path_ : dict
        For each size, the best subset met, as a named tuple ``(subset, score)``.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Defined when `X` has column names.

    Examples
    --------
    >>> from featforge import load_dataset
    >>> X, y = load_dataset("iris")
    >>> selector = SequentialSelector(floating=True).fit(X, y)
    >>> sorted(selector.path_)
    [1, 2, 3, 4]
    """

    def __init__(
        self,
        estimator: Any = None,
        direction: str = "forward",
        floating: bool = False,
        cv: Any = 5,
        scoring: Any = "accuracy",
        n_features_to_select: int | None = None,
        max_features: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.direction = direction
        self.floating = floating
        self.cv = cv
        self.scoring = scoring
        self.n_features_to_select = n_features_to_select
        self.max_features = max_features

    def fit(self, X: Any, y: Any, groups: Any = None) -> "SequentialSelector":
        """Search the columns of `X`. `groups` goes to the splitter."""
        self._check_settings()
        task = self._task(y)
        estimator = default_estimator(self.estimator, task)
        if _is_knn(estimator):
            X, y = self._numbers(X, y)
        elif isinstance(X, pd.DataFrame):
            X, y = self._checked(X, y)
        else:
            finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
            X, y = validate_data(self, X, y, ensure_all_finite=finite, ensure_min_samples=2)
        if task == "classification":
            check_classification_targets(y)
        splits = list(check_cv(self.cv, y, classifier=task == "classification").split(X, y, groups))
        shown = np.flatnonzero(varying(X))
        searched = X.iloc[:, shown] if isinstance(X, pd.DataFrame) else X[:, shown]
        (subset, self.score_), path = search(
            make_scorer(estimator, searched, y, splits, self.scoring, task),
            len(shown),
            forward=self.direction == "forward",
            floating=self.floating,
            k=self.n_features_to_select,
            max_features=self.max_features,
        )
        self.path_ = _with_constants(path, shown, X.shape[1])
        size = min(self.n_features_to_select or len(subset), X.shape[1])
        self.support_ = np.isin(np.arange(X.shape[1]), self.path_[size].subset)
        return self

    def _check_settings(self) -> None:
        if self.direction not in ("forward", "backward"):
            raise InputError(f"direction must be 'forward' or 'backward', not {self.direction!r}")
        if self.floating not in (True, False):
            raise InputError(f"floating must be True or False, not {self.floating!r}")
        for name in ("n_features_to_select", "max_features"):
            size = getattr(self, name)
            if size is not None and not (isinstance(size, Integral) and int(size) >= 1):
                raise InputError(f"{name} must be a whole number of 1 or more, not {size!r}")

    def _task(self, y: Any) -> str:
        if self.estimator is None:
            measured = y is not None and type_of_target(y, input_name="y") == "continuous"
        else:
            measured = is_regressor(self.estimator)
        return "regression" if measured else "classification"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        estimator = default_estimator(self.estimator)
        if not _is_knn(estimator):
            own = get_tags(estimator).input_tags
            tags.input_tags.allow_nan, tags.input_tags.string = own.allow_nan, own.string
        return tags


def _is_knn(estimator: Any) -> bool:
    return is_plain_knn(estimator, "classification") or is_plain_knn(estimator, "regression")


def _with_constants(path: dict[int, Step], shown: np.ndarray, n_columns: int) -> dict[int, Step]:
    """Turn a path among the columns `shown` into one among all, in which the others come last."""
    path = {
        n: Step(tuple(shown[list(step.subset)].tolist()), step.score) for n, step in path.items()
    }
    if last := path.get(len(shown)):
        for column in np.setdiff1d(np.arange(n_columns), shown).tolist():
            last = last._replace(subset=tuple(sorted((*last.subset, column))))
            path[len(last.subset)] = last
    return path
