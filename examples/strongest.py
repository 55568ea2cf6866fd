"""A selector to try the benchmark with: featforge benchmark examples/strongest.py:strongest"""

import numpy as np


def strongest(X, y, k):
    """Keep the k columns that correlate most with the target."""
    return np.argsort(-np.abs(np.corrcoef(X.T, y)[-1, :-1]))[:k]
