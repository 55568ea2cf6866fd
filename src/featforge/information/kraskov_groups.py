"""Kraskov's estimate between a fixed group of sources X and many different groups Y.

Each row's neighbours in X are sorted once. A scan in that order may stop when X alone is as far
as the fourth joint neighbour. That gives the radius, nx, and part of ny, hence an upper bound
on the estimate that holds under any ties. Only if the bound is high enough is ny completed.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from featforge._jit import inline, lean_kernel
from featforge._simd import (
    Lanes,
    aligned_zeros,
    flags,
    full,
    lane,
    larger,
    load,
    lowest_bit,
    maxima,
    ones,
    smaller,
    store,
    to_int32,
)
from featforge.information.kraskov import K, digamma_table, from_digammas, keep_nearest

# --- Counting the rows within a distance of one row in Y, in the maximum norm ---
# Each column's values fall into buckets, with a bit set of the rows below each bucket's edge.
# Intersecting one range of buckets per column leaves a few candidates, which are checked exactly.
# Rounding and bucketing both keep order, so no row within the distance is ever filtered out.

# Rows are padded with zeros to a multiple of three vectors of four.
STRIDE = 12
_BUCKETS = 128
# Bit sets are intersected this many words at a time.
_WORDS = 8
# Buckets divide this many standard deviations on either side; the end ones take the rest.
_SPREAD = 3.2

Stride = tuple[Lanes, Lanes, Lanes]


class Marginal(NamedTuple):
    points: np.ndarray  # (row, padded column), standardised
    below: np.ndarray  # (column, edge, word): a bit for each row in a bucket under the edge
    stale: np.ndarray  # per column, whether `below` is out of date
    counts: np.ndarray  # scratch for callers, per row
    starts: np.ndarray  # per padded column, where it starts in `below`
    edges: np.ndarray  # scratch, (low or high, padded column): a position in `below`
    candidates: np.ndarray  # scratch: 64 words


def new_marginal(n_rows: int, n_columns: int) -> Marginal:
    """Return room for a table, to be filled by `set_column`."""
    padded = -(-n_columns // STRIDE) * STRIDE
    n_words = -(-n_rows // (64 * _WORDS)) * _WORDS
    return Marginal(
        points=aligned_zeros((n_rows, padded)),
        below=aligned_zeros((n_columns, _BUCKETS + 1, n_words), np.int64),
        stale=np.ones(n_columns, np.bool_),
        counts=np.zeros(n_rows, np.int64),
        starts=np.arange(padded, dtype=np.int32) * np.int32((_BUCKETS + 1) * n_words),
        edges=np.zeros((2, padded), np.int32),
        candidates=aligned_zeros((64,), np.int64),
    )


@lean_kernel
def set_column(marginal: Marginal, column: int, values: np.ndarray) -> None:
    """Replace one column with standardised values."""
    marginal.stale[column] = True
    for row in range(len(marginal.points)):
        marginal.points[row, np.uint64(column)] = values[row]


@inline
def gaps(marginal: Marginal, a: int, b: int) -> Lanes:
    """Return four lanes whose largest is the distance between two rows."""
    points, width = marginal.points, marginal.points.shape[1]
    a, b = a * width, b * width
    widest = stride_gaps(stride_at(points, a), points, b)
    if width > STRIDE:
        for start in range(STRIDE, width, STRIDE):
            widest = larger(widest, stride_gaps(stride_at(points, a + start), points, b + start))
    return widest


@inline
def element(array: np.ndarray, position: int) -> int:
    """Return an element by its flat position, with no test for a negative one."""
    return np.int64(lane(load(array, position, 1), 0))  # type: ignore[return-value]


@inline
def stride_at(points: np.ndarray, start: int) -> Stride:
    """Return a stride of one row's columns, by its flat position."""
    return load(points, start, 4), load(points, start + 4, 4), load(points, start + 8, 4)


@inline
def stride_gaps(own: Stride, points: np.ndarray, start: int) -> Lanes:
    """Return four lanes whose largest is the distance from `own` to the stride at `start`."""
    a, b, c = stride_at(points, start)
    return larger(larger(abs(own[0] - a), abs(own[1] - b)), abs(own[2] - c))


@inline
def _bucket(values: Lanes) -> Lanes:
    scaled = (values + _SPREAD) * (_BUCKETS / (2 * _SPREAD))
    return to_int32(smaller(larger(scaled, 0.0), _BUCKETS - 1.0))


@lean_kernel
def update_buckets(marginal: Marginal) -> None:
    """Bring the bit sets up to date. Call this between `set_column` and `count_closer`."""
    for column in range(len(marginal.stale)):
        if not marginal.stale[column]:
            continue
        marginal.stale[column] = False
        below = marginal.below[column]
        n_words = below.shape[1]
        for word in range(0, below.size, _WORDS):
            store(below, word, full(0, _WORDS))
        for row in range(len(marginal.points)):
            bucket = lane(_bucket(full(marginal.points[row, column], 4)), 0)
            below[np.uint32(bucket + 1), row >> 6] |= 1 << (row & 63)
        for word in range(n_words, below.size, _WORDS):
            store(below, word, load(below, word, _WORDS) | load(below, word - n_words, _WORDS))


