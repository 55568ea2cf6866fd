"""Nearest-neighbour kernels.

The distance of two rows is their squared differences, summed from the first column to the last.
Among equally distant rows the earlier one is nearer, and a tied vote goes to the lowest class.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, kernel

_FIRST_LOOK = 8  # rows beyond k that are tried first; any number gives the same result


class Block(NamedTuple):
    """Rows to classify, the rows that vote on them, and running figures for each pair."""

    queries: np.ndarray  # (queries, columns)
    voters: np.ndarray  # (voters, columns)
    labels: np.ndarray  # (voters,)
    distances: np.ndarray  # (queries, voters): over the subset, up to rounding
    largest: np.ndarray  # (queries, voters): no column of the subset contributes more


class Moves(NamedTuple):
    """The subsets to try: `subset` with each of `columns` added (sign 1) or removed (sign -1)."""

    subset: np.ndarray
    columns: np.ndarray
    sign: float
    slack: np.ndarray  # for each column, at least twice the rounding error of a distance


@kernel
def nearest(queries: np.ndarray, voter_columns: np.ndarray, k: int) -> np.ndarray:
    """Return each query's k nearest voters, nearest first. Voters are given transposed."""
    n_columns, n_voters = voter_columns.shape
    found = np.empty((len(queries), k), np.int64)
    distances = np.empty(n_voters)
    smallest = np.empty(k)
    for i in range(len(queries)):
        for j in range(n_voters):
            distances[j] = 0.0
        for column in range(n_columns):
            value = queries[i, column]
            for j in range(n_voters):
                difference = value - voter_columns[column, j]
                distances[j] += difference * difference
        _find_smallest(distances, n_voters, smallest, found[i])
    return found


@kernel
def shift(block: Block, columns: np.ndarray, sign: float) -> None:
    """Add `columns` to the block's running figures, or take them away."""
    distances, largest = block.distances, block.largest
    n_queries, n_voters = distances.shape
    values = np.empty((len(columns), n_voters))
    for j in range(n_voters):
        for c in range(len(columns)):
            values[c, j] = block.voters[j, columns[c]]
    for i in range(n_queries):
        for c in range(len(columns)):
            value = block.queries[i, columns[c]]
            for j in range(n_voters):
                difference = value - values[c, j]
                term = difference * difference
                distances[i, j] += sign * term
                largest[i, j] = term if term > largest[i, j] else largest[i, j]


@kernel
def classify(block: Block, moves: Moves, k: int, n_classes: int) -> np.ndarray:
    """Return the class of each query under each move, with shape (queries, moves).

    Running distances only narrow down the voters. Whoever is within `slack` of the k-th is kept,
    and if that leaves the vote in doubt their distances are summed afresh.
    """
    n_queries, n_voters = block.distances.shape
    m, sign, slack = len(moves.columns), moves.sign, moves.slack
    values = np.empty((n_voters, m))
    for j in range(n_voters):
        for c in range(m):
            values[j, c] = block.voters[j, moves.columns[c]]
    predictions = np.empty((n_queries, m), np.int64)
    query, limits, best = np.empty(m), np.empty(m), np.empty((k, m))
    tally = _Tally(np.zeros((n_classes, m)), np.zeros(n_classes, np.bool_), np.empty((3, m)))
    floors, kept = np.empty(n_voters), np.empty(n_voters, np.int64)
    first = np.empty(min(k + _FIRST_LOOK, n_voters), np.int64)
    scratch, carried = np.empty(n_voters), np.empty(m)
    removing = 1.0 if sign < 0 else 0.0

    for i in range(n_queries):
        distances, largest = block.distances[i], block.largest[i]
        for c in range(m):
            query[c] = block.queries[i, moves.columns[c]]
            limits[c] = np.inf
        for rank in range(k):
            for c in range(m):
                best[rank, c] = np.inf
        # No move brings a voter nearer than its floor.
        for j in range(n_voters):
            floors[j] = distances[j] - removing * largest[j]

        # The voters that are nearest now set tight limits, which most others then fail at once.
        _find_smallest(distances, n_voters, scratch, first)
        n_kept, reach = 0, np.inf
        for turn in range(len(first) + n_voters):
            j = first[turn] if turn < len(first) else turn - len(first)
            if not floors[j] <= reach:
                continue
            floors[j] = np.nan  # seen
            within = 0
            for c in range(m):
                difference = query[c] - values[j, c]
                carried[c] = distances[j] + sign * (difference * difference)
                within += carried[c] <= limits[c]
            if within:
                kept[n_kept] = j
                n_kept += 1
                _insert(best, carried)
                for c in range(m):
                    limits[c] = best[k - 1, c] + slack[c]
            if turn == len(first) - 1 or (within and turn >= len(first)):
                reach = _maximum(limits)

        for j in kept[:n_kept]:
            label = block.labels[j]
            tally.present[label] = True
            for c in range(m):
                difference = query[c] - values[j, c]
                near = distances[j] + sign * (difference * difference) <= limits[c]
                tally.votes[label, c] += 1.0 if near else 0.0
        _count(tally, predictions[i])
        for c in range(m):
            surplus = tally.totals[_ALL, c] - k
            if surplus and tally.totals[_TOP, c] - surplus <= tally.totals[_SECOND, c]:
                predictions[i, c] = _afresh(block, moves, i, c, kept[:n_kept], limits[c], k)
    return predictions


