"""Nearest neighbours by the definition.

The distance of two rows is their squared differences, summed from the first column to the last.
Among equally distant rows the earlier one is nearer.
"""

import numpy as np

from featforge._jit import inline, lean_kernel


@lean_kernel
def find_nearest(
    queries: np.ndarray, voter_columns: np.ndarray, distances: np.ndarray, found: np.ndarray
) -> None:
    """Fill each query's row of `found` with its nearest voters, nearest first.

    Voters are given transposed. `distances` is scratch space, one for each voter.
    """
    n_columns, n_voters = voter_columns.shape
    for i in range(len(queries)):
        for j in range(n_voters):
            distances[j] = 0.0
        for column in range(n_columns):
            value = queries[i, column]
            for j in range(n_voters):
                difference = value - voter_columns[column, j]
                distances[j] += difference * difference
        _find_smallest(distances, found[i])


@inline
def _find_smallest(values: np.ndarray, found: np.ndarray) -> None:
    """Fill `found` with the places of the smallest values in order, the earliest on ties."""
    last = len(found) - 1
    for j in range(last + 1):
        _place(values, found, j, j)
    worst = values[found[last]]
    # Unsigned, so that indexing needs no test for a negative position.
    for j in range(np.uint64(last + 1), np.uint64(len(values))):
        if values[j] < worst:
            _place(values, found, np.int64(j), last)
            worst = values[found[last]]


@inline
def _place(values: np.ndarray, found: np.ndarray, j: int | np.int64, place: int) -> None:
    while place > 0 and values[j] < values[found[place - 1]]:
        found[place] = found[place - 1]
        place -= 1
    found[place] = j
