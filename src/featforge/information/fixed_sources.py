"""Kraskov's estimate between fixed sources X and many different Y.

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
    maxima,
    ones,
    store,
)
from featforge.information.marginal import (
    STRIDE,
    Marginal,
    Stride,
    count_closer,
    element,
    gaps,
    new_marginal,
    stride_at,
    stride_gaps,
    update_buckets,
)
from featforge.information.neighbours import K, digamma_table, information, keep_nearest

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
    return information(fixed.psi, fixed.least[0], fixed.n_scanned)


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
        if block % 4 == 0 and information(psi, total + fixed.least[block + 1], n) < needed:
            return information(psi, total + fixed.least[block + 1], n)
    for at in range(n):
        if information(psi, total, n) < needed:
            break
        if at == 0:
            update_buckets(fixed.y)
        total += psi[count_closer(fixed.y, fixed.rows[at], fixed.radius[at])]
        total -= psi[fixed.y.counts[at]]
    return information(psi, total, n)
