"""The selectors that rest on trees: one tree, forests, boosting, elimination and Boruta."""

import warnings
from collections.abc import Iterator
from math import isqrt
from typing import Any

import numpy as np
from boruta import BorutaPy
from sklearn.base import clone, is_regressor
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.inspection import permutation_importance
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featforge._errors import whole_number
from featforge._seeds import derive_seed
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import by_merit, depth, kept_by_model

_FEW_TREES = 50  # for a forest that is fitted or asked many times over
_TRIAL_TREES = 25  # enough to leave nearly every row out of some tree's sample
_LEAST_GAIN = 0.05  # as in tuneRF, of R's randomForest
# The sizes that elimination stops at. The trees of one fit lean on few more columns than the first.
_ELIMINATION_SIZES = (200, 100, 60, 40, 26, 18, 12, 8, 6, 4, 3, 2, 1)


def tree(given: Given, seed: int, **params: Any) -> Choice:
    kind = DecisionTreeRegressor if given.task == "regression" else DecisionTreeClassifier
    model = kind(**({"random_state": seed} | params)).fit(given.X, given.y)
    tested = model.tree_.feature  # negative at the leaves
    choice = kept_by_model(given, np.unique(tested[tested >= 0]), model.feature_importances_)
    if given.X_test is None or given.k is not None:  # past k, the tree reads other columns too
        return choice
    return choice._replace(predictions=model.predict(given.X_test).tolist())


def forest(given: Given, seed: int, **params: Any) -> Choice:
    return by_merit(given, _tuned_forest(given, seed, **params).feature_importances_)


def boosting(given: Given, seed: int, **params: Any) -> Choice:
    kind = GradientBoostingRegressor if given.task == "regression" else GradientBoostingClassifier
    model = kind(**({"subsample": 0.5, "random_state": seed} | params)).fit(given.X, given.y)
    return by_merit(given, model.feature_importances_)


def boosted_rfe(given: Given, seed: int, **params: Any) -> Choice:
    X, width = given.with_gaps(), given.X.shape[1]
    if given.task == "regression":
        # LightGBM's labels are single floats, in which a large offset would swamp the rest.
        y = (given.y - given.y.mean()) / (given.y.std() or 1)
        targets, classes = y[:, None], 0
    else:
        targets = _targets(given)
        y, classes = targets.argmax(axis=1), targets.shape[1]
    sizes = sorted({width, *(s for s in (*_ELIMINATION_SIZES, given.k or 1) if s < width)})[::-1]

    def eliminate(rows: np.ndarray) -> Iterator[tuple[np.ndarray, Any]]:
        """Yield the columns of each size with their model, and drop the least useful."""
        columns = np.arange(width)
        for size in sizes:
            columns = columns[:size]
            model = fit_lightgbm(X[np.ix_(rows, columns)], y[rows], classes, seed, **params)
            yield columns, model
            columns = columns[np.argsort(-model.feature_importance("gain"), kind="stable")]

    size = min(given.k or width, width)
    if given.k is None:
        errors = np.where(np.array(sizes) <= depth(given), 0, np.inf)
        for train, test in given.folds:
            for step, (columns, model) in enumerate(eliminate(train)):
                guesses = model.predict(X[np.ix_(test, columns)], num_threads=1)
                guesses = guesses.reshape(len(test), -1)
                errors[step] += np.square(guesses - targets[test, -guesses.shape[1] :]).sum()
        size = sizes[len(sizes) - 1 - errors[::-1].argmin()]
    steps = eliminate(np.arange(len(X)))
    return Choice(next(columns for columns, _ in steps if len(columns) == size).tolist())


