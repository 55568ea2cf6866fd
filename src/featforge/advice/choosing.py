"""The whole procedure that chooses columns. It runs on all rows, and again on each fold's."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from featforge.advice.budgets import Market
from featforge.advice.question import Question, Subset
from featforge.selection import PanelSelector

# The search among budgets tries every column of a table this narrow.
_NARROW = 24


class Choices(NamedTuple):
    """What one run chose."""

    best: Subset
    by_size: dict[int, Subset]
    by_cost: dict[float, Subset]  # rising in cost and in merit; empty without costs
    loss: Callable[[Subset], float]  # the judge's error of any subset, on the same rows

    def within(self, budget: float) -> Subset:
        """Return the best subset that a budget buys, which may be none."""
        affordable = [subset for cost, subset in self.by_cost.items() if cost <= budget]
        return affordable[-1] if affordable else ()


def choose(question: Question, seed: int, largest: int = 0) -> Choices:
    """Let the panel choose, and then look for cheaper choices if columns have costs.

    `by_size` reaches `largest` at least, which has no bearing on the choice.
    """
    everything = np.arange(question.X.shape[1])
    panel = _panel(question, everything, question.k, seed)
    best = _subset(panel.get_support(indices=True))
    by_size = _by_size(panel)
    proposed = list(by_size.values())
    if largest > max(by_size):
        by_size = _by_size(_panel(question, everything, largest, seed)) | by_size
    loss = cache(lambda subset: float(panel.loss(list(subset))))
    if question.costs is None:
        return Choices(best, by_size, {}, loss)

    if len(everything) > _NARROW:
        proposed += _among_cheaper(question, best, seed)
    pool = set(everything.tolist()) if len(everything) <= _NARROW else set().union(*proposed)
    # The most that the luckiest of so many columns is likely to gain (Foster and George's RIC).
    toll = 2 * np.log(len(everything)) / len(question.y)
    market = Market(loss, question.costs, question.keep, pool, toll, question.k)
    by_cost = market.front(best, proposed)
    return Choices(by_cost[max(by_cost)], by_size, by_cost, loss)


def _among_cheaper(question: Question, best: Subset, seed: int) -> list[Subset]:
    """Return what the panel proposes when it is denied the dear columns."""
    assert question.costs is not None
    costs = question.costs.copy()
    costs[list(question.keep)] = 0
    dearest = costs[list(best)].max()
    proposed = []
    for shelf in {_subset(np.flatnonzero(costs < limit)) for limit in (dearest, dearest / 4)}:
        if len(shelf) > len(question.keep):
            columns = np.array(shelf)
            panel = _panel(question, columns, None, seed)
            proposed += [_subset(columns[list(own)]) for own in panel.subsets_.values()]
    return proposed


def _panel(question: Question, columns: np.ndarray, k: int | None, seed: int) -> PanelSelector:
    keep = np.flatnonzero(np.isin(columns, question.keep)).tolist()
    panel = PanelSelector(k, keep=keep, task=question.task, random_state=seed)
    return panel.fit(question.X.iloc[:, columns], question.y, groups=question.groups)


def _by_size(panel: PanelSelector) -> dict[int, Subset]:
    return {size: _subset(columns) for size, columns in panel.subsets_.items()}


def _subset(columns: Iterable[int]) -> Subset:
    return tuple(sorted(map(int, columns)))
