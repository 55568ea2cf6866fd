"""Hiding where a column came from."""

import numpy as np

from featforge.problems.planting.draws import Draws


def mask(values: np.ndarray, draws: Draws) -> np.ndarray:
    """Replace each column by its ranks in [0, 1]. Ties, which mark a formula, break at random."""
    order = np.lexsort((draws.words(*values.shape), values), axis=0)
    return np.argsort(order, axis=0) / (len(values) - 1)
