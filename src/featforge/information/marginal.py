"""Counting the rows within a distance of one row, over many columns, in the maximum norm.

Each column's values fall into buckets, with a bit set of the rows below each bucket's edge.
Intersecting one range of buckets per column leaves a few candidates, which are checked exactly.
Rounding and bucketing both keep order, so no row within the distance is ever filtered out.
"""

from typing import NamedTuple

import numpy as np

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
    smaller,
    store,
    to_int32,
)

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
