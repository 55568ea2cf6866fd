"""The measures of `disguise` for the compiled engine, each computed once for an output."""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge._simd import fma, full, lane, load, where
from featforge.augment.objectives.disguise.plain import (
    MAX_CANDIDATES,
    NEIGHBOURS,
    Sources,
    prepare_sources,
)
from featforge.gp.memo import mix, new_memo, recall, remember
from featforge.gp.outputs import Outputs, fetch
from featforge.gp.population import Population
from featforge.gp.trees import LEVELS

# Flags in `Outputs.derived`. An objective has the higher ones to itself.
RANKED, SAMPLED = 1, 2
# Levels have 17 bits, and are sorted on 9 and then on 8.
_RADIX = 9
_WIDTH = 8
# `nearest` compares this many candidates at once.
_BLOCK = 32
_FAR = 2**31 - 1


class Terms(NamedTuple):
    sources: Sources
    ranks: np.ndarray  # (slot, padded row): centred
    order: np.ndarray  # (slot, row): the rows from the lowest value up
    squares: np.ndarray  # per slot, the sum of the squared ranks
    memo: np.ndarray
    half_sorted: np.ndarray  # scratch, per row
    sums: np.ndarray  # scratch, per row and one more
    bins: np.ndarray  # scratch, (pass, digit)


def new_terms(X: np.ndarray, seed: int, slots: int, reuse: bool) -> Terms:
    """Prepare everything that depends on the sources alone."""
    sources, padding = prepare_sources(X, seed), ((0, 0), (0, -len(X) % _WIDTH))
    sources = sources._replace(
        values=np.pad(sources.values, padding), ranks=np.pad(sources.ranks, padding)
    )
    return Terms(
        sources,
        np.zeros((slots, sources.ranks.shape[1])),
        np.zeros((slots, len(X)), np.uint32),
        np.zeros(slots),
        new_memo(reuse),
        np.empty(len(X), np.uint32),
        np.zeros(len(X) + 1),
        np.empty((2, 2**_RADIX), np.uint32),
    )


@lean_kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    sums, total = full(0.0, _WIDTH), 0.0
    for i in range(0, len(a), _WIDTH):
        sums = fma(load(a, i, _WIDTH), load(b, i, _WIDTH), sums)
    for i in range(_WIDTH):
        total += lane(sums, i)
    return total


@inline
def _sort_rows(terms: Terms, levels: np.ndarray, order: np.ndarray) -> None:
    low, high, mask = terms.bins[0], terms.bins[1], 2**_RADIX - 1
    for digit in range(2**_RADIX):
        low[digit], high[digit] = 0, 0
    for row in range(len(order)):
        low[levels[row] & mask] += 1
        high[(levels[row] >> _RADIX) & mask] += 1
    low_start, high_start = 0, 0
    for digit in range(2**_RADIX):
        low[digit], low_start = low_start, low_start + low[digit]
    for digit in range((LEVELS >> _RADIX) + 1):
        high[digit], high_start = high_start, high_start + high[digit]
    for row in range(len(order)):
        digit = levels[row] & mask
        terms.half_sorted[low[digit]] = row
        low[digit] += 1
    for moved in terms.half_sorted:
        digit = (levels[moved] >> _RADIX) & mask
        order[high[digit]] = moved
        high[digit] += 1


@lean_kernel
def ranked(terms: Terms, outputs: Outputs, population: Population, i: int, t: int) -> int:
    """Return the slot of individual `i`'s tree `t`, with its ranks and order filled in."""
    slot = fetch(outputs, population, i, t)
    if not outputs.derived[slot] & RANKED:
        outputs.derived[slot] |= RANKED
        levels, order, ranks = outputs.levels[slot], terms.order[slot], terms.ranks[slot]
        _sort_rows(terms, levels, order)
        start = 0
        for stop in range(1, len(order) + 1):
            if stop == len(order) or levels[order[stop]] != levels[order[start]]:
                for place in range(start, stop):
                    ranks[order[place]] = (start + stop - len(order)) / 2
                start = stop
        terms.squares[slot] = _dot(ranks, ranks)
    return slot


