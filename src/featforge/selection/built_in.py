"""How each built-in selector chooses."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from featforge.selection.contract import Choice, Given
from featforge.selection.cut import cut, knn_scorer
from featforge.selection.filters import information_gain_ranking, jmi_ranking
from featforge.selection.search import best_of, sequential_path


def ranking(given: Given, seed: int) -> Choice:
    return cut(given, information_gain_ranking(given.X, given.y))


def jmi(given: Given, seed: int, *, bins: int = 5) -> Choice:
    return cut(given, jmi_ranking(given.X, given.y, bins))


def _sequential(
    forward: bool,
    floating: bool,
    given: Given,
    seed: int,
    *,
    estimator: Any = None,
    scoring: Any = "accuracy",
) -> Choice:
    if estimator is None and scoring == "accuracy":
        scorer = knn_scorer(given)  # spares the import of scikit-learn
    else:
        from featforge.selection.sequential import default_classifier, make_scorer

        scorer = make_scorer(default_classifier(estimator), given.X, given.y, given.folds, scoring)
    path = sequential_path(scorer, given.X.shape[1], forward=forward, floating=floating)
    return Choice((path[given.k] if given.k in path else best_of(path)).subset)


def l1svc(given: Given, seed: int, **params: Any) -> Choice:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    defaults = {"penalty": "l1", "dual": False, "C": 1.0, "max_iter": 5000, "random_state": seed}
    model = LinearSVC(**(defaults | params))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(given.X, given.y)
    columns = np.flatnonzero(model.coef_.any(axis=0)).tolist()
    return Choice(columns, converged=bool(model.n_iter_ < model.max_iter))


def tree(given: Given, seed: int, **params: Any) -> Choice:
    from sklearn.tree import DecisionTreeClassifier

    model = DecisionTreeClassifier(**({"random_state": seed} | params)).fit(given.X, given.y)
    tested = model.tree_.feature  # negative at the leaves
    columns = np.unique(tested[tested >= 0]).tolist()
    return Choice(
        columns, predictions=None if given.X_test is None else model.predict(given.X_test).tolist()
    )


def everything(given: Given, seed: int) -> Choice:
    return Choice(range(given.X.shape[1]))


def answer(given: Given, seed: int) -> Choice:
    return Choice(given.answer or ())


def at_random(given: Given, seed: int) -> Choice:
    return Choice(np.random.default_rng(seed).permutation(given.X.shape[1])[: given.k].tolist())


def combined(given: Given, seed: int, **params: Any) -> Choice:
    from featforge.selection.combined.selector import CombinedSelector

    selector = CombinedSelector(**({"random_state": seed} | params)).fit(given.X, given.y)
    return Choice(selector.get_support(indices=True).tolist())


sfs = partial(_sequential, True, False)
sbs = partial(_sequential, False, False)
sffs = partial(_sequential, True, True)
sfbs = partial(_sequential, False, True)
