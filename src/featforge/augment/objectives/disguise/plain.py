"""What the stealth and adversarial objectives measure of a column, in plain NumPy.

The audit's forests take a tenth of a second a column, and a search meets 100,000 columns. So each
R2 has a stand-in here: a row is predicted from neighbours that are found once, before the search.
"""

from typing import NamedTuple

import numpy as np

from featforge._seeds import derive_seed
from featforge.information.ranks import centred_ranks, unit_columns

# The rows that predict a row from all of the sources.
NEIGHBOURS = 6
# From one source, a row is predicted by this many on either side, and by those that tie with them.
HALF_WINDOW = 5
# For `nearest_rows`: the most rows to look among.
MAX_CANDIDATES = 512


class Sources(NamedTuple):
    """A group's sources, prepared for measuring columns. Each array has a row per source."""

    values: np.ndarray  # centred, with length 1
    ranks: np.ndarray  # likewise
    orders: np.ndarray  # the rows from the lowest value up
    starts: np.ndarray  # for each place in that order, where its window starts
    stops: np.ndarray
    neighbours: np.ndarray  # (row, NEIGHBOURS) instead


def prepare_sources(X: np.ndarray, seed: int) -> Sources:
    """Find each row's window along every source, and its neighbours among all of them."""
    ranks = centred_ranks(X)
    orders = np.argsort(X, axis=0, kind="stable").T
    windows = [_windows(x[order]) for x, order in zip(X.T, orders, strict=True)]
    return Sources(
        np.ascontiguousarray(unit_columns(X).T),
        np.ascontiguousarray(unit_columns(ranks).T),
        np.ascontiguousarray(orders, dtype=np.uint32),
        np.array([starts for starts, _ in windows], np.uint32),
        np.array([stops for _, stops in windows], np.uint32),
        _neighbours(ranks, seed),
    )


def _windows(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts, stops = np.searchsorted(x, x, "left"), np.searchsorted(x, x, "right")
    # A tree gives a common value a leaf of its own.
    reach = np.where(stops - starts > HALF_WINDOW, 0, HALF_WINDOW)
    places = np.arange(len(x))
    return starts[np.maximum(places - reach, 0)], stops[np.minimum(places + reach, len(x) - 1)]


def _neighbours(ranks: np.ndarray, seed: int) -> np.ndarray:
    from scipy.spatial import KDTree

    # A little noise settles ties, and keeps repeated rows from all taking the same neighbours.
    noisy = ranks + np.random.default_rng(derive_seed(seed, "ties")).normal(0, 0.01, ranks.shape)
    _, found = KDTree(noisy).query(noisy, NEIGHBOURS + 1)
    return np.ascontiguousarray(found[:, 1:], dtype=np.uint32)


def single_source_r2(sources: Sources, ranks: np.ndarray) -> float:
    """Return the best R2 of centred ranks from the other rows of their windows on one source."""
    errors = []
    for order, starts, stops in zip(sources.orders, sources.starts, sources.stops, strict=True):
        y = ranks[order]
        sums = np.concatenate([[0.0], np.cumsum(y)])
        errors.append(np.sum((y - (sums[stops] - sums[starts] - y) / (stops - starts - 1)) ** 2))
    return float(1 - min(errors) / np.sum(ranks**2))


def group_r2(sources: Sources, ranks: np.ndarray) -> float:
    """Return the R2 of centred ranks from the mean of their neighbours."""
    errors = ranks - ranks[sources.neighbours].mean(axis=1)
    return float(1 - np.sum(errors**2) / np.sum(ranks**2))


def sample_candidates(n_rows: int, seed: int) -> np.ndarray:
    """Return at most MAX_CANDIDATES rows, in a seeded order."""
    rng = np.random.default_rng(derive_seed(seed, "candidates"))
    return rng.permutation(n_rows)[:MAX_CANDIDATES]


def nearest_rows(points: np.ndarray, n_asked: int) -> np.ndarray:
    """Return the nearest other row to each of the first few, by L1 distance; the first of ties."""
    distances = np.abs(points[:n_asked, None] - points[None]).sum(axis=2, dtype=np.float64)
    np.fill_diagonal(distances, np.inf)
    return distances.argmin(axis=1)
