"""KNN as searches use it: on every subset one step from the current one.

The distance of two rows is their squared differences, summed from the first column to the last.
Among equally distant rows the earlier one is nearer, and a tied vote goes to the lowest class.

`KnnScorer`, at the end, is what a search calls.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge._jit import inline, lean_kernel
from featforge._simd import (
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

# Voters and moves are taken this many at a time, so their arrays are padded to a multiple of it.
WIDTH = 8


def padded(size: int) -> int:
    """Round up to whole vectors."""
    return -(-size // WIDTH) * WIDTH


@inline
def greatest(vector: Lanes) -> float:
    """Return the largest lane."""
    top = lane(vector, 0)
    for place in range(1, WIDTH):
        top = max(top, lane(vector, place))
    return top


# --- Running distances between rows, as columns join a subset and leave it ---


class Block(NamedTuple):
    """Rows to predict, the rows that vote on them, and running figures for each pair."""

    queries: np.ndarray  # (queries, columns)
    voters: np.ndarray  # (voters, columns)
    distances: np.ndarray  # (queries, padded voters): over the subset, up to rounding
    largest: np.ndarray  # (queries, padded voters): no column of the subset contributes more


def new_block(queries: np.ndarray, voters: np.ndarray) -> Block:
    """Return a block whose subset is empty."""
    distances, largest = np.zeros((2, len(queries), padded(len(voters))))
    distances[:, len(voters) :] = np.inf
    return Block(queries, voters, distances, largest)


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
            for j in range(len(block.voters)):
                difference = value - values[c, j]
                term = difference * difference
                distances[j] += sign * term
                if sign > 0:
                    largest[j] = max(largest[j], term) + 0.0  # as in `sort_in`


# --- A row's neighbours under each move ---
# Running distances, which carry rounding error, only narrow down the voters. Whoever is within
# `slack` of the k-th nearest gets a say, and if that leaves the prediction in doubt their distances
# are summed afresh. So the result is the definition's, ties included. Each move takes a lane.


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


# --- Classification ---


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


# --- Regression ---
# Targets are summed in row order, so the same neighbours always give the very same prediction.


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


# --- Scores of whole subsets ---

BLOCK_PAIRS = 500_000
# A pair of rows takes 16 bytes. Past this many, the distances are summed anew at each step.
MAX_KEPT_PAIRS = 16_000_000

Split = tuple[np.ndarray, np.ndarray]


class Neighbours:
    """Predicts the test rows of each split under many subsets.

    It keeps the distances of the last subset that it was asked about, so a walk in small steps
    is cheap.
    """

    _subset: tuple[int, ...]
    _additions: int  # columns added to or taken from the distances since they were zero
    _ceiling: float  # the largest distance possible in that time
    _widest: int  # the largest subset in that time

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        splits: Sequence[Split],
        k: int = 3,
        task: str = "classification",
    ) -> None:
        self._X = np.ascontiguousarray(X, dtype=np.float64)
        self._predict = average if task == "regression" else classify
        y = _floats(y) if task == "regression" else np.asarray(y, dtype=np.int64)
        self._targets = [y[train] for train, _ in splits]
        self._y, self._splits, self._k, self._task = y, splits, int(k), task
        self._spans = np.ptp(self._X, axis=0) ** 2  # the most that a column adds to a distance
        self._keeps = sum(len(train) * len(test) for train, test in splits) <= MAX_KEPT_PAIRS
        self._restart(())

    def predict(
        self, subset: tuple[int, ...], columns: Sequence[int], add: bool
    ) -> list[np.ndarray]:
        """Return, for each split, predictions with each of `columns` added or removed in turn."""
        self._move_to(subset)
        asked = len(columns)
        moved = np.resize(_indices(columns), padded(asked))
        # One addition errs by half an epsilon of its result at most. The running distance took
        # `_additions` + 1 of them and a fresh one takes no more than that.
        ceilings = self._ceiling + self._spans[moved] * add
        slack = 4 * np.finfo(float).eps * (self._additions + 2) * ceilings
        moves = Moves(_indices(subset), moved, 1.0 if add else -1.0, slack)
        groups: Iterable[Iterable[Block]] = self._kept or (
            self._blocks(split, subset) for split in self._splits
        )
        return [
            np.vstack([self._predict(block, y, moves, self._k) for block in blocks])[:, :asked]
            for blocks, y in zip(groups, self._targets, strict=True)
        ]

    def along(self, ranking: Sequence[int]) -> list[np.ndarray]:
        """Return, for each split, predictions with the first column, the first two, and so on."""
        if self._keeps:
            return self._walk(ranking)
        # A few test rows at a time go the whole way, so that their distances can be kept.
        found = []
        for train, test in self._splits:
            parts = np.array_split(test, min(len(test), 1 + len(train) * len(test) // BLOCK_PAIRS))
            own = (Neighbours(self._X, self._y, [(train, p)], self._k, self._task) for p in parts)
            found.append(np.vstack([part._walk(ranking)[0] for part in own]))
        return found

    def _walk(self, ranking: Sequence[int]) -> list[np.ndarray]:
        steps = [self.predict(tuple(sorted(ranking[:n])), [c], True) for n, c in enumerate(ranking)]
        return [np.hstack(own) for own in zip(*steps, strict=True)]

    def _move_to(self, subset: tuple[int, ...]) -> None:
        added = _indices(sorted(set(subset) - set(self._subset)))
        removed = _indices(sorted(set(self._subset) - set(subset)))
        span = self._spans[_indices(subset)].sum()
        self._additions += len(added) + len(removed)
        self._ceiling = max(self._ceiling, span)
        self._widest = max(self._widest, len(subset))
        self._subset = subset
        # Starting again changes no result. It tightens the slack and the floors.
        loose = self._additions * self._ceiling > 1000 * len(subset) * span
        if loose or 2 * len(subset) <= self._widest - 1:
            self._restart(subset)
            return
        for blocks in self._kept:
            for block in blocks:
                # Removing first keeps every partial sum under the ceiling.
                shift(block, removed, -1.0)
                shift(block, added, 1.0)

    def _restart(self, subset: tuple[int, ...]) -> None:
        self._subset = subset
        self._additions = self._widest = len(subset)
        self._ceiling = self._spans[_indices(subset)].sum()
        self._kept: list[list[Block]] = []  # frees the old distances first
        if self._keeps:
            self._kept = [list(self._blocks(split, subset)) for split in self._splits]

    def _blocks(self, split: Split, subset: tuple[int, ...]) -> Iterator[Block]:
        train, test = split
        voters = self._X[train]
        height = max(1, BLOCK_PAIRS // len(train))
        for start in range(0, len(test), height):
            block = new_block(self._X[test[start : start + height]], voters)
            shift(block, _indices(subset), 1.0)
            yield block


class KnnScorer:
    """Inner scores of KNN: the mean over folds of the accuracy, balanced accuracy or R2."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        splits: Sequence[Split],
        k: int = 3,
        balanced: bool = False,
        task: str = "classification",
    ) -> None:
        self._metric = _balanced_accuracy if balanced else _accuracy
        if task == "regression":
            self._metric = _r2
            splits = [split for split in splits if len(split[1]) > 1]  # one row has no R2
            if not splits:
                raise InputError("no subset has a score: R2 needs a fold of two rows or more")
            y = _floats(y)
            y = np.ldexp(y, -np.frexp(np.abs(y).max())[1])  # exact, and squares stay finite
        self._neighbours = Neighbours(X, y, splits, k, task)
        self._truths = [y[test] for _, test in splits]

    def adding(self, subset: tuple[int, ...], columns: Sequence[int]) -> np.ndarray:
        """Score `subset` with each of `columns` added in turn."""
        return self._scores(self._neighbours.predict(subset, columns, add=True))

    def removing(self, subset: tuple[int, ...], columns: Sequence[int]) -> np.ndarray:
        """Score `subset` with each of `columns` removed in turn."""
        return self._scores(self._neighbours.predict(subset, columns, add=False))

    def along(self, ranking: Sequence[int]) -> np.ndarray:
        """Score the first column of a ranking, the first two, and so on."""
        return self._scores(self._neighbours.along(ranking))

    def _scores(self, predictions: list[np.ndarray]) -> np.ndarray:
        return _mean(list(map(self._metric, predictions, self._truths)))


def _accuracy(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.count_nonzero(predicted == truth[:, None], axis=0) / len(truth)


def _balanced_accuracy(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return _mean([(predicted[truth == c] == c).mean(axis=0) for c in np.unique(truth)])


def _r2(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    # Summed along rows, a subset's error doesn't depend on how many are scored with it.
    errors = ((_floats(predicted.T) - truth) ** 2).sum(axis=1)
    if not np.ptp(truth):  # scikit-learn's rule for a constant fold
        return np.where(errors, 0.0, 1.0)
    return 1 - errors / ((truth - truth.mean()) ** 2).sum()


def _mean(parts: list[np.ndarray]) -> np.ndarray:
    # Along rows, NumPy adds in the order that it does for one subset's scores.
    return np.column_stack(parts).mean(axis=1)


def _floats(values: np.ndarray) -> np.ndarray:
    return np.array(values, dtype=np.float64, order="C")


def _indices(values: Sequence[int]) -> np.ndarray:
    return np.array(values, dtype=np.int64)
