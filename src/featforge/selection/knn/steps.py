"""Kernels that find a row's neighbours under every subset one step from the current one.

Running distances, which carry rounding error, only narrow down the voters. Whoever is within
`slack` of the k-th nearest gets a say, and if that leaves the prediction in doubt their distances
are summed afresh. So the result is the definition's, ties included. Each move takes a lane.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.selection.knn.blocks import Block
from featforge.selection.knn.lanes import (
    WIDTH,
    Lanes,
    flags,
    full,
    greatest,
    larger,
    load,
    lowest_bit,
    smaller,
    store,
)


class Moves(NamedTuple):
    """The subsets to try: `subset` with each of `columns` added (sign 1) or removed (sign -1)."""

    subset: np.ndarray
    columns: np.ndarray  # padded, by repeating some
    sign: float
    slack: np.ndarray  # for each move, at least twice the rounding error of a distance


class Work(NamedTuple):
    """Scratch space. All but `values` is about the query in hand."""

    values: np.ndarray  # (voters, moves): the moved columns
    query: np.ndarray  # (moves,): the same for the query
    queue: np.ndarray  # the voters that may vote under some move, roughly nearest first
    floors: np.ndarray  # by place in the queue: no move brings it or a later voter nearer
    trials: np.ndarray  # (place, lane): distances under one vector of moves
    best: np.ndarray  # (k, lane): the smallest of those
    found: np.ndarray  # (k,): the nearest voters
    nearest: np.ndarray  # (k,): their distances
    unsorted: np.ndarray  # the queue in row order
    buckets: np.ndarray  # for sorting it


def make_work(block: Block, moves: Moves, k: int) -> Work:
    """Allocate the scratch space for one block."""
    n_voters, m = len(block.voters), len(moves.columns)
    work = Work(
        values=np.empty((n_voters, m)),
        query=np.empty(m),
        queue=np.empty(n_voters, np.int64),
        floors=np.empty(n_voters),
        trials=np.empty((n_voters, WIDTH)),
        best=np.empty((min(k, n_voters), WIDTH)),
        found=np.empty(min(k, n_voters), np.int64),
        nearest=np.empty(min(k, n_voters)),
        unsorted=np.empty(n_voters, np.int64),
        buckets=np.empty(n_voters + 2, np.int64),
    )
    _take(block.voters, moves.columns, work.values)
    return work


@lean_kernel
def _take(rows: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    # On a wide table, NumPy's `take` costs as much as the rest of a step.
    for j in range(len(rows)):
        for c in range(len(columns)):
            out[j, c] = rows[j, np.uint64(columns[c])]


@inline
def line_up(block: Block, moves: Moves, work: Work, i: int) -> int:
    """Queue the voters that some move may bring among query i's nearest, and return how many."""
    for c in range(len(moves.columns)):
        work.query[c] = block.queries[i, np.uint64(moves.columns[c])]
    distances, largest, reach = block.distances[i], block.largest[i], _reach(block, moves, work, i)
    n, removing = 0, moves.sign < 0
    for start in range(0, len(distances), WIDTH):
        floors = load(distances, start, WIDTH)
        if removing:
            floors -= load(largest, start, WIDTH)
        near = flags(floors <= reach)
        while near:
            j, near = start + lowest_bit(near), near & (near - 1)
            work.unsorted[n] = j
            work.floors[n] = distances[j] - largest[j] if removing else distances[j]
            n += 1
    _sort_roughly(work, n, reach)
    floor = np.inf
    for place in range(n - 1, -1, -1):
        j = np.uint64(work.queue[place])
        floor = min(floor, distances[j] - largest[j] if removing else distances[j])
        work.floors[place] = floor
    return n


@inline
def _reach(block: Block, moves: Moves, work: Work, i: int) -> float:
    """Return the furthest that a move takes one of the k voters that are nearest now."""
    distances, widest = block.distances[i], full(-np.inf, WIDTH)
    _forget(work)
    for start in range(0, len(distances), WIDTH):
        nearer = flags(load(distances, start, WIDTH) < work.nearest[-1])
        while nearer:
            j, nearer = start + lowest_bit(nearer), nearer & (nearer - 1)
            _offer(work, j, distances[j])
    for j in work.found:
        for c in range(0, len(work.query), WIDTH):
            limits = _moved(distances[j], j, moves, work, c) + load(moves.slack, c, WIDTH)
            widest = larger(widest, limits)
    return greatest(widest)


