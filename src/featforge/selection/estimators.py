"""The filters and the sequential searches as scikit-learn selectors.

The methods themselves are in `information`, `dependence` and `search`, which a benchmark's jobs run
without importing scikit-learn.
"""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import MetaEstimatorMixin, is_regressor
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from featforge._errors import InputError, whole_number
from featforge.data.encoding import is_frame, scaled
from featforge.data.targets import infer_task
from featforge.selection import dependence, information
from featforge.selection.base import TableSelector, varying
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import Step, constants_last
from featforge.selection.search import default_estimator, is_plain_knn, make_scorer, search

_FOLDS = 5
_MOST_ROWS = 4000  # that choose a size: KNN's time grows as their square


class Filter(TableSelector):
    """Runs a built-in filter on any table."""

    task: str

    def fit(self, X: Any, y: Any) -> Self:
        """Choose among the columns of `X`."""
        table = self._table(X, y, self.task)
        if table.task == "classification" and _are_measurements(table.y):
            raise InputError("the target has fractions, so it isn't classes: use task='regression'")
        self.task_, X = table.task, table.filled()
        given = self._given(scaled(X, np.arange(len(X))), table.target)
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
        count = min(len(y), _MOST_ROWS)
        rows = np.argsort(y, kind="stable")[np.arange(count) * len(y) // count]
        fold = np.arange(count) % _FOLDS
        folds = [(np.sort(rows[fold != f]), np.sort(rows[fold == f])) for f in np.unique(fold)]
        return Given(X, y, folds, self.task_, self._size(), self._size())

    def _size(self) -> int | None:
        size = self.n_features_to_select
        return None if size is None else whole_number("n_features_to_select", size)


def _are_measurements(y: pd.Series) -> bool:
    return infer_task(y) == "regression" and bool((y % 1).any())


# The parts of their docstrings that the filters share.
_TOP_N = """n_features_to_select : int, default=None
        How many columns to keep. None ranks them all, and keeps the top ones that give three
        nearest neighbours their best five-fold score, on 4,000 rows at most."""
_OWN_SIZE = """n_features_to_select : int, default=None
        Add the best column until there are this many. None leaves the size to the selector."""
_BINS = """bins : int, default=5
        How many bins of equal frequency each column, and a regression target, is put in."""
_THRESHOLD = """threshold : float, default=0.0
        The least correlation with the class that a column needs, from 0 to 1."""
_SECTIONS = """Parameters
    ----------
    {}
    task : {{"auto", "classification", "regression"}}, default="auto"
        "auto" is regression if the target holds amounts.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns that it ranked or took, best first.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References"""

Class = TypeVar("Class", bound=type)


def _documented(*parameters: str) -> Callable[[Class], Class]:
    """Put these parameters, and what every filter has, before a docstring's references."""

    def insert(cls: Class) -> Class:
        sections = inspect.cleandoc(_SECTIONS.format("\n    ".join(parameters)))
        cls.__doc__ = inspect.cleandoc(cls.__doc__ or "").replace("References", sections)
        return cls

    return insert


class _Binned(Sized):
    def __init__(
        self, n_features_to_select: int | None = None, *, bins: int = 5, task: str = "auto"
    ) -> None:
        super().__init__(n_features_to_select, task=task)
        self.bins = bins


@_documented(_TOP_N)
class InformationGain(Sized):
    """Rank each column alone, by its information on the class after MDL discretisation.

    A regression target is put in three bins of equal frequency.

    References
    ----------
    Fayyad and Irani (1993). Multi-interval discretization of continuous-valued attributes for
    classification learning. IJCAI.
    """

    def _choose(self, given: Given) -> Choice:
        return information.ranking(given, 0)


@_documented(_TOP_N, _BINS)
class JMI(_Binned):
    """Joint mutual information: add the column c with the largest sum of I(c, s; y).

    The sum is over the columns s taken so far.

    References
    ----------
    Yang and Moody (1999). Data visualization and feature selection: new algorithms for
    nongaussian data. NIPS.
    """

    def _choose(self, given: Given) -> Choice:
        return information.jmi(given, 0, bins=self.bins)


@_documented(_TOP_N, _BINS)
class MRMR(_Binned):
    """Minimum redundancy, maximum relevance: add the c with the largest I(c; y) - mean I(c; s).

    The mean is over the columns s taken so far.

    References
    ----------
    Peng, Long and Ding (2005). Feature selection based on mutual information: criteria of
    max-dependency, max-relevance, and min-redundancy. IEEE TPAMI 27(8).
    """

    def _choose(self, given: Given) -> Choice:
        return information.mrmr(given, 0, bins=self.bins)


@_documented(_TOP_N, _BINS)
class CMIM(_Binned):
    """Conditional mutual information maximisation: add the c whose least I(c; y | s) is largest.

    The least is over the columns s taken so far.

    References
    ----------
    Fleuret (2004). Fast binary feature selection with conditional mutual information. JMLR 5.
    """

    def _choose(self, given: Given) -> Choice:
        return information.cmim(given, 0, bins=self.bins)


@_documented(_TOP_N)
class HSICLasso(Sized):
    """Rank by weight in a non-negative lasso that fits the target's kernel with the columns'.

    The penalty is lowered until more than `n_features_to_select` columns would have a weight.

    References
    ----------
    Yamada, Jitkrittum, Sigal, Xing and Sugiyama (2014). High-dimensional feature selection by
    feature-wise kernelized lasso. Neural Computation 26(1).
    """

    def _choose(self, given: Given) -> Choice:
        return dependence.hsic_lasso(given, 0)


@_documented(_OWN_SIZE)
class CFS(Sized):
    """Search best first for columns that correlate with the class and not with each other.

    Correlation is symmetrical uncertainty, after MDL discretisation of the columns that have more
    than ten values. A regression target is put in three bins of equal frequency.

    References
    ----------
    Hall (1999). Correlation-based feature selection for machine learning. PhD thesis, University
    of Waikato.
    """

    def _choose(self, given: Given) -> Choice:
        return information.cfs(given, 0)


@_documented(_THRESHOLD)
class FCBF(Filter):
    """Keep each column that correlates more with the class than with any better one kept.

    Correlation is symmetrical uncertainty, after MDL discretisation of the columns that have more
    than ten values. A regression target is put in three bins of equal frequency.

    References
    ----------
    Yu and Liu (2003). Feature selection for high-dimensional data: a fast correlation-based
    filter solution. ICML.
    """

    def __init__(self, *, threshold: float = 0.0, task: str = "auto") -> None:
        self.threshold = threshold
        self.task = task

    def _choose(self, given: Given) -> Choice:
        return information.fcbf(given, 0, threshold=self.threshold)


@_documented(_OWN_SIZE)
class FOCI(Sized):
    """Add the column that the target depends on most, given those taken, until none adds any.

    Dependence is how well the target's ranks agree between nearest rows, on standardised columns.
    Classes are ranked in their sorted order.

    References
    ----------
    Azadkia and Chatterjee (2021). A simple measure of conditional dependence. Annals of
    Statistics 49(6).
    """

    def _choose(self, given: Given) -> Choice:
        return dependence.foci(given, 0)


class SequentialSelector(MetaEstimatorMixin, TableSelector):
    """Add or remove one column at a time, and keep the best subset of the whole path.

    Among tied candidates it adds the lowest index and removes the highest. Among tied sizes it
    keeps the smallest. Constant columns come last.

    Parameters
    ----------
    estimator : classifier or regressor, default=None
        None is ``KNeighborsClassifier(3)``, or ``KNeighborsRegressor(3)`` if `y` holds amounts.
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
        task = (
            "regression"
            if self.estimator is not None and is_regressor(self.estimator)
            else "classification"
        )
        if self.estimator is None or _is_knn(self.estimator):
            table = self._table(X, y, "auto" if self.estimator is None else task)
            X, task = table.filled(), table.task
            # A scorer may name a class, as with `pos_label`, so classes keep the user's labels.
            y = np.array(table.y.tolist())
            if task == "regression" or (self.estimator is None and y.dtype.kind == "f"):
                y = table.target
            groups = None if groups is None else np.asarray(groups)[table.rows]
        elif is_frame(X):
            X = self._frame(X, y)
            y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
            check_consistent_length(X, y)
        else:
            finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
            X, y = validate_data(self, X, y, ensure_all_finite=finite, ensure_min_samples=2)
        if task == "classification":
            check_classification_targets(y)
        splits = list(check_cv(self.cv, y, classifier=task == "classification").split(X, y, groups))
        shown = np.flatnonzero(varying(X))
        searched = X.iloc[:, shown] if isinstance(X, pd.DataFrame) else X[:, shown]
        (subset, self.score_), path = search(
            make_scorer(
                default_estimator(self.estimator, task), searched, y, splits, self.scoring, task
            ),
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
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name))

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
