"""The selectors that rest on trees: one tree, a forest, boosting, permutation and Boruta."""

import warnings
from typing import Any

import numpy as np
from boruta import BorutaPy
from sklearn.base import clone
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.inspection import permutation_importance
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featforge._errors import InputError
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import by_merit, kept_by_model

_FEW_TREES = 50  # for a forest that is fitted or asked many times over


def tree(given: Given, seed: int, **params: Any) -> Choice:
    kind = DecisionTreeRegressor if given.task == "regression" else DecisionTreeClassifier
    model = kind(**({"random_state": seed} | params)).fit(given.X, given.y)
    tested = model.tree_.feature  # negative at the leaves
    choice = kept_by_model(given, np.unique(tested[tested >= 0]), model.feature_importances_)
    if given.X_test is None or given.k is not None:  # past k, the tree reads other columns too
        return choice
    return choice._replace(predictions=model.predict(given.X_test).tolist())


def forest(given: Given, seed: int, **params: Any) -> Choice:
    model = _forest(given, seed, **params).fit(given.X, given.y)
    return by_merit(given, model.feature_importances_)


def boosting(given: Given, seed: int, **params: Any) -> Choice:
    kind = GradientBoostingRegressor if given.task == "regression" else GradientBoostingClassifier
    model = kind(**({"subsample": 0.5, "random_state": seed} | params)).fit(given.X, given.y)
    return by_merit(given, model.feature_importances_)


def permutation(
    given: Given, seed: int, *, estimator: Any = None, n_repeats: int = 5, scoring: Any = None
) -> Choice:
    if type(n_repeats) is not int or n_repeats < 1:
        raise InputError(f"`n_repeats` must be a whole number of 1 or more, not {n_repeats!r}")
    train, held_out = given.folds[0]
    model = _forest(given, seed, n_estimators=_FEW_TREES) if estimator is None else clone(estimator)
    model.fit(given.X[train], given.y[train])
    if scoring is None and hasattr(model, "predict_proba"):
        scoring = _brier  # accuracy on a few rows would leave most columns tied
    elif scoring is None and given.task == "regression":
        scoring = "neg_mean_squared_error"
    # One shuffle of several copies, since a forest's cost is mostly per call.
    rows = np.tile(held_out, n_repeats)
    losses = permutation_importance(
        model,
        given.X[rows],
        given.y[rows],
        scoring=scoring,
        n_repeats=1,
        n_jobs=1,
        random_state=seed,
    )
    return by_merit(given, losses.importances_mean)


def boruta(given: Given, seed: int, **params: Any) -> Choice:
    defaults = {
        "estimator": _forest(given, seed, max_depth=5, max_features="sqrt"),
        "n_estimators": _FEW_TREES,
        "max_iter": 30,
        "early_stopping": True,
        "n_iter_no_change": 10,
        "random_state": seed,
    }
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty medians
        selector = BorutaPy(**(defaults | params)).fit(given.X, given.y)
    return Choice(np.flatnonzero(selector.support_).tolist())


def _forest(given: Given, seed: int, **params: Any) -> Any:
    settings = {"n_estimators": 100, "n_jobs": 1, "random_state": seed}
    if given.task == "regression":
        return RandomForestRegressor(**(settings | {"max_features": 1 / 3} | params))
    return RandomForestClassifier(**(settings | params))


def _brier(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    """Return minus the Brier score. scikit-learn's refuses folds that lack a class."""
    return -((model.predict_proba(X) - (y[:, None] == model.classes_)) ** 2).sum(axis=1).mean()
