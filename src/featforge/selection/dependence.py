"""The filters that measure dependence without bins: HSIC Lasso and FOCI."""

from collections.abc import Callable
from functools import cache

import numpy as np

from featforge._jit import kernel
from featforge.selection.contract import Choice, Given
from featforge.selection.cut import TIE, cut, first_best, highest_first


def standardised(X: np.ndarray) -> np.ndarray:
    """Return the columns with mean 0 and variance 1. A constant one becomes 0."""
    X = X - X[0]  # makes a constant column exactly 0
    X /= np.maximum(np.abs(X).max(axis=0), np.finfo(float).tiny)  # keeps the squares in range
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)


# --- HSIC Lasso: a non-negative lasso that fits the target's kernel with the columns' ---
# The lasso needs only the inner products of these matrices, which are centred and of norm 1. A
# Gaussian kernel on one variable has a low numerical rank, so each matrix is kept as F'F, where F
# has a few dozen rows at most. Then <F'F, G'G> = |FG'|^2, and nothing of size rows x rows is ever
# made.

# No entry of a kernel matrix is further than this from its factors' product.
_ERROR = 1e-11
# An inner product this small could be that error.
_NOISE = 1e-8
# Columns are factored together, about this many cells at a time.
_BLOCK = 8_000


def hsic_lasso(given: Given, seed: int) -> Choice:
    """Rank every column: first those with a weight, by weight, then the nearest to having one.

    The penalty is lowered until more columns would have a weight than are wanted, or it reaches 0.
    """
    X, y, size = given.X, given.y, given.k or given.max_features
    step = max(1, _BLOCK // len(X))
    blocks = [_gaussian_factors(X[:, start : start + step]) for start in range(0, X.shape[1], step)]

    def products(factor: np.ndarray) -> np.ndarray:
        crossed = ((b.reshape(-1, len(X)) @ factor.T).reshape(len(b), -1) for b in blocks)
        return np.concatenate([np.square(part).sum(axis=1) for part in crossed])

    target = _gaussian_factors(y[:, None]) if given.task == "regression" else _class_factors(y)
    weights, slopes = _lasso(
        products(target[0]), cache(lambda c: products(blocks[c // step][c % step])), size
    )
    # A slope is at most 1, so this puts the columns with a weight first.
    return cut(given, highest_first(np.where(weights > 0, 2 + weights, slopes)))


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


# --- FOCI: add the column that makes rows' nearest neighbours agree most on the target ---
# A subset's agreement is the sum over rows of min(R, R'), where R is the target's rank in the row
# and R' its rank in the nearest other row. The paper's coefficient T(y, c | subset) is the rise in
# agreement that c brings, over a positive number that is the same for every c. The paper draws one
# of several equally near rows at random. We take the mean over them, so no seed is needed.

# Squared distances within this ratio differ by rounding alone, as on evenly spaced values.
_SAME = 1 + 1e-9


def foci(given: Given, seed: int) -> Choice:
    """Take columns until there are k or, without k, until none adds to the agreement."""
    X, y = standardised(given.X), given.y
    ascending, n_rows = np.sort(y), len(y)
    ranks = np.searchsorted(ascending, y, side="right") / n_rows
    record = np.mean((1 - np.searchsorted(ascending, y) / n_rows) ** 2)  # under independence

    def agreements(subset: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        rows = np.argsort(subset[:, 0])
        subset, candidates = (np.ascontiguousarray(part[rows]) for part in (subset, candidates))
        return _agreements(subset, candidates, ranks[rows]) / n_rows

    taken: list[int] = []
    rest = np.flatnonzero(X.any(axis=0)).tolist()
    while rest and len(taken) != (given.k or given.max_features):
        if taken:
            merits = agreements(X[:, taken], X[:, rest])
        else:
            nothing = np.zeros((n_rows, 1))
            merits = np.concatenate([agreements(X[:, c, None], nothing) for c in rest])
        best = first_best(merits)
        if given.k is None and merits[best] <= record + TIE:
            break
        taken.append(rest.pop(best))
        record = merits[best]
    return Choice(taken, taken or None) if given.k is None else cut(given, taken)


def load_kernels() -> None:
    """Load the compiled search, so that this isn't timed as the selector's work."""
    foci(Given(np.eye(3), np.arange(3), []), 0)


@kernel
def _agreements(subset: np.ndarray, candidates: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return the agreement of `subset` with each candidate. Its first column must ascend.

    From each row the search walks outwards, until the gap in that column alone puts the other rows
    beyond every candidate's nearest.
    """
    n_rows, n_candidates = candidates.shape
    totals = np.zeros(n_candidates)
    nearest, sums, counts = np.zeros(n_candidates), np.zeros(n_candidates), np.zeros(n_candidates)
    for row in range(n_rows):
        nearest[:] = np.inf
        reach, n_compared = np.inf, 0
        for offset in range(1, n_rows):
            in_reach = False
            for other in (row - offset, row + offset):
                if not 0 <= other < n_rows or (subset[row, 0] - subset[other, 0]) ** 2 > reach:
                    continue
                in_reach = True
                shared = 0.0
                for column in range(subset.shape[1]):
                    shared += (subset[row, column] - subset[other, column]) ** 2
                if shared > reach:
                    continue
                lower = min(ranks[row], ranks[other])
                for c in range(n_candidates):
                    distance = shared + (candidates[row, c] - candidates[other, c]) ** 2
                    keep = 0.0 if distance * _SAME < nearest[c] else 1.0
                    add = 1.0 if distance <= nearest[c] * _SAME else 0.0
                    sums[c] = keep * sums[c] + add * lower
                    counts[c] = keep * counts[c] + add
                    nearest[c] = min(nearest[c], distance)
                n_compared += 1
                if n_compared % 8 == 0:  # the maximum costs more than a comparison
                    reach = nearest.max() * _SAME
            if not in_reach:
                break
        for c in range(n_candidates):
            totals[c] += sums[c] / counts[c]
    return totals
