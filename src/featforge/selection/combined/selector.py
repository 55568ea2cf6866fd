"""Bratu and Potolea's combination of wrapper searches."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags

from featforge._errors import InputError
from featforge.classifiers.base import check_count, integer_seed
from featforge.classifiers.c45 import C45Classifier
from featforge.classifiers.encoding import as_array, encode
from featforge.selection.base import TableSelector, varying
from featforge.selection.combined.folds import JavaRandom, splits
from featforge.selection.combined.searches import SEARCHES
from featforge.selection.combined.votes import COMBINED, above_average
from featforge.selection.combined.wrapper import Problem, SubsetScores


class CombinedSelector(MetaEstimatorMixin, TableSelector):
    """Keep the columns that several wrapper searches choose more often than the average.

    Each search runs on each training set of a stratified split. A column's worth is the share
    of those runs that chose it.

    Parameters
    ----------
    estimator : classifier, default=None
        Scores the subsets; None is `C45Classifier()`. It gets the columns as they are given.
    searches : sequence of {"gsf", "gsb", "bfs", "bfs_bid"}, default=("gsf", "gsb", "bfs")
        Greedy forward and backward, and best-first forward and in both directions.
    scoring : str or callable, default="accuracy"
        A scikit-learn scorer, higher being better. Use `make_scorer` to give errors costs.
    cv : int, default=10
        The folds that give the worths.
    inner_cv : int, default=5
        The folds that score a subset, repeated 2 to 5 times until the score is steady.
    n_jobs : int, default=None
        Threads, which share the folds. The result doesn't depend on it.
    random_state : int, RandomState or None, default=0
        Shuffles the folds. An integer gives the folds of WEKA with that seed.

    Attributes
    ----------
    worths_ : dict of str to ndarray of shape (columns,)
        Each search's worths, from 0 to 1.
    combined_worths_ : ndarray of shape (columns,)
        Their mean over the searches.
    selections_ : dict of str to ndarray of shape (cv, columns)
        Whether a search chose a column in a fold.
    support_ : ndarray of shape (columns,)
        The columns above the mean combined worth; all, if all have the same worth above 0.

    References
    ----------
    C. Vidrighin Bratu and R. Potolea, "Towards a combined approach to feature selection".
    """

    _NUMBERS = "iuf"  # to its classifiers a boolean column is nominal

    def __init__(
        self,
        estimator: Any = None,
        *,
        searches: Sequence[str] = COMBINED,
        scoring: Any = "accuracy",
        cv: int = 10,
        inner_cv: int = 5,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.searches = searches
        self.scoring = scoring
        self.cv = cv
        self.inner_cv = inner_cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Run the searches.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            Categorical, text and boolean columns are nominal. NaN and None are missing.
        y : array of shape (rows,)
            The classes.
        """
        searches = self._checked_searches()
        table, schema = encode(self, X, y)
        self._check_rows(table.labels)
        given = X if isinstance(X, pd.DataFrame) else as_array(X)
        problem = Problem(self._classifier(), self.scoring, given, table, schema.classes)
        seed = integer_seed(self.random_state)
        chosen = np.stack(
            Parallel(self.n_jobs, prefer="threads")(
                delayed(_search)(problem, rows, searches, self.inner_cv, seed)
                for rows, _ in splits(table.labels, self.cv, JavaRandom(seed))
            ),
            axis=1,
        )
        self.selections_ = dict(zip(searches, chosen, strict=True))
        self.worths_ = dict(zip(searches, chosen.mean(axis=1), strict=True))
        self.combined_worths_ = chosen.mean(axis=(0, 1))
        # A backward search leaves a constant column in, since dropping it gains nothing.
        self.support_ = above_average(chosen) & varying(given)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self._classifier()).input_tags.allow_nan
        return tags

    def _classifier(self) -> Any:
        return C45Classifier() if self.estimator is None else clone(self.estimator)

    def _checked_searches(self) -> list[str]:
        names = [self.searches] if isinstance(self.searches, str) else list(self.searches)
        if not names or len(set(names)) < len(names) or not set(names) <= set(SEARCHES):
            raise InputError(
                f"searches must be one or more of {', '.join(SEARCHES)}, each named once, "
                f"not {self.searches!r}."
            )
        return names

    def _check_rows(self, labels: np.ndarray) -> None:
        outer, inner = check_count("cv", self.cv, 2), check_count("inner_cv", self.inner_cv, 2)
        if len(np.unique(labels)) < 2:
            raise InputError("y holds only one class, so no column can help to predict it.")
        needed = max(outer, -(-inner * outer // (outer - 1)))
        if len(labels) < needed:
            raise InputError(
                f"cv={outer} with inner_cv={inner} needs {needed} rows, and X has {len(labels)}."
            )


def _search(
    problem: Problem, rows: np.ndarray, searches: list[str], n_folds: int, seed: int
) -> np.ndarray:
    """Return what each search chooses on these rows, as (searches, columns)."""
    score = SubsetScores(problem, rows, n_folds, seed)
    chosen = np.zeros((len(searches), len(problem.table.arity)), bool)
    for mask, name in zip(chosen, searches, strict=True):
        mask[list(SEARCHES[name](score, len(mask)))] = True
    return chosen