class _Tally(NamedTuple):
    votes: np.ndarray  # (classes, moves)
    present: np.ndarray  # the classes that may have votes
    totals: np.ndarray  # (3, moves): all votes, the winner's and the runner-up's


_ALL, _TOP, _SECOND = 0, 1, 2


@inline
def _count(tally: _Tally, winners: np.ndarray) -> None:
    """Find each move's winner and totals, and clear the votes."""
    votes, totals = tally.votes, tally.totals
    for row in range(3):
        for c in range(len(winners)):
            totals[row, c] = 0.0
    for label in range(len(votes)):
        if tally.present[label]:
            tally.present[label] = False
            for c in range(len(winners)):
                count, top, second = votes[label, c], totals[_TOP, c], totals[_SECOND, c]
                loser = top if count > top else count
                winners[c] = label if count > top else winners[c]
                totals[_TOP, c] = count if count > top else top
                totals[_SECOND, c] = loser if loser > second else second
                totals[_ALL, c] += count
                votes[label, c] = 0.0


@inline
def _insert(best: np.ndarray, carried: np.ndarray) -> None:
    """Sort one more distance into each move's k smallest."""
    for rank in range(len(best)):
        for c in range(len(carried)):
            old, new = best[rank, c], carried[c]
            best[rank, c] = new if new < old else old
            carried[c] = old if new < old else new


@inline
def _maximum(values: np.ndarray) -> float:
    top = values[0]
    for c in range(len(values)):
        top = values[c] if values[c] > top else top
    return top


@inline
def _find_smallest(values: np.ndarray, n: int, smallest: np.ndarray, found: np.ndarray) -> None:
    """Fill `found` with the places of the smallest of the first n values, earliest on ties."""
    last = len(found) - 1
    worst = np.inf
    for j in range(n):
        value = values[j]
        if value < worst or j <= last:
            place = min(j, last)
            while place > 0 and value < smallest[place - 1]:
                smallest[place], found[place] = smallest[place - 1], found[place - 1]
                place -= 1
            smallest[place], found[place] = value, j
            worst = smallest[min(j, last)]


@kernel
def _afresh(
    block: Block, moves: Moves, i: int, c: int, kept: np.ndarray, limit: float, k: int
) -> int:
    """Classify query i under move c by the definition, among the voters within `limit`."""
    moved, query = moves.columns[c], block.queries[i]
    smallest, found = np.full(k + 1, np.inf), np.zeros(k + 1, np.int64)
    for j in kept:
        difference = query[moved] - block.voters[j, moved]
        moved_term = difference * difference
        if block.distances[i, j] + moves.sign * moved_term > limit:
            continue
        distance, pending = 0.0, moves.sign > 0
        for column in moves.subset:
            if pending and column > moved:
                distance, pending = distance + moved_term, False
            if column != moved:
                difference = query[column] - block.voters[j, column]
                distance += difference * difference
        if pending:
            distance += moved_term
        place = k
        while place > 0 and (
            distance < smallest[place - 1]
            or (distance == smallest[place - 1] and j < found[place - 1])
        ):
            smallest[place], found[place] = smallest[place - 1], found[place - 1]
            place -= 1
        smallest[place], found[place] = distance, j

    winner, most = 0, 0
    for a in range(k):
        label, count = block.labels[found[a]], 0
        for b in range(k):
            count += block.labels[found[b]] == label
        if count > most or (count == most and label < winner):
            winner, most = label, count
    return winner
