"""Best-subset selection by abess (Zhu et al., 2020). It is GPL, and is only called."""

import numpy as np
from abess import LinearRegression, LogisticRegression, MultinomialRegression


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the columns of the best linear model of size k. Nothing is random."""
    if y.dtype.kind == "f":
        model = LinearRegression
    else:
        model = LogisticRegression if len(np.unique(y)) == 2 else MultinomialRegression
    # Each size starts from the one before. Begun at k, the search often stops at a worse subset.
    weights = model(support_size=range(1, k + 1), ic_type="loss").fit(X, y).coef_
    return np.flatnonzero(weights.reshape(X.shape[1], -1).any(axis=1))
