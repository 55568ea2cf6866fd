"""Random draws that are the same on every machine and under every version of NumPy.

NumPy promises the streams of its bit generators alone, so everything here starts from raw bits.
Normal values are multiples of 1/4096. Sums of products of such numbers are exact, in whatever
order BLAS takes them.
"""

from functools import cache

import numpy as np
from scipy.special import ndtri

from featforge._seeds import derive_seed

GRID, FINE_GRID = 4096, 2**16


class Draws:
    """One named stream, as in `Draws(3, "rows")`."""

    def __init__(self, seed: int, *axes: str | int) -> None:
        # Two words, since a suite has enough streams for 32-bit seeds to collide.
        self._bits = np.random.PCG64([derive_seed(seed, *axes, half) for half in (0, 1)])

    def words(self, *shape: int) -> np.ndarray:
        """Return uniform 64-bit words."""
        return self._bits.random_raw(shape)

    def below(self, bound: int) -> int:
        """Return a whole number from 0 to `bound` - 1."""
        return int(self.words(1)[0]) % bound

    def signs(self, *shape: int) -> np.ndarray:
        """Return -1.0 or 1.0, with equal chances."""
        return (self.words(*shape) >> np.uint64(63)) * 2.0 - 1

    def order(self, size: int) -> np.ndarray:
        """Return a permutation."""
        return np.argsort(self.words(size), kind="stable")

    def uniform(self, low: float, high: float, *shape: int) -> np.ndarray:
        """Return values from `low` to `high`, on the grid."""
        return on_grid(low + (high - low) * (self.words(*shape) >> np.uint64(48)) / 2**16)

    def normal(self, *shape: int) -> np.ndarray:
        """Return standard normal values."""
        return normal_scores(2**16)[self.words(*shape) >> np.uint64(48)]


@cache
def normal_scores(size: int) -> np.ndarray:
    """Return the normal quantile of each of `size` ranks."""
    return on_grid(ndtri((np.arange(size) + 0.5) / size))


@cache
def cosines(count: int) -> np.ndarray:
    """Return cos(j pi r) for each of `GRID` ranks r from 0 to 1, and j from 1 to `count`."""
    ranks = (np.arange(GRID) + 0.5) / GRID
    return on_grid(np.cos(np.pi * np.outer(ranks, np.arange(1, count + 1))))


def standardised(total: np.ndarray) -> np.ndarray:
    """Return a sum of terms with mean 0 and variance 1, and the same on every machine."""
    return on_grid((total - on_grid(total.mean())) / on_grid(total.std()), FINE_GRID)


def on_grid(values: np.ndarray, grid: int = GRID) -> np.ndarray:
    """Round to multiples of 1 / `grid`, which hides how a machine rounded the last bit."""
    return np.rint(values * grid) / grid + 0.0
