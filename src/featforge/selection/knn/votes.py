"""Classification under every subset one step from the current one."""

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.selection.knn.blocks import Block
from featforge.selection.knn.lanes import (
    WIDTH,
    Lanes,
    flags,
    full,
    lane,
    larger,
    load,
    lowest_bit,
    smaller,
    store,
    where,
)
from featforge.selection.knn.steps import Moves, Work, find_afresh, line_up, make_work, walk


def classify(block: Block, labels: np.ndarray, moves: Moves, k: int) -> np.ndarray:
    """Return the class of each query under each move, with shape (queries, moves)."""
    tally = np.zeros((int(labels.max()) + 1, WIDTH))
    predictions = np.empty((len(block.queries), len(moves.columns)), np.int64)
    _classify(block, labels, moves, make_work(block, moves, k), tally, predictions)
    return predictions


@lean_kernel
def _classify(
    block: Block,
    labels: np.ndarray,
    moves: Moves,
    work: Work,
    tally: np.ndarray,
    predictions: np.ndarray,
) -> None:
    for i in range(len(block.queries)):
        n = line_up(block, moves, work, i)
        first, alike = labels[work.queue[0]], 1
        while alike < n and labels[work.queue[alike]] == first:
            alike += 1
        for start in range(0, len(moves.columns), WIDTH):
            store(predictions[i], start, full(first, WIDTH))
            if alike == n:
                continue
            walked, limits = walk(block.distances[i], moves, work, n, start)
            if walked <= alike:
                continue
            winners, in_doubt = _vote(labels, work, tally, walked, limits)
            store(predictions[i], start, winners)
            while in_doubt:
                c, in_doubt = lowest_bit(in_doubt), in_doubt & (in_doubt - 1)
                find_afresh(block, moves, work, i, start + c, walked, lane(limits, c))
                predictions[i, start + c] = _commonest(labels, work.found)


@inline
def _vote(
    labels: np.ndarray, work: Work, tally: np.ndarray, walked: int, limits: Lanes
) -> tuple[Lanes, int]:
    """Give a vote to everyone within the limit. A tie goes to the lowest class.

    Return the winners, and a bit for each lane where the votes beyond k could have decided it.
    """
    zeros, lowest, highest = full(0.0, WIDTH), len(tally), 0
    for place in range(walked):
        label = labels[np.uint64(work.queue[place])]
        vote = where(load(work.trials, place * WIDTH, WIDTH) <= limits, 1.0, zeros)
        store(tally, label * WIDTH, load(tally, label * WIDTH, WIDTH) + vote)
        lowest, highest = min(lowest, label), max(highest, label)
    winners, top, second, cast = full(0, WIDTH), zeros, zeros, zeros
    for label in range(lowest, highest + 1):
        votes = load(tally, label * WIDTH, WIDTH)
        store(tally, label * WIDTH, zeros)
        winners = where(votes > top, label, winners)
        top, second, cast = larger(top, votes), larger(second, smaller(top, votes)), cast + votes
    extra = cast - len(work.found)
    return winners, flags((extra > 0.0) & (top - extra <= second))


@inline
def _commonest(labels: np.ndarray, found: np.ndarray) -> int:
    winner, most = 0, 0
    for j in found:
        label, count = labels[j], 0
        for other in found:
            count += labels[other] == label
        if count > most or (count == most and label < winner):
            winner, most = label, count
    return winner
