"""Forward selection by canonical correlation, by fastcan (Zhang and Lang, 2022)."""

from contextlib import suppress

import numpy as np
from fastcan import FastCan


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the first k columns that FastCan adds, or all that it can. Nothing is random."""
    # Classes have no order, so each gets an indicator, but for one that the others imply.
    target = y if y.dtype.kind == "f" else (y[:, None] == np.unique(y)[1:]).astype(float)
    for size in range(min(k, len(X) - 1), 0, -1):
        with suppress(RuntimeError):  # it refuses a column that those before it explain
            return FastCan(n_features_to_select=size, verbose=0).fit(X, target).indices_
    return np.arange(0)
