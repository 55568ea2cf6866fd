"""The second paper's method: wrapper searches on many folds, which then vote on each column."""

import math
from bisect import insort
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.metrics import check_scoring, get_scorer
from sklearn.utils import Tags, get_tags

from featforge._errors import InputError, whole_number
from featforge._jit import kernel
from featforge._seeds import integer_seed
from featforge.classifiers import (
    AdaBoostM1,
    C45Classifier,
    DSTClassifier,
    NaiveBayes,
    PANEClassifier,
)
from featforge.classifiers.table import Table, as_array, encode, take_columns, take_rows
from featforge.data.encoding import as_frame, is_frame
from featforge.plugins.loading import build
from featforge.selection.base import TableSelector, varying
from featforge.selection.contract import Choice, Given

# --- The paper's four searches. Each maximises a score over subsets ---

ColumnSet = frozenset[int]
Score = Callable[[ColumnSet], float]

PATIENCE = 5  # expansions without improvement that end a best-first search
OPEN_SUBSETS = 5
LEAST_GAIN = 1e-5


def greedy_forward(score: Score, n_columns: int) -> ColumnSet:
    """Add the best column, the first of tied ones, for as long as the score rises."""
    subset = ColumnSet()
    while len(subset) < n_columns:
        larger = (subset | {column} for column in range(n_columns) if column not in subset)
        best = max(larger, key=score)
        if score(best) <= score(subset):
            break
        subset = best
    return subset


def greedy_backward(score: Score, n_columns: int) -> ColumnSet:
    """Remove the worst column, the last of tied ones, for as long as the score doesn't fall."""
    subset = ColumnSet(range(n_columns))
    while subset:
        best = max((subset - {column} for column in sorted(subset, reverse=True)), key=score)
        if score(best) < score(subset):
            break
        subset = best
    return subset


def best_first(score: Score, n_columns: int, *, bidirectional: bool = False) -> ColumnSet:
    """Expand the best open subset, starting from none, until that stops bringing improvements."""
    best = ColumnSet()
    open_subsets = [best]
    stale = 0
    while open_subsets and stale < PATIENCE:
        parent = open_subsets.pop(0)
        children = [parent | {column} for column in range(n_columns) if column not in parent]
        if bidirectional:
            children += [parent - {column} for column in sorted(parent)]
        stale += 1
        for child in children:
            insort(open_subsets, child, key=lambda subset: -score(subset))
            del open_subsets[OPEN_SUBSETS:]
            gain = score(child) - score(best)
            if len(child) > len(parent):
                improves = gain > LEAST_GAIN
            else:
                improves = gain > 0 or (gain == 0 and len(child) < len(best))
            if improves:
                best, stale = child, 0
    return best


SEARCHES: dict[str, Callable[[Score, int], ColumnSet]] = {
    "bfs": best_first,
    "gsb": greedy_backward,
    "gsf": greedy_forward,
    "bfs_bid": partial(best_first, bidirectional=True),
}


# --- WEKA's stratified folds, so that its results can be compared row for row ---

_MULTIPLIER = 0x5DEECE66D
_MASK = 2**48 - 1


@kernel
def _shuffle(rows: np.ndarray, state: int) -> int:
    for last in range(len(rows) - 1, 0, -1):
        bound = last + 1
        while True:
            state = (state * _MULTIPLIER + 11) & _MASK
            bits = state >> 17
            other = bits % bound if bound & last else (bound * bits) >> 31
            if not bound & last or bits - other + last < 2**31:
                break
        rows[last], rows[other] = rows[other], rows[last]
    return state


@kernel
def _gather_classes(rows: np.ndarray, labels: np.ndarray) -> None:
    free = 0
    while free < len(rows):
        label = labels[rows[free]]
        for place in range(free, len(rows)):
            if labels[rows[place]] == label:
                rows[free], rows[place] = rows[place], rows[free]
                free += 1


class JavaRandom:
    """Shuffles by the generator that Java's documentation specifies for `java.util.Random`."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _MASK

    def shuffled(self, rows: np.ndarray) -> np.ndarray:
        """Return a shuffled copy."""
        rows = np.array(rows, np.int64)
        self._state = _shuffle(rows, self._state)
        return rows


def splits(
    labels: np.ndarray, n_folds: int, random: JavaRandom
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each fold's shuffled training rows and its test rows."""
    rows = random.shuffled(np.arange(len(labels)))
    _gather_classes(rows, np.array(labels, np.int64))
    tests = [rows[fold::n_folds] for fold in range(n_folds)]
    for fold, test in enumerate(tests):
        yield random.shuffled(np.concatenate(tests[:fold] + tests[fold + 1 :])), test


def stratified_folds(labels: np.ndarray, n_folds: int, random: JavaRandom) -> np.ndarray:
    """Return each row's test fold."""
    folds = np.empty(len(labels), np.int64)
    for fold, (_, test) in enumerate(splits(labels, n_folds, random)):
        folds[test] = fold
    return folds


# --- The wrapper: a subset's score is a classifier's cross-validated score on it ---

MOST_REPEATS = 5
STEADY = 0.01  # repeats stop once the error's sd is this share of its mean
# These run on the encoded table. A subclass may have changed `fit`, so it doesn't.
_NATIVE = (AdaBoostM1, C45Classifier, DSTClassifier, NaiveBayes, PANEClassifier)
# What `make_scorer` makes reads only predictions. Any other scorer may look at the model or at X.
_METRIC = type(get_scorer("accuracy"))


class Wrapper(NamedTuple):
    """A classifier, a measure and labelled rows, both as given and encoded."""

    estimator: Any
    scoring: Any
    X: Any  # a DataFrame or an array
    table: Table
    classes: np.ndarray  # in declared order


