"""The exact optimum of ``LinearSVC(penalty="l1")``, by an active-set Newton method.

It minimises ``sum(|w|) + C * sum(max(0, 1 - y * (X @ w)) ** 2)``, where the intercept is the
weight of a column of ones, as in liblinear. With the weights' signs and the rows inside the margin
held fixed, that is a quadratic. So go towards the quadratic's minimum for as long as the true
objective falls, and drop a weight that reaches 0. At the minimum, let in columns whose gradient
outweighs their penalty. When there are none this is the optimum, since the problem is convex.
Unlike liblinear's coordinate descent, it isn't slowed by columns that are nearly collinear.
"""

import numpy as np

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
