"""`swap`, a short search that all but solves suite v1, as a reference point for harder problems.

featforge benchmark benchmarks/swap.py:swap
"""

from itertools import combinations

import numpy as np
from scipy.special import ndtri

RIDGE = 1e-6  # for a column whose terms the chosen ones already span
MOST_ROUNDS = 10


def swap(X, y, k):
    """Add the column that explains most of what is left, then replace each until none changes.

    The model is least squares, against one-hot classes, on each column's normal score, the first
    three powers of its rank, and the products of pairs of ranks.
    """
    rows = len(X)
    ranks = (X.argsort(axis=0).argsort(axis=0).T + 0.5) / rows
    u = 2 * ranks - 1
    own = np.stack([ndtri(ranks), u, u * u, u * u * u], axis=1)
    targets = np.eye(y.max() + 1)[y] if y.dtype.kind in "iu" else y[:, None]

    def best_beside(kept):
        products = [u[a] * u[b] for a, b in combinations(kept, 2)]
        design = np.vstack([np.ones(rows), own[kept].reshape(-1, rows), *products])
        basis = np.linalg.qr(design.T)[0]
        terms = np.concatenate([own, u[:, None] * u[kept]], axis=1)
        spanned = (terms.reshape(-1, rows) @ basis).reshape(*terms.shape[:2], -1)
        gram = terms @ terms.transpose(0, 2, 1) - spanned @ spanned.transpose(0, 2, 1)
        shared = terms @ (targets - basis @ (basis.T @ targets))
        weights = np.linalg.solve(gram + RIDGE * np.eye(gram.shape[1]), shared)
        gains = (shared * weights).sum(axis=(1, 2))
        gains[kept] = -np.inf
        return int(gains.argmax())

    chosen = []
    while len(chosen) < k:
        chosen.append(best_beside(chosen))
    for _ in range(MOST_ROUNDS):
        before = list(chosen)
        for place in range(k):
            chosen[place] = best_beside(chosen[:place] + chosen[place + 1 :])
        if chosen == before:
            break
    return chosen
