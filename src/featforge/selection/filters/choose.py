"""How each built-in filter chooses."""

import numpy as np

from featforge.selection.contract import Choice, Given
from featforge.selection.cut import cut, depth
from featforge.selection.filters.correlation import cfs_ranking, cfs_subset, fcbf_subset
from featforge.selection.filters.gain import information_gain_ranking
from featforge.selection.filters.greedy import cmim_ranking, jmi_ranking, mrmr_ranking
from featforge.selection.filters.hsic import hsic_lasso_ranking
from featforge.selection.filters.inputs import frequency_codes

# MDL's test charges for each class, so with more of them it cuts few columns of a short table.
_MDL_CLASSES = 3


def ranking(given: Given, seed: int) -> Choice:
    labels = _classes(given, _MDL_CLASSES)
    return cut(given, information_gain_ranking(given.X, labels, depth(given)))


def jmi(given: Given, seed: int, *, bins: int = 5) -> Choice:
    return cut(given, jmi_ranking(given.X, _classes(given, bins), bins, depth(given)))


def mrmr(given: Given, seed: int, *, bins: int = 5) -> Choice:
    return cut(given, mrmr_ranking(given.X, _classes(given, bins), bins, depth(given)))


def cmim(given: Given, seed: int, *, bins: int = 5) -> Choice:
    return cut(given, cmim_ranking(given.X, _classes(given, bins), bins, depth(given)))


def hsic_lasso(given: Given, seed: int) -> Choice:
    order = hsic_lasso_ranking(given.X, given.y, given.task, given.k or given.max_features)
    return cut(given, order)


def cfs(given: Given, seed: int) -> Choice:
    labels = _classes(given, _MDL_CLASSES)
    if given.k is not None:
        return cut(given, cfs_ranking(given.X, labels, given.k))
    columns = cfs_subset(given.X, labels, given.max_features)
    return Choice(columns, columns or None)


def fcbf(given: Given, seed: int, *, threshold: float = 0.0) -> Choice:
    columns = fcbf_subset(given.X, _classes(given, _MDL_CLASSES), threshold, given.max_features)
    return Choice(columns, columns or None)


def foci(given: Given, seed: int) -> Choice:
    from featforge.selection.filters.foci import foci_subset  # the only one that imports Numba

    if given.k is not None:
        return cut(given, foci_subset(given.X, given.y, given.k, stop=False))
    columns = foci_subset(given.X, given.y, given.max_features)
    return Choice(columns, columns or None)


def _classes(given: Given, bins: int) -> np.ndarray:
    return frequency_codes(given.y, bins) if given.task == "regression" else given.y
