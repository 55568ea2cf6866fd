"""Regression under every subset one step from the current one.

Targets are summed in row order, so the same neighbours always give the very same prediction.
"""

import numpy as np

from featforge._jit import lean_kernel
from featforge.selection.knn.blocks import Block
from featforge.selection.knn.lanes import WIDTH, flags, full, lane, load, lowest_bit, where
from featforge.selection.knn.steps import (
    Moves,
    Work,
    clear_best,
    find_afresh,
    line_up,
    make_work,
    sort_in,
    walk,
)


def average(block: Block, y: np.ndarray, moves: Moves, k: int) -> np.ndarray:
    """Return each query's mean of its neighbours under each move, with shape (queries, moves)."""
    work, sums = make_work(block, moves, k), np.zeros((len(block.queries), len(moves.columns)))
    _add_up(block, y, moves, work, sums)
    return sums / len(work.found)


@lean_kernel
def _add_up(block: Block, y: np.ndarray, moves: Moves, work: Work, sums: np.ndarray) -> None:
    zeros, nobody, rows = full(0.0, WIDTH), full(np.inf, WIDTH), work.best
    for i in range(len(block.queries)):
        n = line_up(block, moves, work, i)
        for start in range(0, len(moves.columns), WIDTH):
            walked, limits = walk(block.distances[i], moves, work, n, start)
            # `best` now sorts the rows that are within the limit.
            clear_best(work)
            cast = zeros
            for place in range(walked):
                within = load(work.trials, place * WIDTH, WIDTH) <= limits
                sort_in(work, where(within, work.queue[place], nobody))
                cast = cast + where(within, 1.0, zeros)
            in_doubt = flags(cast > len(rows))
            while in_doubt:
                c, in_doubt = lowest_bit(in_doubt), in_doubt & (in_doubt - 1)
                find_afresh(block, moves, work, i, start + c, walked, lane(limits, c))
                for j in work.found:
                    earlier = 0
                    for other in work.found:
                        earlier += other < j
                    rows[earlier, c] = j
            for rank in range(len(rows)):
                for c in range(WIDTH):
                    sums[i, start + c] += y[np.uint32(rows[rank, c])]
