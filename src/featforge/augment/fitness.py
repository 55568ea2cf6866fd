"""The two methods' fitness in plain NumPy, for the gplearn engine."""

import sys
from collections.abc import Callable
from itertools import combinations

import numpy as np

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.information.kraskov import estimate, mutual_information, z_scores

# GPRFC: an individual is feasible once each tree has this much normalised MI with the source.
MIN_SOURCE_MI = 0.7
# GPRFC: the fitness of an individual with an invalid tree.
WORST = -sys.float_info.max
# GPRFC: the mean source MI is held above this, so that a valid individual outranks WORST.
LEAST_MEAN = 1e-12


def source_orders(X: np.ndarray) -> np.ndarray:
    """Return the rows in each source's natural order. Tied rows keep theirs."""
    return np.ascontiguousarray(np.argsort(X, axis=0, kind="stable").T)


def tie_noise(n_rows: int, n_trees: int, seed: int) -> np.ndarray:
    """Return GPRFC's noise: a row for each tree, for the source, and for its copy in MI(x, x)."""
    return np.random.default_rng(derive_seed(seed, "ties")).normal(0, 1e-8, (n_trees + 2, n_rows))


class MultivariateFitness:
    """GPMVRFC's Equation 6: redundancy times difference. `release` is the authors' looser form."""

    def __init__(self, X: np.ndarray, release: bool) -> None:
        self.X, self.release = X, release
        self.orders, self.base = source_orders(X), mutual_information(X, X)

    def difference(self, Y: np.ndarray) -> float:
        """Return Equation 5: the least Algorithm 1 difference from another feature or a source."""
        created, sources = np.diff(Y[self.orders], axis=1), np.diff(self.X[self.orders], axis=1)
        # Both are indexed by order, created feature, and the feature that it is compared with.
        from_created = np.abs(created[..., None] - created[:, :, None]).sum(axis=1)
        from_sources = np.abs(created[..., None] - sources[:, :, None]).sum(axis=1)
        if self.release:
            from_sources = np.diagonal(from_sources, axis1=0, axis2=2)
        others = ~np.eye(Y.shape[1], dtype=bool)
        least = from_created[:, others].min(initial=from_sources.min())
        return float(least / (len(Y) - self.release))

    def valid(self, Y: np.ndarray) -> float:
        return mutual_information(self.X, Y) / self.base * self.difference(Y)

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)


class UnivariateFitness:
    """GPRFC's fitness: the least MI with the source, less the most that trees share."""

    def __init__(self, X: np.ndarray, n_trees: int, seed: int) -> None:
        self.noise = tie_noise(len(X), n_trees, seed)
        self.x, copy = z_scores(X).T + self.noise[-2:]
        self.base = estimate(self.x[:, None], copy[:, None], k=4)

    def shared(self, a: np.ndarray, b: np.ndarray) -> float:
        """Return the MI of two noisy, standardised columns as a share of MI(x, x)."""
        return max(estimate(a[:, None], b[:, None], k=4), 0.0) / self.base

    def valid(self, Y: np.ndarray) -> float:
        created = z_scores(Y).T + self.noise[:-2]
        with_source = [self.shared(self.x, y) for y in created]
        if min(with_source) < MIN_SOURCE_MI:
            return -1 / max(sum(with_source) / len(created), LEAST_MEAN)
        totals = np.zeros(len(created))
        for a, b in combinations(range(len(created)), 2):
            totals[[a, b]] += self.shared(created[a], created[b])
        return float(min(with_source) - totals.max() / max(len(created) - 1, 1))

    def invalid(self, n_invalid: int) -> float:
        return WORST


class CustomFitness:
    """A user's function of the sources X and the created features Y."""

    def __init__(self, X: np.ndarray, function: Callable[[np.ndarray, np.ndarray], float]) -> None:
        self.X, self.function = X, function

    def valid(self, Y: np.ndarray) -> float:
        fitness = float(self.function(self.X.copy(), Y))
        if not np.isfinite(fitness):
            raise InputError(f"the objective returned {fitness}; it must return a finite number")
        return fitness

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)
