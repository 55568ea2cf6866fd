"""What the stealth and adversarial objectives measure of a column.

The audit's forests take a tenth of a second a column, and a search meets 100,000 columns. So each
R2 has a stand-in here: a row is predicted from neighbours that are found once, before the search.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge._seeds import derive_seed
from featforge._simd import fma, full, lane, load, where
from featforge.gp.outputs import (
    Outputs,
    Sorter,
    fetch,
    mix,
    new_memo,
    new_sorter,
    recall,
    remember,
    sort_rows,
)
from featforge.gp.population import Population
from featforge.information.ranks import centred_ranks, unit_columns

# --- The definitions ---

# The rows that predict a row from all of the sources.
NEIGHBOURS = 6
# From one source, a row is predicted by this many on either side, and by those that tie with them.
HALF_WINDOW = 5
# For `nearest`: the most rows to look among.
MAX_CANDIDATES = 512


class Sources(NamedTuple):
    """A group's sources, prepared for measuring columns. Each array has a row per source."""

    values: np.ndarray  # centred, with length 1
    ranks: np.ndarray  # likewise
    orders: np.ndarray  # the rows from the lowest value up
    starts: np.ndarray  # for each place in that order, where its window starts
    stops: np.ndarray
    neighbours: np.ndarray  # (row, NEIGHBOURS) instead


def prepare_sources(X: np.ndarray, seed: int) -> Sources:
    """Find each row's window along every source, and its neighbours among all of them."""
    ranks = centred_ranks(X)
    orders = np.argsort(X, axis=0, kind="stable").T
    windows = [_windows(x[order]) for x, order in zip(X.T, orders, strict=True)]
    return Sources(
        np.ascontiguousarray(unit_columns(X).T),
        np.ascontiguousarray(unit_columns(ranks).T),
        np.ascontiguousarray(orders, dtype=np.uint32),
        np.array([starts for starts, _ in windows], np.uint32),
        np.array([stops for _, stops in windows], np.uint32),
        _neighbours(ranks, seed),
    )


def _windows(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts, stops = np.searchsorted(x, x, "left"), np.searchsorted(x, x, "right")
    # A tree gives a common value a leaf of its own.
    reach = np.where(stops - starts > HALF_WINDOW, 0, HALF_WINDOW)
    places = np.arange(len(x))
    return starts[np.maximum(places - reach, 0)], stops[np.minimum(places + reach, len(x) - 1)]


def _neighbours(ranks: np.ndarray, seed: int) -> np.ndarray:
    from scipy.spatial import KDTree

    # A little noise settles ties, and keeps repeated rows from all taking the same neighbours.
    noisy = ranks + np.random.default_rng(derive_seed(seed, "ties")).normal(0, 0.01, ranks.shape)
    _, found = KDTree(noisy).query(noisy, NEIGHBOURS + 1)
    return np.ascontiguousarray(found[:, 1:], dtype=np.uint32)


def plain_single_source_r2(sources: Sources, ranks: np.ndarray) -> float:
    """Return the best R2 of centred ranks from the other rows of their windows on one source."""
    errors = []
    for order, starts, stops in zip(sources.orders, sources.starts, sources.stops, strict=True):
        y = ranks[order]
        sums = np.concatenate([[0.0], np.cumsum(y)])
        errors.append(np.sum((y - (sums[stops] - sums[starts] - y) / (stops - starts - 1)) ** 2))
    return float(1 - min(errors) / np.sum(ranks**2))


def plain_group_r2(sources: Sources, ranks: np.ndarray) -> float:
    """Return the R2 of centred ranks from the mean of their neighbours."""
    errors = ranks - ranks[sources.neighbours].mean(axis=1)
    return float(1 - np.sum(errors**2) / np.sum(ranks**2))


def sample_candidates(n_rows: int, seed: int) -> np.ndarray:
    """Return at most MAX_CANDIDATES rows, in a seeded order."""
    rng = np.random.default_rng(derive_seed(seed, "candidates"))
    return rng.permutation(n_rows)[:MAX_CANDIDATES]


def plain_nearest(points: np.ndarray, n_asked: int) -> np.ndarray:
    """Return the nearest other row to each of the first few, by L1 distance; the first of ties."""
    distances = np.abs(points[:n_asked, None] - points[None]).sum(axis=2, dtype=np.float64)
    np.fill_diagonal(distances, np.inf)
    return distances.argmin(axis=1)


# --- The same for the compiled engine, each computed once for an output ---

# Flags in `Outputs.derived`. An objective has the higher ones to itself.
RANKED, SAMPLED = 1, 2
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
    rows: np.ndarray  # 0, 1, 2 and so on
    sums: np.ndarray  # scratch, per row and one more
    sorter: Sorter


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
        np.arange(len(X), dtype=np.uint32),
        np.zeros(len(X) + 1),
        new_sorter(len(X)),
    )


@lean_kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    sums, total = full(0.0, _WIDTH), 0.0
    for i in range(0, len(a), _WIDTH):
        sums = fma(load(a, i, _WIDTH), load(b, i, _WIDTH), sums)
    for i in range(_WIDTH):
        total += lane(sums, i)
    return total


@lean_kernel
def ranked(terms: Terms, outputs: Outputs, population: Population, i: int, t: int) -> int:
    """Return the slot of individual `i`'s tree `t`, with its ranks and order filled in."""
    slot = fetch(outputs, population, i, t)
    if not outputs.derived[slot] & RANKED:
        outputs.derived[slot] |= RANKED
        levels, order, ranks = outputs.levels[slot], terms.order[slot], terms.ranks[slot]
        sort_rows(terms.sorter, levels, terms.rows, order)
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
    n_rows, total, most = len(terms.rows), 0, 0.0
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


class Candidates(NamedTuple):
    """For finding nearest rows in a few outputs.

    A coordinate is stored times MAX_CANDIDATES, so a distance has room for its row in its low bits
    and one minimum finds both.
    """

    candidates: np.ndarray
    points: np.ndarray  # (slot, padded candidate)
    tags: np.ndarray  # each candidate's position, or _FAR for padding
    chosen: np.ndarray  # the slots to search in


def new_candidates(candidates: np.ndarray, slots: int, n_columns: int) -> Candidates:
    tags = np.full(-(-len(candidates) // _BLOCK) * _BLOCK, _FAR, np.int32)
    tags[: len(candidates)] = np.arange(len(candidates))
    points = np.zeros((slots, len(tags)), np.int32)
    return Candidates(candidates, points, tags, np.zeros(n_columns, np.int64))


@inline
def nearest(search: Candidates, asked: int) -> int:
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
