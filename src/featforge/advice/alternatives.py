"""Alternatives to the chosen columns: stand-ins for each one, and cheaper choices."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import rankdata

from featforge.advice.inputs import Constraints, Subset, blocks
from featforge.advice.validation import Ranking
from featforge.data.table import Table

# As much as two columns with a correlation of about 0.65 have.
LEAST_SIMILARITY = 0.4
_MOST_VALUES, _MOST_ROWS, _MOST_SWAPS = 30, 2000, 120
# The search among budgets tries every column of a table this narrow.
_NARROW = 24
# It takes so many steps, and none from a larger subset, which is slow to judge.
_MOST_STEPS, _LARGEST_START = 30, 24
# Of the logarithm of an error. Exact copies differ by rounding alone.
_TIE = 1e-6


class StandIn(NamedTuple):
    """A column that is much like a chosen one."""

    column: int
    #: The share of either's variance that the other predicts, whichever is larger.
    similarity: float
    #: How much of the chosen column's gain the subset keeps with this one in its place.
    #: Among very many stand-ins, only the most similar are tried, and the rest have NaN.
    retained: float


def stand_ins(ranking: Ranking, chosen: Subset) -> dict[int, list[StandIn]]:
    """Return each chosen column's stand-ins, best first."""
    table, loss, found = ranking.table, ranking.loss, {}
    if not chosen or len(chosen) == len(table.names):
        return {column: [] for column in chosen}
    table = table.take(np.arange(0, len(table.target), math.ceil(len(table.target) / _MOST_ROWS)))
    tried = _MOST_SWAPS // len(chosen)
    for column, alike in zip(chosen, similarities(table, chosen), strict=True):
        others = np.setdiff1d(np.flatnonzero(alike >= LEAST_SIMILARITY), chosen)
        others = others[np.argsort(-alike[others], kind="stable")].tolist()
        rest, best = tuple(other for other in chosen if other != column), []
        for other in others[:tried]:
            gain, kept = loss(rest) - loss(chosen), loss(rest) - loss(_subset([*rest, other]))
            # A column that gains nothing loses nothing by a swap.
            retained = min(max(kept / gain, 0.0), 1.0) if gain > 0 else 1.0
            best.append(StandIn(other, float(alike[other]), retained))
        best.sort(key=lambda stand_in: -round(stand_in.retained, 2))
        found[column] = best + [StandIn(c, float(alike[c]), math.nan) for c in others[tried:]]
    return found


def similarities(table: Table, chosen: Subset) -> np.ndarray:
    """Return how alike each chosen column is to every column, by any curve, in either direction.

    One column is cut into bins, and a bin's mean in the other folds predicts the other's rank. So
    neither many values nor a few large groups make a likeness.
    """
    numbers, folds = table.filled(), blocks(table) % 5
    n_bins = int(np.clip(np.sqrt(len(folds)), 4, _MOST_VALUES))
    ranks = (rankdata(numbers, axis=0) - 0.5) / len(folds)
    bins, values = [], []
    for own, rank, nominal in zip(numbers.T, ranks.T, table.unordered, strict=True):
        _, codes, counts = np.unique(own, return_inverse=True, return_counts=True)
        bins.append(codes if nominal or len(counts) <= n_bins else (rank * n_bins).astype(int))
        commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES] if nominal else None
        values.append(rank[:, None] if commonest is None else codes[:, None] == commonest)

    every, few = _Predicted(values, folds), _Predicted([values[c] for c in chosen], folds)
    from_chosen = np.array([every.by(bins[column]) for column in chosen])
    return np.maximum(from_chosen, np.array([few.by(own) for own in bins]).T)


class _Predicted:
    """Some columns to predict. Each is its ranks, or the indicators of its values."""

    def __init__(self, columns: list[np.ndarray], folds: np.ndarray) -> None:
        self._starts = np.cumsum([0, *(column.shape[1] for column in columns[:-1])])
        values = np.hstack(columns, dtype=float)
        self._values, self._folds = values - values.mean(axis=0), folds
        self._totals = np.add.reduceat(np.sum(self._values**2, axis=0), self._starts)

    def by(self, bins: np.ndarray) -> np.ndarray:
        """Return the share of each one's variance that the bins predict in held-out folds."""
        rows, shape = len(bins), (self._folds.max() + 1, bins.max() + 1, -1)
        cells = self._folds * shape[1] + bins
        members = csr_array(
            (np.ones(rows), cells, np.arange(rows + 1)), (rows, shape[0] * shape[1])
        )
        counts = np.bincount(cells, minlength=members.shape[1]).reshape(shape)
        sums = (members.T @ self._values).reshape(shape)
        means = (sums.sum(axis=0) - sums) / np.maximum(counts.sum(axis=0) - counts, 1)
        explained = np.sum(means * (2 * sums - counts * means), axis=(0, 1))
        explained = np.add.reduceat(explained, self._starts)
        return explained / np.where(self._totals > 1e-12, self._totals, np.inf)


