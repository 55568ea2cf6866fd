"""Kernels that find a row's neighbours under every subset one step from the current one.

Running distances, which carry rounding error, only narrow down the voters. Whoever is within
`slack` of the k-th nearest is kept, and if that leaves the prediction in doubt their distances are
summed afresh. So the result is the definition's, ties included. Inner loops run over the moves,
and vectorise.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.selection.knn.kernels import find_smallest

_FIRST_LOOK = 3  # voters beyond k that are tried first; any number gives the same result


class Block(NamedTuple):
    """Rows to predict, the rows that vote on them, and running figures for each pair."""

    queries: np.ndarray  # (queries, columns)
    voters: np.ndarray  # (voters, columns)
    distances: np.ndarray  # (queries, voters): over the subset, up to rounding
    largest: np.ndarray  # (queries, voters): no column of the subset contributes more


class Moves(NamedTuple):
    """The subsets to try: `subset` with each of `columns` added (sign 1) or removed (sign -1)."""

    subset: np.ndarray
    columns: np.ndarray
    sign: float
    slack: np.ndarray  # for each move, at least twice the rounding error of a distance


class Work(NamedTuple):
    """Scratch space. All but `values` is about the query in hand."""

    values: np.ndarray  # (voters, moves): the moved columns
    query: np.ndarray  # (moves,): the same for the query
    trial: np.ndarray  # (moves,): one voter's distances
    best: np.ndarray  # (k, moves): the smallest distances so far
    limits: np.ndarray  # (moves,): nobody further away can vote
    floors: np.ndarray  # (voters,): no move brings a voter nearer
    first: np.ndarray  # the voters that are tried first
    kept: np.ndarray  # the voters that may vote under some move
    cast: np.ndarray  # (moves,): how many are within the limit
    found: np.ndarray  # (k,): the nearest voters by fresh distances


def make_work(block: Block, moves: Moves, k: int) -> Work:
    """Allocate the scratch space for one block."""
    n_voters, m = len(block.voters), len(moves.columns)
    return Work(
        values=block.voters.take(moves.columns, axis=1),
        best=np.empty((k, m)),
        floors=np.empty(n_voters),
        first=np.empty(min(k + _FIRST_LOOK, n_voters), np.int64),
        kept=np.empty(n_voters, np.int64),
        found=np.empty(k, np.int64),
        **{name: np.empty(m) for name in ("query", "trial", "limits", "cast")},
    )


def shift(block: Block, columns: np.ndarray, sign: float) -> None:
    """Add `columns` to the block's running figures, or take them away."""
    if columns.size:
        _shift(block, columns, np.ascontiguousarray(block.voters[:, columns].T), sign)


@lean_kernel
def _shift(block: Block, columns: np.ndarray, values: np.ndarray, sign: float) -> None:
    for i in range(len(block.queries)):
        distances, largest = block.distances[i], block.largest[i]
        for c in range(len(columns)):
            value = block.queries[i, columns[c]]
            for j in range(len(distances)):
                difference = value - values[c, j]
                term = difference * difference
                distances[j] += sign * term
                largest[j] = max(largest[j], term)


@inline
def shortlist(block: Block, moves: Moves, work: Work, i: int) -> int:
    """Set query i's `limits`, keep every voter that is within one, and return how many."""
    for c in range(len(moves.columns)):
        work.query[c] = block.queries[i, moves.columns[c]]
    distances, largest = block.distances[i], block.largest[i]
    floors, limits = work.floors, work.limits
    removing = 1.0 if moves.sign < 0 else 0.0
    for j in range(len(floors)):
        floors[j] = distances[j] - removing * largest[j]
    for c in range(len(limits)):
        limits[c] = np.inf
    for rank in range(len(work.best)):
        for c in range(len(limits)):
            work.best[rank, c] = np.inf

    # The voters that are nearest now set tight limits, which most others then fail at once.
    find_smallest(distances, work.first)
    n_kept = 0
    for j in work.first:
        if _admit(distances[j], work.values[j], moves, work):
            work.kept[n_kept] = j
            n_kept += 1
        floors[j] = np.inf
    reach = _maximum(limits)
    for j in range(len(floors)):
        if floors[j] <= reach and _admit(distances[j], work.values[j], moves, work):
            work.kept[n_kept] = j
            n_kept += 1
            if n_kept % 4 == 0:  # a stale reach is only looser
                reach = _maximum(limits)
    return n_kept


@inline
def _admit(distance: float, values: np.ndarray, moves: Moves, work: Work) -> bool:
    """Say whether a voter is within some move's limit, and if so sort it into the k smallest."""
    trial, best, limits = work.trial, work.best, work.limits
    within = 0
    for c in range(len(values)):
        difference = work.query[c] - values[c]
        moved = distance + moves.sign * (difference * difference)
        trial[c] = moved
        within += moved <= limits[c]
    if within == 0:
        return False
    for rank in range(len(best) - 1):
        for c in range(len(values)):
            old, new = best[rank, c], trial[c]
            best[rank, c], trial[c] = min(old, new), max(old, new)
    last = best[len(best) - 1]
    for c in range(len(values)):
        kth = min(last[c], trial[c])
        last[c], limits[c] = kth, kth + moves.slack[c]
    return True


@inline
def _maximum(values: np.ndarray) -> float:
    top = values[0]
    for c in range(len(values)):
        top = max(top, values[c])
    return top


@inline
def find_afresh(block: Block, moves: Moves, work: Work, kept: np.ndarray, i: int, c: int) -> None:
    """Fill `found` for query i under move c by the definition, from those within the limit."""
    moved, query, fresh = moves.columns[c], block.queries[i], work.floors
    for j in range(len(fresh)):
        fresh[j] = np.inf
    for j in kept:
        difference = work.query[c] - work.values[j, c]
        term = difference * difference
        if block.distances[i, j] + moves.sign * term > work.limits[c]:
            continue
        distance, pending = 0.0, moves.sign > 0
        for column in moves.subset:
            if pending and column > moved:
                distance, pending = distance + term, False
            if column != moved:
                difference = query[column] - block.voters[j, column]
                distance += difference * difference
        fresh[j] = distance + term if pending else distance
    find_smallest(fresh, work.found)
