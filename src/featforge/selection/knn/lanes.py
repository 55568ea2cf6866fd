"""The vectors that the KNN kernels use, with NumPy forms for when Numba is turned off."""

import numba
import numpy as np

from featforge._jit import inline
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

__all__ = [
    "Lanes",
    "flags",
    "full",
    "lane",
    "larger",
    "load",
    "lowest_bit",
    "smaller",
    "store",
    "where",
]

# Voters and moves are taken this many at a time, so their arrays are padded to a multiple of it.
WIDTH = 8

if numba.config.DISABLE_JIT:
    globals().update(
        flags=lambda mask: int(np.packbits(mask, bitorder="little")[0]),
        full=lambda value, width: np.full(width, value),
        lane=lambda vector, place: vector[place],
        larger=np.maximum,
        load=lambda array, start, width: array.ravel()[start : start + width].copy(),
        lowest_bit=lambda word: (word & -word).bit_length() - 1,
        smaller=np.minimum,
        store=lambda array, start, vector: array.put(range(start, start + len(vector)), vector),
        where=np.where,
    )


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
