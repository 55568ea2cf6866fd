"""A fixed-size memory of numbers that were costly to compute.

A new entry overwrites whatever was in its place, so forgetting costs time and nothing else.
Keys are 64-bit hashes: two different things share one about once in 10^19 comparisons.
"""

import numpy as np

from featforge._jit import inline, int64

_ENTRY = np.dtype([("key", np.int64), ("value", np.float64)])


def new_memo(enabled: bool = True) -> np.ndarray:
    """Return an empty memo. A disabled one has room for a single entry."""
    memo = np.zeros(2**17 if enabled else 1, _ENTRY)
    memo["value"] = np.nan
    return memo


@inline
def mix(first: int, second: int) -> int:
    """Hash two integers, in order."""
    z = np.uint64(first) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(0x2545F4914F6CDD1D)
    z = ((z ^ (z >> np.uint64(32))) + np.uint64(second)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
    return int64(z ^ (z >> np.uint64(32)))


@inline
def mix_all(keys: np.ndarray) -> int:
    """Hash several integers, in order."""
    mixed = 0
    for key in keys:
        mixed = mix(mixed, key)
    return mixed


@inline
def recall(memo: np.ndarray, key: int) -> float:
    """Return what is remembered under `key`, or NaN."""
    entry = memo[key & (len(memo) - 1)]
    return entry.value if entry.key == key else np.nan


@inline
def remember(memo: np.ndarray, key: int, value: float) -> float:
    """Keep `value` under `key`, and return it."""
    entry = memo[key & (len(memo) - 1)]
    entry.key, entry.value = key, value
    return value
