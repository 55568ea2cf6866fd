"""Integrated path stability selection (Melikechi and Miller, 2025), by ipss."""

import numpy as np
from ipss import ipss

FALSE_DISCOVERY_RATE = 0.1
# With fewer rows of a class, XGBoost's classifier may make no split in a half.
FEWEST_TO_CLASSIFY = 6


def select(
    X: np.ndarray, y: np.ndarray, k: int | None = None, random_state: int | None = None
) -> np.ndarray:
    """Return the k columns with the fewest expected false positives, or else the discoveries."""
    np.random.seed(random_state)  # ipss has no seed of its own
    amounts = y.dtype.kind == "f" and len(np.unique(y)) > 2  # it takes two values for classes
    targets = [_near_unit(y)] if amounts else _against_the_rest(y)
    # Its docs call the results robust to any number of subsamplings B above 25.
    runs = [
        ipss(X, target, B=26, force_regression=amounts or target.sum() < FEWEST_TO_CLASSIFY)
        for target in targets
    ]
    if k is None:
        # The classes share the rate.
        q = np.min([[run["q_values"][j] for j in range(X.shape[1])] for run in runs], axis=0)
        return np.flatnonzero(q <= FALSE_DISCOVERY_RATE / len(runs))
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


def _near_unit(y: np.ndarray) -> np.ndarray:
    """Bring amounts near a mean of 0 and a spread of 1, as XGBoost ignores a small gain.

    A power of two changes no digit of those that are there already.
    """
    y = y / 2.0 ** np.round(np.log2(y.std() or 1))
    return y - np.round(y.mean())
