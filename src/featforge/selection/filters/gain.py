"""Information gain, which judges each column alone."""

import numpy as np

from featforge.information.discrete_table import DiscreteTable
from featforge.information.discretisation import mdl_bins
from featforge.selection.filters.ties import best_first


def mdl_information_gain(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each column's information gain in bits, after MDL discretisation."""
    return np.maximum(DiscreteTable(mdl_bins(X, labels)).information(labels), 0.0)


def information_gain_ranking(
    X: np.ndarray, labels: np.ndarray, size: int | None = None
) -> list[int]:
    """Return the columns from the highest gain down."""
    return best_first(mdl_information_gain(X, labels), size)