class SubsetScores:
    """The score of any subset on some training rows. All see the same folds, and only once."""

    def __init__(self, wrapper: Wrapper, rows: np.ndarray, n_folds: int, seed: int) -> None:
        self._wrapper, self._rows = wrapper, rows
        self._table = take_rows(wrapper.table, rows)
        self._y = wrapper.classes[self._table.labels]
        random = JavaRandom(seed)
        self._repeats = [
            stratified_folds(self._table.labels, n_folds, random) for _ in range(MOST_REPEATS)
        ]
        self._scorer = check_scoring(wrapper.estimator, wrapper.scoring)
        self._known: dict[ColumnSet, float] = {}

    def __call__(self, subset: ColumnSet) -> float:
        if subset not in self._known:
            self._known[subset] = self._score(sorted(subset))
        return self._known[subset]

    def _score(self, columns: list[int]) -> float:
        scores: list[float] = []
        for score in self._repeated(columns):
            if not math.isfinite(score):
                raise InputError(
                    f"scoring={self._wrapper.scoring!r} gave {score} on a fold. This happens when "
                    "a class has fewer rows than there are folds: lower inner_cv, or use accuracy."
                )
            scores.append(score)
            mean = math.fsum(scores) / len(scores)
            sd = math.sqrt(math.fsum((each - mean) ** 2 for each in scores) / len(scores))
            # A loss is negated already, and a score like accuracy falls short of 1.
            error = 1 - mean if 0 <= mean <= 1 else abs(mean)
            if len(scores) > 1 and sd <= STEADY * error:
                break
        # Equal scores must tie, in whatever order their parts were summed.
        return float(f"{mean:.12g}")

    def _repeated(self, columns: list[int]) -> Iterator[float]:
        """Yield each repeat's score: the mean over folds, weighted by their rows."""
        estimator, scoring, X, _, classes = self._wrapper
        if type(estimator) not in _NATIVE or not isinstance(self._scorer, _METRIC):
            X = X.iloc[self._rows, columns] if hasattr(X, "iloc") else X[self._rows][:, columns]
            for folds in self._repeats:
                scores = [self._refitted(X, folds == fold) for fold in range(folds.max() + 1)]
                yield np.average(scores, weights=np.bincount(folds))
            return
        answers = estimator._out_of_fold(take_columns(self._table, columns), self._repeats)
        for folds, probabilities in zip(self._repeats, answers, strict=True):
            winners = estimator._decide(probabilities)
            if scoring == "accuracy":
                yield np.count_nonzero(winners == self._table.labels) / len(folds)
                continue
            replay = _Replay(classes, winners, probabilities)
            tests = (np.flatnonzero(folds == fold) for fold in range(folds.max() + 1))
            scores = [self._scorer(replay, test, self._y[test]) for test in tests]
            yield np.average(scores, weights=np.bincount(folds))

    def _refitted(self, X: Any, test: np.ndarray) -> float:
        model = clone(self._wrapper.estimator) if X.shape[1] else DummyClassifier()
        return self._scorer(model.fit(X[~test], self._y[~test]), X[test], self._y[test])


class _Replay(ClassifierMixin, BaseEstimator):
    """Shows a scorer the predictions that were made already. Its X is the rows' numbers."""

    def __init__(self, classes: np.ndarray, winners: np.ndarray, probabilities: np.ndarray) -> None:
        self.classes, self.winners, self.probabilities = classes, winners, probabilities
        self.classes_ = np.sort(classes)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.classes[self.winners[rows]]

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return self.probabilities[rows][:, np.argsort(self.classes)]


# --- The vote ---

COMBINED = ("gsf", "gsb", "bfs")  # the searches that the paper combines


def above_average(chosen: np.ndarray) -> np.ndarray:
    """Return the columns whose worth is above the mean, given choices as (..., columns).

    If every column has the same worth, none is above the mean. All are then kept, unless
    none was ever chosen.
    """
    votes = chosen.reshape(-1, chosen.shape[-1]).sum(axis=0)
    if votes.min() == votes.max():
        return votes > 0
    return votes * len(votes) > votes.sum()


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
        given = as_frame(X) if is_frame(X) else as_array(X)
        wrapper = Wrapper(self._classifier(), self.scoring, given, table, schema.classes)
        seed = integer_seed(self.random_state)
        chosen = np.stack(
            Parallel(self.n_jobs, prefer="threads")(
                delayed(_search)(wrapper, rows, searches, self.inner_cv, seed)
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
        outer, inner = whole_number("cv", self.cv, 2), whole_number("inner_cv", self.inner_cv, 2)
        if len(np.unique(labels)) < 2:
            raise InputError("y holds only one class, so no column can help to predict it.")
        needed = max(outer, -(-inner * outer // (outer - 1)))
        if len(labels) < needed:
            raise InputError(
                f"cv={outer} with inner_cv={inner} needs {needed} rows, and X has {len(labels)}."
            )


def _search(
    wrapper: Wrapper, rows: np.ndarray, searches: list[str], n_folds: int, seed: int
) -> np.ndarray:
    """Return what each search chooses on these rows, as (searches, columns)."""
    score = SubsetScores(wrapper, rows, n_folds, seed)
    chosen = np.zeros((len(searches), len(wrapper.table.arity)), bool)
    for mask, name in zip(chosen, searches, strict=True):
        mask[list(SEARCHES[name](score, len(mask)))] = True
    return chosen


def combined(given: Given, seed: int, **params: Any) -> Choice:
    selector = build(f"{CombinedSelector.__module__}.CombinedSelector", params, seed)
    return Choice(selector.fit(given.X, given.y).get_support(indices=True).tolist())
