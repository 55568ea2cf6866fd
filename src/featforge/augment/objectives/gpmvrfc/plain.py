"""GPMVRFC's fitness in plain NumPy, for the gplearn engine."""

import numpy as np

from featforge.augment.objectives.brief import Brief
from featforge.information.kraskov import estimate, z_scores


def source_orders(X: np.ndarray) -> np.ndarray:
    """Return the rows in each source's natural order. Tied rows keep theirs."""
    return np.ascontiguousarray(np.argsort(X, axis=0, kind="stable").T)


def information(X: np.ndarray, Y: np.ndarray) -> float:
    """Return the mutual information, whatever ties do to it."""
    return estimate(z_scores(X), z_scores(Y), k=4)


class PlainGPMVRFC:
    """GPMVRFC's Equation 6: redundancy times difference. `release` is the authors' looser form."""

    def __init__(self, brief: Brief) -> None:
        self.X, self.release = brief.X, brief.objective == "release"
        self.orders, self.base = source_orders(self.X), information(self.X, self.X)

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
        return information(self.X, Y) / self.base * self.difference(Y)

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)