def budgets(ranking: Ranking, size: int, asked: Constraints) -> dict[float, Subset]:
    """Return the best subset at each cost, up to the cheapest that is as good as this size's."""
    assert asked.costs is not None
    best, (rows, width) = ranking.best(size), ranking.table.values.shape
    sizes, by_value = _sizes(asked.keep, size), _by_value(ranking, best, asked.keep, asked.costs)
    proposed = [ranking.best(n) for n in sizes] + [_subset(by_value[:n]) for n in sizes]
    pool = set(range(width))
    if width > _NARROW:
        proposed += _among_cheaper(ranking, best, asked.keep, asked.costs)
        pool = set().union(*(s for s in proposed if len(s) <= len(asked.keep) + _LARGEST_START))
    # The most that the luckiest unchosen column is likely to gain (Foster and George's RIC).
    penalty = 2 * np.log(max(width - size, 3)) / rows
    search = BudgetSearch(ranking.loss, asked.costs, asked.keep, pool, penalty, asked.k)
    return search.front(best, proposed)


def total_cost(costs: np.ndarray, subset: Subset) -> float:
    """Return what a subset costs, rounded so that 0.1 and 0.2 cost as much as 0.3."""
    return float(f"{math.fsum(costs[list(subset)]):.12g}")


def _sizes(keep: Subset, most: int) -> list[int]:
    """Return every size at first, and then sizes a fifth apart, up to the largest."""
    sizes = [max(1, len(keep))]
    while sizes[-1] < most:
        sizes.append(min(most, sizes[-1] + max(1, (sizes[-1] - len(keep)) // 5)))
    return sizes


def _by_value(ranking: Ranking, best: Subset, keep: Subset, costs: np.ndarray) -> list[int]:
    """Return the kept columns, and then the others of `best` by what they add for their cost."""
    order = sorted(best, key=ranking.order.index)
    adds = np.maximum(ranking.adds(order), _TIE)
    # Later columns are taken to add as much as the last few that were judged.
    adds = np.pad(adds, (0, len(order) - len(adds)), "mean", stat_length=10)
    prices = dict(zip(order, costs[order] / adds, strict=True))
    return sorted(order, key=lambda column: (column not in keep, prices[column]))


def _among_cheaper(ranking: Ranking, best: Subset, keep: Subset, costs: np.ndarray) -> list[Subset]:
    """Return what the panel proposes when it is denied the dear columns."""
    costs = np.where(np.isin(range(len(costs)), keep), 0, costs)
    dearest, proposed = costs[list(best)].max(), []
    for cheap in {_subset(np.flatnonzero(costs < limit)) for limit in (dearest, dearest / 4)}:
        if len(cheap) > len(keep):
            kept = tuple(map(cheap.index, keep))
            own = Ranking(ranking.table.take(columns=list(cheap)), None, kept, ranking.seed)
            sizes = {*_sizes(keep, min(own.own_size + 2, len(cheap))), min(len(best), len(cheap))}
            proposed += [_subset(cheap[column] for column in own.best(size)) for size in sizes]
    return proposed


def _subset(columns: Iterable[int]) -> Subset:
    return tuple(sorted(map(int, columns)))


@dataclass
class BudgetSearch:
    """A local search along the front of cost against error."""

    loss: Callable[[Subset], float]
    costs: np.ndarray
    keep: Subset
    pool: set[int]  # the columns that may be added
    penalty: float  # by how much a column must lower the error's logarithm, even if it is free
    k: int | None

    def front(self, best: Subset, proposed: Iterable[Subset]) -> dict[float, Subset]:
        """Return subsets by their costs, each better than all that are cheaper.

        The last is the cheapest that is as good as `best`, and as large if the size is given.
        """
        # A step adds or drops one column, so steps from `best` less one column are its swaps.
        starts = {self.keep, *(s for s in self._steps(best) if len(s) < len(best))}
        seen = {best, *starts, *(s for s in proposed if len(s) <= (self.k or len(s)))}
        seen.update(step for start in starts for step in self._steps(start))
        for _ in range(_MOST_STEPS):
            fresh = [s for s in self._undominated(seen, best).values() if s not in starts]
            if not fresh:
                break
            starts.add(fresh[0])
            seen.update(self._steps(fresh[0]))
        return {cost: subset for cost, subset in self._undominated(seen, best).items() if subset}

    def _steps(self, subset: Subset) -> list[Subset]:
        if len(subset) > len(self.keep) + _LARGEST_START:
            return []
        others = set(subset) if len(subset) == self.k else self.pool | set(subset)
        return [tuple(sorted(set(subset) ^ {column})) for column in others - set(self.keep)]

    def _undominated(self, seen: set[Subset], best: Subset) -> dict[float, Subset]:
        # Only what is cheaper than `best` is ever judged.
        cheaper = [subset for subset in seen if self._cost(subset) < self._cost(best)]
        cheaper.sort(key=lambda subset: (self._cost(subset), self._rating(subset), subset))
        front: dict[float, Subset] = {}
        record = math.inf
        for subset in cheaper:
            if self._replaces(subset, best):
                return front | {self._cost(subset): subset}
            if self._rating(subset) < record - _TIE:
                front[self._cost(subset)], record = subset, self._rating(subset)
        return front | {self._cost(best): best}

    def _replaces(self, subset: Subset, best: Subset) -> bool:
        sized = len(subset) == self.k if self.k else len(subset) > 0
        penalties = self.penalty * max(len(subset) - len(best), 0)
        return sized and self._error(subset) + penalties <= self._error(best) + _TIE

    def _rating(self, subset: Subset) -> float:
        return self._error(subset) + self.penalty * len(subset)

    def _error(self, subset: Subset) -> float:
        return math.log(max(self.loss(subset), 1e-300))

    def _cost(self, subset: Subset) -> float:
        return total_cost(self.costs, subset)
