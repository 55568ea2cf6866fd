"""HSIC Lasso: a non-negative lasso that fits the target's kernel matrix with the columns' own.

The lasso needs only the inner products of these matrices, which are centred and of norm 1. A
Gaussian kernel on one variable has a low numerical rank, so each matrix is kept as F'F, where F has
a few dozen rows at most. Then <F'F, G'G> = |FG'|^2, and nothing of size rows x rows is ever made.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from featforge.selection.filters.inputs import standardised
from featforge.selection.filters.ties import best_first, first_best

# No entry of a kernel matrix is further than this from its factors' product.
_ERROR = 1e-11
# An inner product this small could be that error.
_NOISE = 1e-8
# Columns are factored together, about this many cells at a time.
_BLOCK = 8_000


def hsic_lasso_ranking(
    X: np.ndarray, y: np.ndarray, task: str, size: int | None = None
) -> list[int]:
    """Return every column: first those with a weight, by weight, then the nearest to having one.

    The penalty is lowered until more than `size` columns would have a weight, or it reaches 0.
    """
    step = max(1, _BLOCK // len(X))
    blocks = [_gaussian_factors(X[:, start : start + step]) for start in range(0, X.shape[1], step)]

    def products(factor: np.ndarray) -> np.ndarray:
        crossed = ((b.reshape(-1, len(X)) @ factor.T).reshape(len(b), -1) for b in blocks)
        return np.concatenate([np.square(part).sum(axis=1) for part in crossed])

    target = _gaussian_factors(y[:, None]) if task == "regression" else _class_factors(y)
    weights, slopes = _lasso(
        products(target[0]), cache(lambda c: products(blocks[c // step][c % step])), size
    )
    # A slope is at most 1, so this puts the columns with a weight first.
    return best_first(np.where(weights > 0, 2 + weights, slopes))


def _lasso(
    relevance: np.ndarray, products_with: Callable[[int], np.ndarray], size: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Follow the lasso's path by least angle regression. Return the weights and the fit's slopes.

    A column's slope is how fast the fit would improve with its weight. It equals the penalty for
    the active columns, and is lower for the rest.
    """
    weights, slopes = np.zeros(len(relevance)), relevance.copy()
    active = [first_best(slopes)]
    spanned: list[int] = []  # copies of active columns, which would make the system singular
    while (penalty := slopes[active[0]]) > _NOISE:
        products = np.array([products_with(column) for column in active])
        gram = products[:, active]
        direction = np.linalg.solve(gram, np.ones(len(active)))
        fall = direction @ products  # of each slope, as the penalty falls by 1
        gains = fall < 1 - _NOISE
        gains[active + spanned] = False
        joins = _ratio(np.maximum(penalty - slopes, 0), 1 - fall, gains)
        leaves = _ratio(weights[active], -direction, direction < -_NOISE)
        step = min(joins.min(), leaves.min(), penalty)
        weights[active] += step * direction
        slopes -= step * fall
        if step > penalty - _NOISE:
            break
        if step == leaves.min():
            weights[active.pop(int(leaves.argmin()))] = 0
            spanned.clear()
            continue
        column = first_best(-joins)
        if products[:, column] @ np.linalg.solve(gram, products[:, column]) > 1 - _NOISE:
            spanned.append(column)
        elif len(active) == size:
            break
        else:
            active.append(column)
    return weights, slopes


def _ratio(above: np.ndarray, below: np.ndarray, where: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), np.inf), where=where)


def _gaussian_factors(X: np.ndarray) -> np.ndarray:
    """Factor exp(-(a - b)^2 / 2) on each standardised column, by Cholesky with pivoting."""
    values = np.ascontiguousarray(standardised(X).T)
    each = np.arange(len(values))
    factors = np.empty((len(values), 16, len(X)))
    residual = np.ones(values.shape)  # the diagonal of what the factors still leave out
    rank = 0
    while residual.max() > _ERROR:
        if rank == factors.shape[1]:
            factors = np.concatenate([factors, np.empty_like(factors)], axis=1)
        pivots = residual.argmax(axis=1)
        largest = residual[each, pivots]
        row = np.exp(-0.5 * (values - values[each, pivots, None]) ** 2)
        row -= (factors[each, :rank, pivots][:, None] @ factors[:, :rank])[:, 0]
        row /= np.sqrt(np.where(largest > _ERROR, largest, np.inf))[:, None]
        factors[:, rank] = row
        residual -= row**2
        rank += 1
    return _normalised(factors[:, :rank])


def _class_factors(labels: np.ndarray) -> np.ndarray:
    """Factor the kernel that is 1 / (the class's size) within a class, and 0 between classes."""
    members = np.unique(labels)[:, None] == labels
    return _normalised((members / np.sqrt(members.sum(axis=1, keepdims=True)))[None])


def _normalised(factors: np.ndarray) -> np.ndarray:
    """Centre each kernel matrix and give it norm 1. A constant's becomes 0."""
    factors = factors - factors.mean(axis=2, keepdims=True)
    norms = np.linalg.norm(factors @ factors.transpose(0, 2, 1), axis=(1, 2))
    factors /= np.sqrt(np.where(norms > _NOISE, norms, np.inf))[:, None, None]
    return factors
