"""Integrated path stability selection (Melikechi and Miller, 2025), by ipss."""

import numpy as np
from ipss import ipss


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the k columns with the fewest expected false positives."""
    np.random.seed(random_state)  # ipss has no seed of its own
    targets = [y] if y.dtype.kind == "f" else _against_the_rest(y)
    # Its docs call the results robust to any number of subsamplings B above 25.
    runs = [ipss(X, target, B=26) for target in targets]
    efp = np.min([[run["efp_scores"][j] for j in range(X.shape[1])] for run in runs], axis=0)
    # Columns that were never picked in most halves tie, and their paths tell them apart.
    picked = np.max([run["stability_paths"].mean(axis=0) for run in runs], axis=0)
    return np.lexsort((-picked, efp))[:k]


def _against_the_rest(y: np.ndarray) -> list[np.ndarray]:
    """Return a target for each class, as it takes only two, or a single one for two classes."""
    classes = np.unique(y)
    sides = [y == c for c in (classes[1:] if len(classes) == 2 else classes)]
    # A half may miss a rare class, and XGBoost takes a lone class only if that is coded 0.
    return [~side if side.mean() > 0.5 else side for side in sides]
