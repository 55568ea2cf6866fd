"""Running distances between rows, as columns join a subset and leave it."""

from typing import NamedTuple

import numpy as np

from featforge._jit import lean_kernel
from featforge.selection.knn.lanes import padded


class Block(NamedTuple):
    """Rows to predict, the rows that vote on them, and running figures for each pair."""

    queries: np.ndarray  # (queries, columns)
    voters: np.ndarray  # (voters, columns)
    distances: np.ndarray  # (queries, padded voters): over the subset, up to rounding
    largest: np.ndarray  # (queries, padded voters): no column of the subset contributes more


def new_block(queries: np.ndarray, voters: np.ndarray) -> Block:
    """Return a block whose subset is empty."""
    distances, largest = np.zeros((2, len(queries), padded(len(voters))))
    distances[:, len(voters) :] = np.inf
    return Block(queries, voters, distances, largest)


def shift(block: Block, columns: np.ndarray, sign: float) -> None:
    """Add `columns` to the block's running figures, or take them away."""
    if columns.size:
        _shift(block, columns, np.ascontiguousarray(block.voters[:, columns].T), sign)


@lean_kernel
def _shift(block: Block, columns: np.ndarray, values: np.ndarray, sign: float) -> None:
    for i in range(len(block.queries)):
        distances, largest = block.distances[i], block.largest[i]
        for c in range(len(columns)):
            value = block.queries[i, columns[c]]
            for j in range(len(block.voters)):
                difference = value - values[c, j]
                term = difference * difference
                distances[j] += sign * term
                if sign > 0:
                    largest[j] = max(largest[j], term) + 0.0  # as in `steps.sort_in`