@inline
def _sort_roughly(work: Work, n: int, reach: float) -> None:
    """Fill the queue by a counting sort of the floors. Any order would give the same result."""
    buckets = work.buckets
    for bucket in range(n + 2):
        buckets[bucket] = 0
    for place in range(n):
        share = work.floors[place] / reach if work.floors[place] > 0 else 0.0
        work.floors[place] = share * n
        buckets[np.uint32(work.floors[place]) + 1] += 1
    for bucket in range(n):
        buckets[bucket + 1] += buckets[bucket]
    for place in range(n):
        own = np.uint32(work.floors[place])
        work.queue[np.uint64(buckets[own])] = work.unsorted[place]
        buckets[own] += 1


@inline
def _moved(distance: float, j: int, moves: Moves, work: Work, c: int) -> Lanes:
    difference = load(work.query, c, WIDTH) - load(work.values, j * len(work.query) + c, WIDTH)
    return difference * difference * moves.sign + distance


@inline
def walk(distances: np.ndarray, moves: Moves, work: Work, n: int, c: int) -> tuple[int, Lanes]:
    """Fill `trials` for the moves from c on, as far down the queue as anyone could vote.

    Return how far that is, and each move's limit: nobody further away can vote.
    """
    slack, limits, place = load(moves.slack, c, WIDTH), full(np.inf, WIDTH), 0
    clear_best(work)
    while place < n and flags(limits >= work.floors[np.uint64(place)]):
        j = work.queue[np.uint64(place)]
        trial = _moved(distances[np.uint64(j)], j, moves, work, c)
        store(work.trials, place * WIDTH, trial)
        limits = sort_in(work, trial) + slack
        place += 1
    return place, limits


@inline
def clear_best(work: Work) -> None:
    """Empty `best`."""
    for rank in range(len(work.best)):
        store(work.best, rank * WIDTH, full(np.inf, WIDTH))


@inline
def sort_in(work: Work, new: Lanes) -> Lanes:
    """Merge a number into each lane's k smallest, and return the k-th."""
    kth = new
    for rank in range(len(work.best)):
        old = load(work.best, rank * WIDTH, WIDTH)
        kth, new = smaller(old, new), larger(old, new)
        # Without the sum LLVM makes this a masked store, which is slow on AMD's processors.
        store(work.best, rank * WIDTH, kth + 0.0)
    return kth


@inline
def find_afresh(
    block: Block, moves: Moves, work: Work, i: int, c: int, walked: int, limit: float
) -> None:
    """Fill `found` for query i under move c by the definition, from those within the limit."""
    moved, query = moves.columns[c], block.queries[i]
    _forget(work)
    for place in range(walked):
        if work.trials[place, c % WIDTH] > limit:
            continue
        j = work.queue[place]
        difference = work.query[c] - work.values[j, c]
        term, distance, pending = difference * difference, 0.0, moves.sign > 0
        for column in moves.subset:
            if pending and column > moved:
                distance, pending = distance + term, False
            if column != moved:
                difference = query[column] - block.voters[j, column]
                distance += difference * difference
        _offer(work, j, distance + term if pending else distance)


@inline
def _forget(work: Work) -> None:
    for rank in range(len(work.found)):
        work.found[rank], work.nearest[rank] = 0, np.inf


@inline
def _offer(work: Work, j: int, distance: float) -> None:
    """Put a voter into `found` if it is among the nearest. The earlier row wins a tie."""
    found, nearest = work.found, work.nearest
    for rank in range(len(found) - 1, -1, -1):
        if distance > nearest[rank] or (distance == nearest[rank] and j > found[rank]):
            return
        if rank + 1 < len(found):
            found[rank + 1], nearest[rank + 1] = found[rank], nearest[rank]
        found[rank], nearest[rank] = j, distance
