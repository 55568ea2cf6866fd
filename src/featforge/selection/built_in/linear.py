"""The selectors that rest on a linear model: ANOVA, the lasso, RFE and l1SVC."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import f_classif, r_regression
from sklearn.linear_model import LassoCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC, LinearSVR
from threadpoolctl import ThreadpoolController

from featforge._errors import InputError
from featforge.information.discretisation import equal_frequency_bins
from featforge.selection.built_in.sparse_svm import fit_sparse_svm
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import by_merit, cut, kept_by_model

_TARGET_BINS = 5
_THREADS = ThreadpoolController()  # made once, since finding the libraries is slow


@contextmanager
def _fitting() -> Iterator[None]:
    with _THREADS.limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


@_fitting()
def anova(given: Given, seed: int) -> Choice:
    varying = np.ptp(given.X, axis=0) > 0
    merits = np.full(len(varying), np.nan)
    if varying.any() and given.task == "regression":
        # The same order as F, which rounding can make negative for a perfect column.
        merits[varying] = np.abs(r_regression(given.X[:, varying], _standard(given.y)))
    elif varying.any():
        with warnings.catch_warnings(action="ignore"):  # of columns that no class varies in
            merits[varying] = np.abs(f_classif(given.X[:, varying], given.y)[0])
    return by_merit(given, merits)


@_fitting()
def lasso(given: Given, seed: int, **params: Any) -> Choice:
    X = _standard(given.X)
    # With more columns than rows, the smallest penalties only interpolate, and slowly.
    eps = 1e-3 if X.shape[0] > X.shape[1] else 1e-2
    model = LassoCV(
        **(
            {"alphas": 30, "tol": 1e-3, "eps": eps, "cv": given.folds, "random_state": seed}
            | params
        )
    )
    targets = [_standard(given.y)] if given.task == "regression" else _one_against_rest(given.y)
    return by_merit(given, np.abs([model.fit(X, y).coef_ for y in targets]).sum(axis=0))


@_fitting()
def rfe(given: Given, seed: int, *, estimator: Any = None, step: float = 0.1) -> Choice:
    """Eliminate recursively.

    scikit-learn's `RFE` takes its share of the first count of columns, so on a wide table its last
    round would drop hundreds at once. Here it is a share of those that are left.
    """
    if not (type(step) is int and step >= 1) and not (type(step) is float and 0 < step < 1):
        raise InputError(f"`step` must be a count of columns or a share under 1, not {step!r}")
    X, y = _standard(given.X), _standard(given.y) if given.task == "regression" else given.y
    if estimator is None and given.task == "regression":
        estimator = LinearSVR(loss="squared_epsilon_insensitive", dual=False, random_state=seed)
    elif estimator is None:
        estimator = LinearSVC(random_state=seed)
    order, left = np.arange(X.shape[1]), X.shape[1]
    while left > 1:
        columns = np.sort(order[:left])
        merits = _squared_weights(clone(estimator).fit(X[:, columns], y))
        order[:left] = columns[np.argsort(-merits, kind="stable")]
        left -= step if isinstance(step, int) else max(1, int(step * left))
    return cut(given, order.tolist())


@_fitting()
def l1svc(given: Given, seed: int, **params: Any) -> Choice:
    y = equal_frequency_bins(given.y, _TARGET_BINS) if given.task == "regression" else given.y
    C = params.get("C", 1.0)
    exact = set(params) <= {"C"} and isinstance(C, int | float) and 0 < C < np.inf
    if exact:
        weights, converged = fit_sparse_svm(given.X, _one_against_rest(y), C)
        weights = weights[:, :-1]
    else:
        defaults = {"penalty": "l1", "dual": False, "max_iter": 5000, "random_state": seed}
        model = LinearSVC(**(defaults | params)).fit(given.X, y)
        weights, converged = model.coef_, bool(model.n_iter_ < model.max_iter)
    merits = np.abs(weights).sum(axis=0)
    choice = kept_by_model(given, np.flatnonzero(merits), merits)
    return choice._replace(converged=converged, certain=exact)


def _standard(values: np.ndarray) -> np.ndarray:
    return StandardScaler().fit_transform(values.reshape(len(values), -1)).reshape(values.shape)


def _one_against_rest(labels: np.ndarray) -> np.ndarray:
    """Return a row of 1 and -1 for each class. Two classes need one row."""
    classes = np.unique(labels)
    return np.where(labels == classes[-1 if len(classes) == 2 else 0 :, None], 1.0, -1.0)


def _squared_weights(model: Any) -> np.ndarray:
    if hasattr(model, "coef_"):
        return (np.atleast_2d(model.coef_) ** 2).sum(axis=0)
    if hasattr(model, "feature_importances_"):
        return model.feature_importances_**2
    raise InputError(f"rfe needs coef_ or feature_importances_; {type(model).__name__} has neither")
