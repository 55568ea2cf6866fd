"""The selectors that rest on a linear model: ANOVA, the lasso, RFE and l1SVC."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import f_classif, r_regression
from sklearn.linear_model import LassoCV, Ridge
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from threadpoolctl import ThreadpoolController

from featforge._errors import InputError
from featforge.information.discrete import equal_frequency_bins
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import by_merit, cut, kept_by_model

_TARGET_BINS = 5
_SVM_COSTS = (0.001, 0.01, 0.1, 1.0, 10.0)  # the values of C that RFE tries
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
    order, left = np.arange(X.shape[1]), X.shape[1]
    model, tuned_at = estimator, np.inf
    while left > 1:
        columns = np.sort(order[:left])
        # A penalty that suits a thousand columns is far too strong for the last ten.
        if estimator is None and left <= tuned_at / 4:
            model, tuned_at = _tuned_svm(given._replace(X=X[:, columns], y=y), seed), left
        merits = _squared_weights(clone(model).fit(X[:, columns], y))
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


def _tuned_svm(given: Given, seed: int) -> Any:
    """Return the SVM whose C gives the least loss on the inner folds.

    C rises only while the loss falls by 1%, since the largest values are by far the slowest.
    """
    best, least = None, np.inf
    for C in _SVM_COSTS:
        if given.task == "regression":
            model = Ridge(alpha=0.5 / C)  # an SVM with a squared loss
        else:  # liblinear penalises the intercept, which a small C would otherwise pull to 0
            model = LinearSVC(C=C, intercept_scaling=10, random_state=seed)
        loss = sum(_held_out_loss(model, given, *fold) for fold in given.folds)
        if loss >= 0.99 * least:
            break
        best, least = model, loss
    return best


def _held_out_loss(model: Any, given: Given, train: np.ndarray, test: np.ndarray) -> float:
    """Return the squared error or the squared hinge. Accuracy is blind to a rare class."""
    X, y = given.X, given.y
    if given.task == "regression":
        return np.square(model.fit(X[train], y[train]).predict(X[test]) - y[test]).sum()
    if np.ptp(y[train]) == 0:
        return 0.0
    margins = model.fit(X[train], y[train]).decision_function(X[test]).reshape(len(test), -1)
    signs = np.where(y[test, None] == model.classes_[-margins.shape[1] :], 1, -1)
    return np.square(np.maximum(1 - signs * margins, 0)).sum()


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


# --- The exact optimum of `LinearSVC(penalty="l1")`, by an active-set Newton method ---
# It minimises ``sum(|w|) + C * sum(max(0, 1 - y * (X @ w)) ** 2)``, where the intercept is the
# weight of a column of ones, as in liblinear. With the weights' signs and the rows inside the
# margin held fixed, that is a quadratic. So go towards the quadratic's minimum for as long as the
# true objective falls, and drop a weight that reaches 0. At the minimum, let in columns whose
# gradient outweighs their penalty. When there are none this is the optimum, since the problem is
# convex. Unlike liblinear's coordinate descent, it isn't slowed by columns that are nearly
# collinear.

_TOLERANCE = 1e-8  # on the gradient, in units of the penalty's slope
_RIDGE = 1e-12  # lets a singular system be solved; it bends the way there, not the optimum


def fit_sparse_svm(X: np.ndarray, targets: np.ndarray, C: float) -> tuple[np.ndarray, bool]:
    """Return weights for each row of `targets` (1 or -1), and whether all are the optimum.

    The intercept comes last. Any division of a weight among copies of a column is as good, so they
    share it equally.
    """
    columns = np.vstack([X.T, np.ones(len(X))])
    firsts: dict[bytes, int] = {}
    owners = [firsts.setdefault(c.round(12).tobytes(), place) for place, c in enumerate(columns)]
    distinct, copies, counts = np.unique(owners, return_inverse=True, return_counts=True)
    fits = [_minimise(columns[distinct] * y, C) for y in targets]
    weights = np.array([(w / counts)[copies] for w, _ in fits])
    return weights, all(converged for _, converged in fits)


def _minimise(columns: np.ndarray, C: float) -> tuple[np.ndarray, bool]:
    """`columns` has a row for each column of the table, multiplied by the target."""
    w = np.zeros(len(columns))
    tolerance = max(_TOLERANCE, 1e-13 * C * columns.shape[1])  # rounding grows with the loss
    for _ in range(1000 + 100 * min(columns.shape)):
        active = np.flatnonzero(w)
        signs, used = np.sign(w[active]), columns[active]
        gaps = 1 - w[active] @ used
        pull = 2 * C * np.maximum(gaps, 0)
        if np.abs(signs - used @ pull).max(initial=0) <= tolerance:
            descent = columns @ pull
            excess = np.where(w == 0, np.abs(descent) - 1, 0)
            new = np.argsort(-excess, kind="stable")[: 1 + len(active) // 4]
            new = new[excess[new] > 2 * tolerance]
            if not new.size:
                return w, True
            active, signs = np.append(active, new), np.append(signs, np.sign(descent[new]))
            used = columns[active]
        direction = _newton(used[:, gaps > 0], signs - used @ pull, signs * (w[active] == 0), C)
        shrinking = direction * signs < 0
        zero_at = np.full(len(active), np.inf)
        zero_at[shrinking] = -w[active[shrinking]] / direction[shrinking]
        step = _line_search(gaps, direction @ used, signs @ direction, C, zero_at.min())
        w[active] = np.where(zero_at <= step, 0, w[active] + step * direction)
    return w, False


def _newton(inside: np.ndarray, gradient: np.ndarray, entering: np.ndarray, C: float) -> np.ndarray:
    """Return Newton's direction, leaving at 0 any weight that would enter with the wrong sign."""
    hessian = 2 * C * inside @ inside.T
    hessian += _RIDGE * max(C, hessian.max()) * np.eye(len(hessian))
    free = np.ones(len(gradient), dtype=bool)
    while True:
        direction = np.zeros(len(gradient))
        direction[free] = np.linalg.solve(hessian[free][:, free], -gradient[free])
        wrong = direction * entering < 0
        if not wrong.any():
            return direction
        free &= ~wrong


def _line_search(
    gaps: np.ndarray, rates: np.ndarray, penalty_slope: float, C: float, longest: float
) -> float:
    """Return the best step up to `longest`, where a step of t leaves the gaps `gaps - t * rates`.

    The objective's slope is linear between the steps at which a row crosses the margin.
    """
    inside = gaps > 0
    crossing = np.flatnonzero(np.where(inside, rates > 0, rates < 0))
    times = gaps[crossing] / rates[crossing]
    order = np.argsort(times)
    crossing, times = crossing[order], times[order]
    change = np.where(inside[crossing], -2 * C, 2 * C) * rates[crossing]
    # On each stretch, the slope is level + t * curvature.
    level = np.append(
        penalty_slope - 2 * C * (gaps * inside) @ rates, -change * gaps[crossing]
    ).cumsum()
    curvature = np.append(2 * C * (rates * inside) @ rates, change * rates[crossing]).cumsum()
    stretch = np.argmax(np.append(level[:-1] + times * curvature[:-1] >= 0, True))
    if curvature[stretch] <= 0:
        return longest if level[stretch] < 0 else 0.0
    return min(max(-level[stretch] / curvature[stretch], 0.0), longest)
