"""Integrated path stability selection (Melikechi and Miller, 2025), by ipss."""

import numpy as np
from ipss import ipss


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the k columns with the fewest expected false positives."""
    np.random.seed(random_state)  # ipss has no seed of its own
    classes = np.unique(y)
    # It takes two classes or a number, so with more classes each runs against the rest.
    targets = [y] if y.dtype.kind == "f" or len(classes) == 2 else [y == c for c in classes]
    # Its docs call the results robust to any number of subsamplings B above 25.
    runs = [ipss(X, target, B=26) for target in targets]
    efp = np.min([[run["efp_scores"][j] for j in range(X.shape[1])] for run in runs], axis=0)
    # Columns that were never picked in most halves tie, and their paths tell them apart.
    picked = np.max([run["stability_paths"].mean(axis=0) for run in runs], axis=0)
    return np.lexsort((-picked, efp))[:k]
