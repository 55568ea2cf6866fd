"""FOCI: add the column that makes rows' nearest neighbours agree most on the target.

A subset's agreement is the sum over rows of min(R, R'), where R is the target's rank in the row and
R' its rank in the nearest other row. The paper's coefficient T(y, c | subset) is the rise in
agreement that c brings, over a positive number that is the same for every c. The paper draws one
of several equally near rows at random. We take the mean over them, so no seed is needed.
"""

import numpy as np

from featforge._jit import kernel
from featforge.selection.filters.inputs import standardised
from featforge.selection.filters.ties import TIE, first_best

# Squared distances within this ratio differ by rounding alone, as on evenly spaced values.
_SAME = 1 + 1e-9


def foci_subset(
    X: np.ndarray, y: np.ndarray, size: int | None = None, *, stop: bool = True
) -> list[int]:
    """Return the columns in the order taken. With `stop`, end where none adds to the agreement."""
    X, ascending, n_rows = standardised(X), np.sort(y), len(y)
    ranks = np.searchsorted(ascending, y, side="right") / n_rows
    record = np.mean((1 - np.searchsorted(ascending, y) / n_rows) ** 2)  # under independence

    def agreements(subset: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        rows = np.argsort(subset[:, 0])
        subset, candidates = (np.ascontiguousarray(part[rows]) for part in (subset, candidates))
        return _agreements(subset, candidates, ranks[rows]) / n_rows

    taken: list[int] = []
    rest = np.flatnonzero(X.any(axis=0)).tolist()
    while rest and len(taken) != size:
        if taken:
            merits = agreements(X[:, taken], X[:, rest])
        else:
            nothing = np.zeros((n_rows, 1))
            merits = np.concatenate([agreements(X[:, c, None], nothing) for c in rest])
        best = first_best(merits)
        if stop and merits[best] <= record + TIE:
            break
        taken.append(rest.pop(best))
        record = merits[best]
    return taken


def load_kernels() -> None:
    """Load the compiled search, so that this isn't timed as the selector's work."""
    foci_subset(np.eye(3), np.arange(3))


@kernel
def _agreements(subset: np.ndarray, candidates: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return the agreement of `subset` with each candidate. Its first column must ascend.

    From each row the search walks outwards, until the gap in that column alone puts the other rows
    beyond every candidate's nearest.
    """
    n_rows, n_candidates = candidates.shape
    totals = np.zeros(n_candidates)
    nearest, sums, counts = np.zeros(n_candidates), np.zeros(n_candidates), np.zeros(n_candidates)
    for row in range(n_rows):
        nearest[:] = np.inf
        reach, n_compared = np.inf, 0
        for offset in range(1, n_rows):
            in_reach = False
            for other in (row - offset, row + offset):
                if not 0 <= other < n_rows or (subset[row, 0] - subset[other, 0]) ** 2 > reach:
                    continue
                in_reach = True
                shared = 0.0
                for column in range(subset.shape[1]):
                    shared += (subset[row, column] - subset[other, column]) ** 2
                if shared > reach:
                    continue
                lower = min(ranks[row], ranks[other])
                for c in range(n_candidates):
                    distance = shared + (candidates[row, c] - candidates[other, c]) ** 2
                    keep = 0.0 if distance * _SAME < nearest[c] else 1.0
                    add = 1.0 if distance <= nearest[c] * _SAME else 0.0
                    sums[c] = keep * sums[c] + add * lower
                    counts[c] = keep * counts[c] + add
                    nearest[c] = min(nearest[c], distance)
                n_compared += 1
                if n_compared % 8 == 0:  # the maximum costs more than a comparison
                    reach = nearest.max() * _SAME
            if not in_reach:
                break
        for c in range(n_candidates):
            totals[c] += sums[c] / counts[c]
    return totals
