"""The wrapper: a subset's score is a classifier's cross-validated score on it."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.metrics import check_scoring, get_scorer

from featforge._errors import InputError
from featforge.classifiers import (
    AdaBoostM1,
    C45Classifier,
    DSTClassifier,
    NaiveBayes,
    PANEClassifier,
)
from featforge.classifiers.table import Table, take_columns, take_rows
from featforge.selection.combined.folds import JavaRandom, stratified_folds
from featforge.selection.combined.searches import Subset

MOST_REPEATS = 5
STEADY = 0.01  # repeats stop once the error's sd is this share of its mean
# These run on the encoded table. A subclass may have changed `fit`, so it doesn't.
_NATIVE = (AdaBoostM1, C45Classifier, DSTClassifier, NaiveBayes, PANEClassifier)
# What `make_scorer` makes reads only predictions. Any other scorer may look at the model or at X.
_METRIC = type(get_scorer("accuracy"))


class Problem(NamedTuple):
    """A classifier, a measure and labelled rows, both as given and encoded."""

    estimator: Any
    scoring: Any
    X: Any  # a DataFrame or an array
    table: Table
    classes: np.ndarray  # in declared order


class SubsetScores:
    """The score of any subset on some training rows. All see the same folds, and only once."""

    def __init__(self, problem: Problem, rows: np.ndarray, n_folds: int, seed: int) -> None:
        self._problem, self._rows = problem, rows
        self._table = take_rows(problem.table, rows)
        self._y = problem.classes[self._table.labels]
        random = JavaRandom(seed)
        self._repeats = [
            stratified_folds(self._table.labels, n_folds, random) for _ in range(MOST_REPEATS)
        ]
        self._scorer = check_scoring(problem.estimator, problem.scoring)
        self._known: dict[Subset, float] = {}

    def __call__(self, subset: Subset) -> float:
        if subset not in self._known:
            self._known[subset] = self._score(sorted(subset))
        return self._known[subset]

    def _score(self, columns: list[int]) -> float:
        scores: list[float] = []
        for score in self._repeated(columns):
            if not math.isfinite(score):
                raise InputError(
                    f"scoring={self._problem.scoring!r} gave {score} on a fold. This happens when "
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
        estimator, scoring, X, _, classes = self._problem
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
        model = clone(self._problem.estimator) if X.shape[1] else DummyClassifier()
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
