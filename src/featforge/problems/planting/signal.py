"""The signals with fixed formulas: a sum of terms with equal variances, one for each parent."""

import numpy as np
from scipy.special import erf

from featforge.problems.planting.draws import on_grid

SHAPES = ("linear", "bent", "interaction")
FINE_GRID = 2**16


def signal(shape: str, parents: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Return the standardised signal of each row, given the normal scores of its parents."""
    terms = _terms(shape, parents)
    return standardised((terms * (signs / on_grid(terms.std(axis=0)))).sum(axis=1))


def standardised(total: np.ndarray) -> np.ndarray:
    """Return a sum of terms with mean 0 and variance 1, and the same on every machine."""
    return on_grid((total - on_grid(total.mean())) / on_grid(total.std()), FINE_GRID)


def _terms(shape: str, z: np.ndarray) -> np.ndarray:
    k, terms = z.shape[1], z.copy()
    u = erf(z / np.sqrt(2))  # 2 Phi(z) - 1, which is uniform from -1 to 1
    for turn, parent in enumerate(range(k - k // 2, k)):
        if shape == "bent":
            terms[:, parent] = np.sin(np.pi * u[:, parent]) if turn % 2 else np.abs(u[:, parent])
        elif shape == "interaction":
            terms[:, parent] = u[:, parent] * u[:, parent - 1]
    return terms
