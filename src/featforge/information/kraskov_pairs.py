"""Kraskov's estimate between two single columns without ties, on their sorted values.

A row's joint neighbours are near it in either column's order, so a scan outwards along one
column may stop once that column alone is as far as the fourth neighbour. Each row is scanned
along the column in which it is less crowded; the choice affects the time only.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge._simd import count_bits, flags, full, larger, load, ones, smaller, store, where
from featforge.information.kraskov import digamma_table, from_digammas, keep_nearest

_WIDTH = 8
# Sorted values have this many infinities on either side, so that scans need no bounds checks.
PAD = 2 * _WIDTH
# The second column costs a pass of its own, so it must be this much roomier to be chosen.
_PREFERENCE = 3.0
_OPEN, _SKIP = -1.0, -2.0


class Axes(NamedTuple):
    """Sorted columns, one per slot, and scratch space for comparing two."""

    values: np.ndarray  # (slot, PAD + rank)
    room: np.ndarray  # (slot, PAD + rank): how far it is to the eighth value on the nearer side
    order: np.ndarray  # (slot, rank): the row
    place: np.ndarray  # (slot, row): PAD + rank
    psi: np.ndarray
    link: np.ndarray  # scratch: a row's place on the second axis, by its rank on the first
    across: np.ndarray  # scratch, (axis, place): the row's value on the other axis
    radius: np.ndarray  # scratch, (axis, place): the distance to the fourth joint neighbour
    strides: np.ndarray  # scratch, (side, place)


def new_axes(slots: int, n_rows: int) -> Axes:
    """Return room for `slots` sorted columns."""
    padded = n_rows + 2 * PAD
    return Axes(
        values=np.empty((slots, padded)),
        room=np.empty((slots, padded), np.float32),
        order=np.empty((slots, n_rows), np.uint32),
        place=np.empty((slots, n_rows), np.uint32),
        psi=digamma_table(n_rows),
        link=np.empty(n_rows, np.uint32),
        across=np.zeros((2, padded)),
        radius=np.zeros((2, padded)),
        strides=np.zeros((2, padded), np.int64),
    )


@lean_kernel
def set_axis(axes: Axes, slot: int, column: np.ndarray) -> None:
    """Fill a slot from a standardised column, once `axes.order[slot]` sorts it."""
    values, order, place, room = (
        axes.values[slot],
        axes.order[slot],
        axes.place[slot],
        axes.room[slot],
    )
    n = len(order)
    for i in range(PAD):
        values[i], values[PAD + n + i] = -np.inf, np.inf
    for i in range(n):
        values[PAD + i], place[order[i]] = column[order[i]], PAD + i
    for i in range(n):
        here = values[PAD + i]
        room[PAD + i] = min(here - values[PAD - _WIDTH + i], values[PAD + _WIDTH + i] - here)


@lean_kernel
def _find_radii(values: np.ndarray, across: np.ndarray, radius: np.ndarray) -> None:
    """Find each radius that is _OPEN, and any beside it that comes free."""
    end = len(values) - PAD
    for i in range(PAD, end, _WIDTH):
        known = load(radius, i, _WIDTH)
        wanted = flags(known == _OPEN)
        if not wanted:
            continue
        x, y, far = load(values, i, _WIDTH), load(across, i, _WIDTH), full(np.inf, _WIDTH)
        nearest, left, right = (far, far, far, far), i, i
        while True:
            for _ in range(2):
                left, right = max(left - 1, PAD - _WIDTH), min(right + 1, end)
                below, above = x - load(values, left, _WIDTH), load(values, right, _WIDTH) - x
                nearest = keep_nearest(nearest, larger(below, abs(load(across, left, _WIDTH) - y)))
                nearest = keep_nearest(nearest, larger(above, abs(load(across, right, _WIDTH) - y)))
            below, above = x - load(values, left - 1, _WIDTH), load(values, right + 1, _WIDTH) - x
            reach = smaller(below, above)
            if not flags(reach < nearest[3]) & wanted:
                break
        store(radius, i, where((reach >= nearest[3]) & (known < 0.0), nearest[3], known))


@lean_kernel
def _sum_digammas(axes: Axes, values: np.ndarray, radius: np.ndarray) -> int:
    """Sum psi(1 + the rows closer than the radius): count whole strides, then the last one."""
    end, lefts, rights = len(values) - PAD, axes.strides[0], axes.strides[1]
    for i in range(PAD, end, _WIDTH):
        x, limit = load(values, i, _WIDTH), load(radius, i, _WIDTH)
        n_left, n_right, left, right = full(0, _WIDTH), full(0, _WIDTH), i, i
        while True:
            left, right = max(left - _WIDTH, PAD - _WIDTH), min(right + _WIDTH, end)
            below = x - load(values, left, _WIDTH) < limit
            above = load(values, right, _WIDTH) - x < limit
            n_left, n_right = n_left + ones(below), n_right + ones(above)
            if not flags(below | above):
                break
        store(lefts, i, n_left << 3)
        store(rights, i, n_right << 3)
    total = 0
    for rank in range(end - PAD):
        i = PAD + rank
        below = values[i] - load(values, i - lefts[i] - _WIDTH, _WIDTH) < radius[i]
        above = load(values, i + rights[i] + 1, _WIDTH) - values[i] < radius[i]
        count = lefts[i] + rights[i] + count_bits(flags(below)) + count_bits(flags(above))
        total += axes.psi[np.uint64(count)]
    return total


@inline
def _link(axes: Axes, a: int, b: int) -> None:
    order, place, values_b = axes.order[a], axes.place[b], axes.values[b]
    room_a, room_b, across, radius = axes.room[a], axes.room[b], axes.across[0], axes.radius[0]
    for i in range(len(order)):
        axes.link[i] = there = place[order[i]]
        across[PAD + i] = values_b[there]
        radius[PAD + i] = _SKIP + (_PREFERENCE * room_a[PAD + i] >= room_b[there])


@lean_kernel
def pair_information(axes: Axes, a: int, b: int) -> float:
    """Return the estimate between the columns in two slots."""
    values_a, values_b, link = axes.values[a], axes.values[b], axes.link
    radius_a, radius_b, across_b = axes.radius[0], axes.radius[1], axes.across[1]
    _link(axes, a, b)
    _find_radii(values_a, axes.across[0], radius_a)
    for i in range(len(link)):
        radius_b[link[i]], across_b[link[i]] = max(radius_a[PAD + i], _OPEN), values_a[PAD + i]
    _find_radii(values_b, across_b, radius_b)
    for i in range(len(link)):
        radius_a[PAD + i] = radius_b[link[i]]
    total = _sum_digammas(axes, values_a, radius_a) + _sum_digammas(axes, values_b, radius_b)
    return from_digammas(axes.psi, total, len(link))
