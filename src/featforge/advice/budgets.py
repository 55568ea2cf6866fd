"""The best choice at each budget, by a local search along the front of cost against error."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from featforge.advice.question import Subset

_MOST_STEPS = 30
# Of the logarithm of an error. Exact copies differ by rounding alone.
_TIE = 1e-6


@dataclass
class Market:
    """Columns with their costs, and a judge of any subset."""

    loss: Callable[[Subset], float]
    costs: np.ndarray
    keep: Subset
    pool: set[int]  # the columns that may be added
    toll: float  # by how much a column must lower the error's logarithm, even if it is free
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
        tolls = self.toll * max(len(subset) - len(best), 0)
        return sized and self._error(subset) + tolls <= self._error(best) + _TIE

    def _rating(self, subset: Subset) -> float:
        return self._error(subset) + self.toll * len(subset)

    def _error(self, subset: Subset) -> float:
        return math.log(max(self.loss(subset), 1e-300))

    def _cost(self, subset: Subset) -> float:
        # Rounded, so that 0.1 and 0.2 cost as much as 0.3.
        return float(f"{math.fsum(self.costs[list(subset)]):.12g}")
