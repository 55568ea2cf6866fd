"""What the compiled Kraskov estimators share."""

import numpy as np
from scipy.special import digamma

from featforge._jit import inline, lean_kernel
from featforge._simd import Lanes, larger, smaller

# The papers' number of neighbours. The kernels hold the nearest four in registers.
K = 4
# Digammas are summed as whole multiples of this, so that no sum depends on its order.
UNIT = 2.0**-38

Nearest = tuple[Lanes, Lanes, Lanes, Lanes]


def digamma_table(n_rows: int) -> np.ndarray:
    """Return psi(count + 1), in UNITs, for every count of neighbours."""
    return np.rint(digamma(np.arange(n_rows) + 1.0) / UNIT).astype(np.int64)


@inline
def information(psi: np.ndarray, total: int, n_rows: int) -> float:
    """Return the estimate, given the sum over `n_rows` rows of psi(nx + 1) + psi(ny + 1)."""
    return (psi[K - 1] + psi[len(psi) - 1] - total / n_rows) * UNIT


@inline
def keep_nearest(nearest: Nearest, distance: Lanes) -> Nearest:
    """Merge a distance into the four smallest so far, in each lane."""
    a, b, c, d = nearest
    return (
        smaller(distance, a),
        smaller(larger(distance, a), b),
        smaller(larger(distance, b), c),
        smaller(larger(distance, c), d),
    )


@lean_kernel
def standardise(levels: np.ndarray, scale: float, out: np.ndarray) -> None:
    """Write the z-scores of `levels / scale`, with the very roundings of `kraskov.z_scores`."""
    n, total, squares = len(out), 0.0, 0.0
    for i in range(n):
        out[i] = levels[i] / scale
    for i in range(n):
        total += out[i]
    mean = total / n
    for i in range(n):
        squares += (out[i] - mean) * (out[i] - mean)
    sd = np.sqrt(squares / (n - 1))
    for i in range(n):
        out[i] = (out[i] - mean) / sd
