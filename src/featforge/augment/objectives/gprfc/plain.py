"""GPRFC's fitness in plain NumPy, for the gplearn engine."""

import sys
from itertools import combinations

import numpy as np

from featforge._seeds import derive_seed
from featforge.augment.objectives.brief import Brief
from featforge.information.kraskov import estimate, z_scores

# An individual is feasible once each tree has this much normalised MI with the source.
MIN_SOURCE_MI = 0.7
# The fitness of an individual with an invalid tree.
WORST = -sys.float_info.max
# The mean source MI is held above this, so that a valid individual outranks WORST.
LEAST_MEAN = 1e-12


def tie_noise(n_rows: int, n_trees: int, seed: int) -> np.ndarray:
    """Return GPRFC's noise: a row for each tree, for the source, and for its copy in MI(x, x)."""
    return np.random.default_rng(derive_seed(seed, "ties")).normal(0, 1e-8, (n_trees + 2, n_rows))


class PlainGPRFC:
    """GPRFC's fitness: the least MI with the source, less the most that trees share."""

    def __init__(self, brief: Brief) -> None:
        self.noise = tie_noise(len(brief.X), brief.settings.n_trees, brief.seed)
        self.x, copy = z_scores(brief.X).T + self.noise[-2:]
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