@lean_kernel
def spearman(terms: Terms, slot: int) -> float:
    """Return the largest absolute Spearman correlation with a source."""
    most = 0.0
    for s in range(len(terms.sources.ranks)):
        most = max(most, abs(_dot(terms.sources.ranks[s], terms.ranks[slot])))
    return most / np.sqrt(terms.squares[slot])


@lean_kernel
def pearson(terms: Terms, levels: np.ndarray, centred: np.ndarray) -> float:
    """Return the largest absolute Pearson correlation with a source. `centred` is scratch."""
    n_rows, total, most = len(terms.half_sorted), 0, 0.0
    for row in range(n_rows):
        total += levels[row]
    mean = total / n_rows
    for row in range(n_rows):
        centred[row] = levels[row] - mean
    for s in range(len(terms.sources.values)):
        most = max(most, abs(_dot(terms.sources.values[s], centred)))
    return most / np.sqrt(_dot(centred, centred))


@lean_kernel
def single_source_r2(terms: Terms, slot: int) -> float:
    sources, ranks, sums, least = terms.sources, terms.ranks[slot], terms.sums, np.inf
    for s in range(len(sources.orders)):
        order, starts, stops = sources.orders[s], sources.starts[s], sources.stops[s]
        total, error = 0.0, 0.0
        for place in range(len(order)):
            total += ranks[order[place]]
            sums[place + 1] = total
        for place in range(len(order)):
            y, start, stop = sums[place + 1] - sums[place], starts[place], stops[place]
            error += (y - (sums[stop] - sums[start] - y) / (np.int64(stop - start) - 1)) ** 2
        least = min(least, error)
    return 1 - least / terms.squares[slot]


@lean_kernel
def group_r2(terms: Terms, slot: int) -> float:
    ranks, neighbours, error = terms.ranks[slot], terms.sources.neighbours, 0.0
    for row in range(len(neighbours)):
        total = 0.0
        for k in range(NEIGHBOURS):
            total += ranks[neighbours[row, k]]
        error += (NEIGHBOURS * ranks[row] - total) ** 2
    return 1 - error / NEIGHBOURS**2 / terms.squares[slot]


@lean_kernel
def siblings(
    terms: Terms, outputs: Outputs, population: Population, i: int, out: np.ndarray
) -> None:
    """Write each tree's largest absolute Spearman correlation with an earlier one."""
    keys = population.keys[i]
    for b in range(len(keys)):
        out[b] = 0.0
        for a in range(b):
            key = mix(keys[a], keys[b])
            found = recall(terms.memo, key)
            if np.isnan(found):
                first = ranked(terms, outputs, population, i, a)
                second = ranked(terms, outputs, population, i, b)
                scale = np.sqrt(terms.squares[first] * terms.squares[second])
                found = abs(_dot(terms.ranks[first], terms.ranks[second])) / scale
                remember(terms.memo, key, found)
            out[b] = max(out[b], found)


class Search(NamedTuple):
    """For finding nearest rows in a few outputs.

    A coordinate is stored times MAX_CANDIDATES, so a distance has room for its row in its low bits
    and one minimum finds both.
    """

    candidates: np.ndarray
    points: np.ndarray  # (slot, padded candidate)
    tags: np.ndarray  # each candidate's position, or _FAR for padding
    chosen: np.ndarray  # the slots to search in


def new_search(candidates: np.ndarray, slots: int, n_columns: int) -> Search:
    tags = np.full(-(-len(candidates) // _BLOCK) * _BLOCK, _FAR, np.int32)
    tags[: len(candidates)] = np.arange(len(candidates))
    points = np.zeros((slots, len(tags)), np.int32)
    return Search(candidates, points, tags, np.zeros(n_columns, np.int64))


@inline
def nearest(search: Search, asked: int) -> int:
    """Return the position of the candidate that is nearest to the one at `asked`."""
    least = full(np.int32(_FAR), _BLOCK)
    for start in range(0, len(search.tags), _BLOCK):
        distances = full(np.int32(0), _BLOCK)
        for slot in search.chosen:
            distances += abs(load(search.points[slot], start, _BLOCK) - search.points[slot, asked])
        tags = load(search.tags, start, _BLOCK)
        tagged = distances | tags
        least = where((tagged < least) & (tags != asked), tagged, least)
    best = _FAR
    for i in range(_BLOCK):
        best = min(best, lane(least, i))
    return best & (MAX_CANDIDATES - 1)
