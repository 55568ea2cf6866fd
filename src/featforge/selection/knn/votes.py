"""Classification under every subset one step from the current one."""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.selection.knn.steps import Block, Moves, Work, find_afresh, make_work, shortlist


class _Tally(NamedTuple):
    """The votes on the query in hand."""

    votes: np.ndarray  # (classes, moves)
    present: np.ndarray  # (classes,): which have a kept voter
    top: np.ndarray  # (moves,): the winner's
    second: np.ndarray  # (moves,): the runner-up's


def classify(block: Block, labels: np.ndarray, moves: Moves, k: int) -> np.ndarray:
    """Return the class of each query under each move, with shape (queries, moves)."""
    n_classes, m = int(labels.max()) + 1, len(moves.columns)
    tally = _Tally(np.zeros((n_classes, m)), np.zeros(n_classes, bool), np.empty(m), np.empty(m))
    predictions = np.empty((len(block.queries), m), np.int64)
    _classify(block, labels, moves, make_work(block, moves, k), tally, predictions)
    return predictions


@lean_kernel
def _classify(
    block: Block,
    labels: np.ndarray,
    moves: Moves,
    work: Work,
    tally: _Tally,
    predictions: np.ndarray,
) -> None:
    k = len(work.best)
    for i in range(len(block.queries)):
        kept = work.kept[: shortlist(block, moves, work, i)]
        _vote(block.distances[i], labels, kept, moves.sign, work, tally, predictions[i])
        for c in range(len(moves.columns)):
            extra = work.cast[c] - k
            if extra > 0 and tally.top[c] - extra <= tally.second[c]:
                find_afresh(block, moves, work, kept, i, c)
                predictions[i, c] = _commonest(labels, work.found)


@inline
def _vote(
    distances: np.ndarray,
    labels: np.ndarray,
    kept: np.ndarray,
    sign: float,
    work: Work,
    tally: _Tally,
    winners: np.ndarray,
) -> None:
    """Give a vote to everyone within the limit. A tie goes to the lowest class."""
    for j in kept:
        tally.present[labels[j]] = True
        votes, values, distance = tally.votes[labels[j]], work.values[j], distances[j]
        for c in range(len(winners)):
            difference = work.query[c] - values[c]
            votes[c] += distance + sign * (difference * difference) <= work.limits[c]
    for c in range(len(winners)):
        work.cast[c] = tally.top[c] = tally.second[c] = 0.0
    for label in range(len(tally.present)):
        if tally.present[label]:
            tally.present[label] = False
            votes = tally.votes[label]
            for c in range(len(winners)):
                winners[c] = label if votes[c] > tally.top[c] else winners[c]
            for c in range(len(winners)):
                count, top = votes[c], tally.top[c]
                tally.top[c] = max(top, count)
                tally.second[c] = max(tally.second[c], min(top, count))
                work.cast[c] += count
                votes[c] = 0.0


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
