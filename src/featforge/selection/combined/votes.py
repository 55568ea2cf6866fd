"""From the folds' choices to a final subset."""

import numpy as np

COMBINED = ("gsf", "gsb", "bfs")  # the searches that the paper combines


def above_average(chosen: np.ndarray) -> np.ndarray:
    """Return the columns whose worth is above the mean, given choices as (..., columns).

    If every column has the same worth, none is above the mean. All are then kept, unless
    none was ever chosen.
    """
    votes = chosen.reshape(-1, chosen.shape[-1]).sum(axis=0)
    if votes.min() == votes.max():
        return votes > 0
    return votes * len(votes) > votes.sum()
