"""Best-subset selection by abess (Zhu et al., 2020). It is GPL, and is only called."""

import numpy as np
from abess import LinearRegression, LogisticRegression, MultinomialRegression


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the columns of the best linear model of size k. Nothing is random."""
    if y.dtype.kind == "f":
        model = LinearRegression
    else:
        model = LogisticRegression if len(np.unique(y)) == 2 else MultinomialRegression
    varying = np.flatnonzero(np.ptp(X, axis=0))  # it refuses a constant column
    sizes = range(1, min(k, len(varying)) + 1)
    # Each size starts from the one before. Begun at k, the search often stops at a worse subset.
    weights = model(support_size=sizes, ic_type="loss").fit(X[:, varying], y).coef_
    return varying[weights.reshape(len(varying), -1).any(axis=1)]