@inline
def count_closer(marginal: Marginal, row: int, radius: float) -> int:
    """Count the other rows that are strictly closer than `radius`."""
    if radius == 0.0:
        return 0
    lows, highs, below = marginal.edges[0], marginal.edges[1], marginal.below
    n_columns, _, n_words = below.shape
    for column in range(0, len(lows), 4):
        centre = load(marginal.points[row], column, 4)
        starts = load(marginal.starts, column, 4)
        store(lows, column, starts + _bucket(centre - radius) * n_words)
        store(highs, column, starts + (_bucket(centre + radius) + 1) * n_words)
    count, candidates = 0, marginal.candidates
    for first in range(0, n_words, 64):
        occupied = 0
        for word in range(0, min(64, n_words - first), _WORDS):
            inside, at = full(-1, _WORDS), first + word
            for column in range(n_columns):
                low, high = at + lows[column], at + highs[column]
                inside = inside & (load(below, high, _WORDS) ^ load(below, low, _WORDS))
            store(candidates, word, inside)
            occupied |= flags(inside != 0) << word
        while occupied:
            word = lowest_bit(occupied)
            bits = np.uint64(candidates[np.uint64(word)])
            other = (first + word) * 64 + np.int64(lowest_bit(bits))
            bits &= bits - np.uint64(1)
            candidates[np.uint64(word)] = bits
            occupied ^= np.int64(bits == 0) << word
            count += flags(gaps(marginal, row, other) >= radius) == 0
    return count - 1


# --- The scan of each row's neighbours in X ---

# Rows are scanned four at a time, one to a lane.
_BLOCK = 4
# Lists are cut to this many entries in all. A row that outruns its list meets every other row.
_MAX_ENTRIES = 40_000_000


class FixedSources(NamedTuple):
    x: np.ndarray  # standardised
    y: Marginal
    n_scanned: int  # the rows in the estimate's mean: all, or a sample
    rows: np.ndarray  # the order of the scan, padded to whole blocks with the last row
    neighbours: np.ndarray  # (block, neighbour, lane): where its row starts in `y.points`
    distances: np.ndarray  # the same in X, and the distance of the first that was cut
    least: np.ndarray  # per block, a lower bound on the digammas of it and all later blocks
    psi: np.ndarray
    radius: np.ndarray  # scratch, per scanned row
    seen: np.ndarray  # scratch: a block's distances in Y


def fixed_sources(x: np.ndarray, n_columns: int, max_entries: int = _MAX_ENTRIES) -> FixedSources:
    """Prepare standardised sources for comparison with `n_columns` other columns."""
    return _scanning(_nearby(x, np.arange(len(x))), x, new_marginal(len(x), n_columns), max_entries)


def sampled(fixed: FixedSources, size: int, offset: float) -> FixedSources:
    """Take the mean over `size` rows, evenly spread in X from an `offset` in [0, 1).

    Their neighbours are still found among all rows. The result shares `fixed.y`.
    """
    places = (np.arange(size) * fixed.n_scanned + int(offset * fixed.n_scanned)) // size
    return _scanning(fixed.rows[places], fixed.x, fixed.y, _MAX_ENTRIES)