def fit_lightgbm(X: np.ndarray, y: np.ndarray, classes: int, seed: int, **params: Any) -> Any:
    """Fit LightGBM with settings for small tables. Amounts have no `classes`."""
    import lightgbm  # takes a while, and the other selectors here don't need it

    settings = {
        "objective": "multiclass" if classes > 2 else "binary" if classes else "regression",
        "num_class": classes if classes > 2 else 1,
        "num_iterations": 80,
        "learning_rate": 0.08,
        "num_leaves": 12,
        "min_data_in_leaf": int(np.clip(len(y) / 40, 3, 15)),
        "lambda_l2": 3,
        "max_bin": 63,
        "feature_fraction_bynode": 0.5,
        "bagging_fraction": 0.7,
        "bagging_freq": 1,
        "seed": seed % 2**31,
        "num_threads": 1,
        "verbose": -1,
    }
    return lightgbm.train(settings | params, lightgbm.Dataset(X, y))


def permutation(
    given: Given,
    seed: int,
    *,
    estimator: Any = None,
    n_repeats: int | None = None,
    scoring: Any = None,
) -> Choice:
    out_of_bag = estimator is None and scoring is None
    if n_repeats is None:
        n_repeats = 1 if out_of_bag else 5  # out of bag, each tree shuffles afresh
    n_repeats = whole_number("n_repeats", n_repeats)
    if out_of_bag:
        return by_merit(given, _out_of_bag_losses(given, seed, n_repeats))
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


def _tuned_forest(given: Given, seed: int, **params: Any) -> Any:
    """Fit a forest, choosing how many columns a split tries by the out-of-bag error.

    The number starts at the square root of the columns, and triples while a small forest gains.
    """
    model = _forest(given, seed, **params)
    if "max_features" in params or not model.bootstrap:
        return model.fit(given.X, given.y)
    n_trees, n_columns, targets = model.n_estimators, given.X.shape[1], _targets(given)
    tried, least = isqrt(n_columns), np.inf
    small = clone(model).set_params(n_estimators=min(n_trees, _TRIAL_TREES), oob_score=True)
    while True:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of rows never out
            trial = clone(small).set_params(max_features=tried).fit(given.X, given.y)
        guesses = trial.oob_prediction_ if is_regressor(trial) else trial.oob_decision_function_
        error = np.square(guesses.reshape(targets.shape) - targets).sum()
        if error >= (1 - _LEAST_GAIN) * least:
            break
        model, least = trial, error
        if tried == n_columns:
            break
        tried = min(3 * tried, n_columns)
    if model.n_estimators < n_trees:
        model.set_params(n_estimators=n_trees, warm_start=True, oob_score=False)
        model.fit(given.X, given.y)
    return model


def _out_of_bag_losses(given: Given, seed: int, n_repeats: int) -> np.ndarray:
    """Sum the rise in each tree's squared error, on the rows it never saw, from each shuffle."""
    model, targets = _tuned_forest(given, seed, n_estimators=_FEW_TREES), _targets(given)
    random = np.random.default_rng(derive_seed(seed, "shuffles"))
    losses = np.zeros(given.X.shape[1])
    for member, seen in zip(model.estimators_, model.estimators_samples_, strict=True):
        nodes = member.tree_  # asked directly, as `predict` spends most of its time on checks
        rows = np.tile(np.setdiff1d(np.arange(len(targets)), seen), n_repeats)
        X, y = given.X[rows].astype(np.float32, order="C"), targets[rows]
        values = nodes.value[:, 0]
        before = np.square(values[nodes.apply(X)] - y).sum()
        for column in np.unique(nodes.feature[nodes.feature >= 0]):
            kept = X[:, column].copy()
            X[:, column] = random.permutation(kept)
            losses[column] += np.square(values[nodes.apply(X)] - y).sum() - before
            X[:, column] = kept
    return losses


def _targets(given: Given) -> np.ndarray:
    """Return what a forest estimates: the target as a column, or an indicator of each class."""
    y = given.y[:, None]
    return y if given.task == "regression" else (y == np.unique(y)).astype(float)


def _brier(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    """Return minus the Brier score. scikit-learn's refuses folds that lack a class."""
    return -((model.predict_proba(X) - (y[:, None] == model.classes_)) ** 2).sum(axis=1).mean()
