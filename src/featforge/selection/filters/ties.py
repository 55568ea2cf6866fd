"""The filters' one rule for ties: the lowest index wins."""

import numpy as np

# Merits this close differ by rounding alone, as a column's and its mirror image's do.
TIE = 1e-10


def first_best(merits: np.ndarray) -> int:
    """Return the position of the highest merit."""
    return int(np.argmax(merits >= merits.max() - TIE))


def best_first(merits: np.ndarray, size: int | None = None) -> list[int]:
    """Return the positions of the `size` highest merits, or of all, from the highest down."""
    merits = merits.copy()
    order = []
    for _ in merits[:size]:
        order.append(first_best(merits))
        merits[order[-1]] = -np.inf
    return order
