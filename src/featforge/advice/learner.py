"""Predicting a fold's test rows from some columns, with a learner fitted on its training rows."""

from typing import Any

import numpy as np
from scipy.special import ndtri
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from featforge._errors import InputError
from featforge.advice.question import Question, Subset
from featforge.problems.splits.protocol import Split
from featforge.selection.encoding import as_numbers

_MOST_INDICATORS = 30
# The default learners hold or visit every pair of rows.
_MOST_ROWS = 8_000


def learner_title(learner: Any, task: str) -> str:
    """Return what the answer calls the learner."""
    if learner is None:
        return "an RBF support vector machine" if task == "classification" else "RBF kernel ridge"
    return f"your {type(learner[-1] if isinstance(learner, Pipeline) else learner).__name__}"


def seeded(learner: Any, question: Question, seed: int) -> Any:
    """Return a copy of a user's learner with every unset seed set, or refuse the learner."""
    task, rows = question.task, len(question.y)
    if learner is None and rows > _MOST_ROWS:
        raise InputError(
            f"the default learner takes {_MOST_ROWS:,} rows at most, not {rows:,}: lower "
            "`max_rows` (--max-rows), or pass a `learner` of your own in Python"
        )
    if learner is None:
        return None
    kind, fits = ("regressor", is_regressor)
    if task == "classification":
        kind, fits = ("classifier", is_classifier)
    if isinstance(learner, type) or not hasattr(learner, "__sklearn_tags__") or not fits(learner):
        raise InputError(f"for {task}, `learner` must be a scikit-learn {kind}, not {learner!r}")
    unset = [name for name, value in learner.get_params().items() if value is None]
    seeds = {name: seed for name in unset if name.rpartition("__")[2] == "random_state"}
    return clone(learner).set_params(**seeds)


class Fold:
    """One split of the rows. Nothing that is fitted here sees its test rows."""

    def __init__(self, question: Question, split: Split, learner: Any) -> None:
        self._train, self._test = split
        self._numbers = as_numbers(question.X, self._train)
        self._y, self._nominal = question.y[self._train], question.nominal
        self._classes, self._learner = question.classes, learner
        self._known: dict[Subset, np.ndarray] = {}

    def predict(self, subset: Subset) -> np.ndarray:
        """Return the predictions for the test rows. With no column, they are a guess."""
        if subset not in self._known:
            self._known[subset] = self._fit_predict(subset)
        return self._known[subset]

    def _fit_predict(self, subset: Subset) -> np.ndarray:
        y = self._y
        if not subset:
            return np.full(len(self._test), 0 if self._classes else y.mean())
        inputs = np.column_stack([self._inputs(column) for column in subset])
        train, test = inputs[self._train], inputs[self._test]
        if self._learner is not None:
            return np.ravel(clone(self._learner).fit(train, y).predict(test))
        gamma = 1 / max(train.var(axis=0).sum(), 1e-6)
        if self._classes:
            return SVC(gamma=gamma, class_weight="balanced").fit(train, y).predict(test)
        # Unlike a support vector machine it aims at the mean, which a skewed target's R2 needs.
        model = KernelRidge(kernel="rbf", gamma=gamma).fit(train, y - y.mean())
        return model.predict(test) + y.mean()

    def _inputs(self, column: int) -> np.ndarray:
        values = self._numbers[:, column]
        if not self._nominal[column]:
            return self._ordered(values)
        seen, counts = np.unique(values[self._train], return_counts=True)
        commonest = seen[np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]]
        indicators = (values[:, None] == np.sort(commonest)).astype(float)
        if len(seen) <= _MOST_INDICATORS:
            return indicators
        # Among so many values, such as a file's dates, the order may be all that there is.
        return np.column_stack([indicators, self._ordered(values)])

    def _ordered(self, values: np.ndarray) -> np.ndarray:
        if self._learner is not None:
            return values
        known = np.sort(values[self._train])
        # Normal scores, so that neither units nor outliers matter.
        ranks = (np.searchsorted(known, values) + np.searchsorted(known, values, "right") + 1) / 2
        return ndtri(ranks / (len(known) + 1))
