"""SFS, SBS, SFFS and SFBS as a scikit-learn selector."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from featforge._errors import InputError
from featforge.selection.knn.neighbours import KnnScorer, Split
from featforge.selection.search import Scorer, Subset, best_of, sequential_path


class SequentialSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Add or remove one column at a time, and keep the best subset of the whole path.

    Among tied candidates it adds the lowest index and removes the highest. Among tied sizes it
    keeps the smallest.

    Parameters
    ----------
    estimator : classifier, default=None
        Any scikit-learn classifier; None is ``KNeighborsClassifier(3)``. A plain Euclidean
        ``KNeighborsClassifier``, scored by accuracy or balanced accuracy, runs on compiled
        kernels. There the earlier of two equally distant rows is the nearer.
    direction : {"forward", "backward"}, default="forward"
        Start from no columns, or from all.
    floating : bool, default=False
        After each step, step back for as long as that finds better subsets.
    cv : int, splitter or iterable of splits, default=5
        The folds. A number gives stratified folds, unshuffled.
    scoring : str or callable, default="accuracy"
        As for ``sklearn.model_selection.cross_val_score``.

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
    ) -> None:
        self.estimator = estimator
        self.direction = direction
        self.floating = floating
        self.cv = cv
        self.scoring = scoring

    def fit(self, X: Any, y: Any, groups: Any = None) -> "SequentialSelector":
        """Search the columns of `X`. `groups` goes to the splitter."""
        if self.direction not in ("forward", "backward"):
            raise InputError(f"direction must be 'forward' or 'backward', not {self.direction!r}")
        if self.floating not in (True, False):
            raise InputError(f"floating must be True or False, not {self.floating!r}")
        finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
        X, y = validate_data(self, X, y, ensure_all_finite=finite, ensure_min_samples=2)
        check_classification_targets(y)
        splits = list(check_cv(self.cv, y, classifier=True).split(X, y, groups))
        self.path_ = sequential_path(
            make_scorer(default_classifier(self.estimator), X, y, splits, self.scoring),
            X.shape[1],
            forward=self.direction == "forward",
            floating=self.floating,
        )
        subset, self.score_ = best_of(self.path_)
        self.support_ = np.isin(np.arange(X.shape[1]), subset)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = get_tags(
            default_classifier(self.estimator)
        ).input_tags.allow_nan
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def default_classifier(estimator: Any) -> Any:
    """Return `estimator`, or the paper's 3-NN in place of None."""
    return KNeighborsClassifier(3) if estimator is None else estimator


def make_scorer(
    estimator: Any, X: np.ndarray, y: np.ndarray, splits: Sequence[Split], scoring: Any
) -> Scorer:
    """Return the compiled scorer where it computes the same thing, and else the general one."""
    rows = np.arange(len(X))  # splits may be lists or masks
    splits = [(rows[train], rows[test]) for train, test in splits]
    if (
        _is_plain_knn(estimator)
        and scoring in (None, "accuracy", "balanced_accuracy")
        and all(len(train) >= estimator.n_neighbors and len(test) for train, test in splits)
        and np.abs(X, dtype=float).max() < 1e150  # squares stay finite
    ):
        labels = np.unique(y, return_inverse=True)[1]
        return KnnScorer(X, labels, splits, estimator.n_neighbors, scoring == "balanced_accuracy")
    return _FittingScorer(estimator, X, y, splits, scoring)


def _is_plain_knn(estimator: Any) -> bool:
    return bool(
        type(estimator) is KNeighborsClassifier
        and isinstance(estimator.n_neighbors, int | np.integer)
        and estimator.n_neighbors >= 1
        and estimator.weights in ("uniform", None)
        and not estimator.metric_params
        and (
            estimator.metric in ("euclidean", "l2")
            or (estimator.metric == "minkowski" and estimator.p == 2)
        )
    )


class _FittingScorer:
    """Cross-validates the classifier on each subset, once: floating searches meet some again."""

    def __init__(
        self, estimator: Any, X: np.ndarray, y: np.ndarray, splits: Sequence[Split], scoring: Any
    ) -> None:
        self._estimator, self._X, self._y = estimator, X, y
        self._options = {"cv": splits, "scoring": scoring, "error_score": "raise"}
        self._known: dict[bytes, float] = {}

    def adding(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        return np.array([self._score({*subset, column}) for column in columns])

    def removing(self, subset: Subset, columns: Sequence[int]) -> np.ndarray:
        return np.array([self._score({*subset} - {column}) for column in columns])

    def _score(self, columns: set[int]) -> float:
        mask = np.zeros(self._X.shape[1], dtype=bool)
        mask[list(columns)] = True
        key = np.packbits(mask).tobytes()
        if key not in self._known:
            folds = cross_val_score(self._estimator, self._X[:, mask], self._y, **self._options)
            defined = folds[~np.isnan(folds)]
            self._known[key] = defined.mean() if defined.size else -np.inf
        return self._known[key]