def _scanning(scanned: np.ndarray, x: np.ndarray, y: Marginal, max_entries: int) -> FixedSources:
    n, psi = len(scanned), digamma_table(len(x))
    length = min(len(x) - 1, max(K, max_entries // n))
    rows = np.pad(scanned, (0, -n % _BLOCK), mode="edge").reshape(-1, _BLOCK)
    neighbours = np.empty((len(rows), length, _BLOCK), np.uint32)
    distances = aligned_zeros((len(rows), length + 1, _BLOCK))
    for block, members in enumerate(rows):
        apart = cdist(x[members], x, "chebyshev")
        apart[range(_BLOCK), members] = np.inf
        nearest = np.argsort(apart, axis=1)[:, : length + 1]
        neighbours[block] = nearest[:, :length].T * y.points.shape[1]
        distances[block] = np.take_along_axis(apart, nearest, axis=1).T
    # The radius is at least the fourth distance in X, and with ties ny can be 0.
    fewest = (distances[:, :K] < distances[:, K - 1 : K]).sum(axis=1).ravel()[:n]
    least = np.append(np.cumsum((psi[fewest] + psi[0])[::-1])[::-1][::_BLOCK], 0)
    return FixedSources(
        np.ascontiguousarray(x),
        y,
        n,
        rows.ravel(),
        neighbours,
        distances,
        least,
        psi,
        radius=np.empty(rows.size),
        seen=aligned_zeros((length * _BLOCK,)),
    )


def _nearby(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Halve the rows along their widest source until they fit a block.

    A block takes as long as its longest scan, and rows that are close have scans of like length.
    """
    if len(rows) <= _BLOCK:
        return rows
    own = x[rows]
    rows = rows[np.lexsort((*own.T, own[:, np.ptp(own, axis=0).argmax()]))]
    half = -(-len(rows) // (2 * _BLOCK)) * _BLOCK
    return np.concatenate([_nearby(x, rows[:half]), _nearby(x, rows[half:])])


@inline
def ceiling(fixed: FixedSources) -> float:
    """Return what no Y can exceed."""
    return from_digammas(fixed.psi, fixed.least[0], fixed.n_scanned)


@inline
def _x_distance(x: np.ndarray, a: int, b: int) -> float:
    distance = 0.0
    for column in range(x.shape[1]):
        distance = max(distance, abs(x[a, column] - x[b, column]))
    return distance


@lean_kernel
def _scan_all(fixed: FixedSources, row: int) -> tuple[float, int]:
    """Return a row's radius and nx without its list."""
    far = full(np.inf, _BLOCK)
    nearest, nx = (far, far, far, far), 0
    for other in range(len(fixed.x)):
        dx = _x_distance(fixed.x, row, other)
        if other != row and dx < lane(nearest[3], 0):
            dy = gaps(fixed.y, row, other)
            nearest = keep_nearest(nearest, larger(maxima(dy, dy, dy, dy), dx))
    radius = lane(nearest[3], 0)
    for other in range(len(fixed.x)):
        nx += other != row and _x_distance(fixed.x, row, other) < radius
    return radius, nx


@inline
def _four_rows(points: np.ndarray, starts: Lanes) -> tuple[Stride, ...]:
    return (
        stride_at(points, lane(starts, 0)),
        stride_at(points, lane(starts, 1)),
        stride_at(points, lane(starts, 2)),
        stride_at(points, lane(starts, 3)),
    )


@inline
def _apart(
    own: tuple[Stride, ...], points: np.ndarray, others: np.ndarray, at: int, start: int
) -> Lanes:
    """Return each lane's distance to its neighbour, in the stride of columns from `start`."""
    return maxima(
        stride_gaps(own[0], points, element(others, at) + start),
        stride_gaps(own[1], points, element(others, at + 1) + start),
        stride_gaps(own[2], points, element(others, at + 2) + start),
        stride_gaps(own[3], points, element(others, at + 3) + start),
    )


@inline
def _scan(fixed: FixedSources, block: int) -> tuple[Lanes, Lanes, Lanes, int]:
    """Return a block's radii, nx, the part of ny that was met, and the lanes that ran out."""
    points, width = fixed.y.points, fixed.y.points.shape[1]
    rows = load(fixed.rows, block * _BLOCK, _BLOCK) * width
    # The block's own rows stay in registers, as far as their first stride.
    own = _four_rows(points, rows)
    others, distances, far = fixed.neighbours[block], fixed.distances[block], full(np.inf, _BLOCK)
    nearest, n_seen, dx = (far, far, far, far), 0, load(distances, 0, _BLOCK)
    while n_seen < len(others) and flags(dx < nearest[3]):
        dy = _apart(own, points, others, n_seen * _BLOCK, 0)
        if width > STRIDE:  # cheaper than entering an empty loop
            for start in range(STRIDE, width, STRIDE):
                rest = _four_rows(points, rows + start)
                dy = larger(dy, _apart(rest, points, others, n_seen * _BLOCK, start))
        store(fixed.seen, n_seen * _BLOCK, dy)
        nearest = keep_nearest(nearest, larger(dx, dy))
        n_seen += 1
        dx = load(distances, n_seen * _BLOCK, _BLOCK)
    radius, nx, ny = nearest[3], full(0, _BLOCK), full(0, _BLOCK)
    for i in range(n_seen):
        nx += ones(load(distances, i * _BLOCK, _BLOCK) < radius)
        ny += ones(load(fixed.seen, i * _BLOCK, _BLOCK) < radius)
    return radius, nx, ny, flags(dx < radius)


@lean_kernel
def joint_information(fixed: FixedSources, needed: float) -> float:
    """Return the estimate for the columns in `fixed.y`, or an upper bound under `needed`."""
    psi, n, total = fixed.psi, fixed.n_scanned, 0
    for block in range(len(fixed.neighbours)):
        radii, nxs, nys, ran_out = _scan(fixed, block)
        for i in range(min(_BLOCK, n - block * _BLOCK)):
            at = block * _BLOCK + i
            radius, nx, ny = lane(radii, i), lane(nxs, i), lane(nys, i)
            if ran_out >> i & 1:
                (radius, nx), ny = _scan_all(fixed, fixed.rows[at]), 0
            fixed.radius[at], fixed.y.counts[at] = radius, ny
            total += psi[nx] + psi[ny]
        if block % 4 == 0 and from_digammas(psi, total + fixed.least[block + 1], n) < needed:
            return from_digammas(psi, total + fixed.least[block + 1], n)
    for at in range(n):
        if from_digammas(psi, total, n) < needed:
            break
        if at == 0:
            update_buckets(fixed.y)
        total += psi[count_closer(fixed.y, fixed.rows[at], fixed.radius[at])]
        total -= psi[fixed.y.counts[at]]
    return from_digammas(psi, total, n)
