"""Forward selection by canonical correlation, by fastcan (Zhang and Lang, 2022)."""

import numpy as np
from fastcan import FastCan


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the first k columns that FastCan adds. Nothing is random."""
    # Classes have no order, so each gets an indicator, but for one that the others imply.
    target = y if y.dtype.kind == "f" else (y[:, None] == np.unique(y)[1:]).astype(float)
    return FastCan(n_features_to_select=k, verbose=0).fit(X, target).indices_
