"""Regression under every subset one step from the current one.

Targets are summed in row order, so the same neighbours always give the very same prediction.
"""

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.selection.knn.steps import Block, Moves, Work, find_afresh, make_work, shortlist


def average(block: Block, y: np.ndarray, moves: Moves, k: int) -> np.ndarray:
    """Return each query's mean of its neighbours under each move, with shape (queries, moves)."""
    sums = np.zeros((len(block.queries), len(moves.columns)))
    _add_up(block, y, moves, make_work(block, moves, k), sums)
    return sums / k


@lean_kernel
def _add_up(block: Block, y: np.ndarray, moves: Moves, work: Work, sums: np.ndarray) -> None:
    for i in range(len(block.queries)):
        kept, total = work.kept[: shortlist(block, moves, work, i)], sums[i]
        _sort(kept)
        for c in range(len(total)):
            work.cast[c] = 0.0
        for j in kept:
            values, distance, target = work.values[j], block.distances[i, j], y[j]
            for c in range(len(total)):
                difference = work.query[c] - values[c]
                within = distance + moves.sign * (difference * difference) <= work.limits[c]
                total[c] += target if within else 0.0
                work.cast[c] += within
        for c in range(len(total)):
            if work.cast[c] > len(work.found):
                find_afresh(block, moves, work, kept, i, c)
                _sort(work.found)
                total[c] = 0.0
                for j in work.found:
                    total[c] += y[j]


@inline
def _sort(rows: np.ndarray) -> None:
    """Sort by insertion: all but the first few are in order already."""
    for end in range(1, len(rows)):
        row, place = rows[end], end
        while place > 0 and rows[place - 1] > row:
            rows[place] = rows[place - 1]
            place -= 1
        rows[place] = row
