"""SFS, SBS, SFFS and SFBS as a scikit-learn selector."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from featforge._errors import InputError
from featforge.selection.scorers import default_estimator, is_plain_knn, make_scorer
from featforge.selection.search import search


class SequentialSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Add or remove one column at a time, and keep the best subset of the whole path.

    Among tied candidates it adds the lowest index and removes the highest. Among tied sizes it
    keeps the smallest.

    Parameters
    ----------
    estimator : classifier or regressor, default=None
        None is ``KNeighborsClassifier(3)``, or ``KNeighborsRegressor(3)`` if `y` has fractions.
        Plain Euclidean KNN, scored by accuracy, balanced accuracy or R2, runs on compiled
        kernels. There the earlier of two equally distant rows is the nearer. Any other estimator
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
        if isinstance(X, pd.DataFrame) and X.size and not is_plain_knn(estimator, task):
            validate_data(self, X, y, skip_check_array=True)
            y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
            check_consistent_length(X, y)
        else:
            finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
            X, y = validate_data(self, X, y, ensure_all_finite=finite, ensure_min_samples=2)
        if task == "classification":
            check_classification_targets(y)
        splits = list(check_cv(self.cv, y, classifier=task == "classification").split(X, y, groups))
        (subset, self.score_), self.path_ = search(
            make_scorer(estimator, X, y, splits, self.scoring, task),
            X.shape[1],
            forward=self.direction == "forward",
            floating=self.floating,
            k=self.n_features_to_select,
            max_features=self.max_features,
        )
        self.support_ = np.isin(np.arange(X.shape[1]), subset)
        return self

    def transform(self, X: Any) -> Any:
        """Return the chosen columns. A DataFrame stays one unless it holds only numbers."""
        if not isinstance(X, pd.DataFrame) or all(map(pd.api.types.is_numeric_dtype, X.dtypes)):
            return super().transform(X)
        support = self.get_support()
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.iloc[:, support]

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

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = get_tags(default_estimator(self.estimator)).input_tags.allow_nan
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
