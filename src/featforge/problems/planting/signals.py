"""The signals that are planted: three fixed formulas, and four shapes made of random curves.

A curve is a random mix of a few cosines of its input's rank, with mean 0 and variance 1. So a
product of curves of independent parents says nothing about any fewer of them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import erf

from featforge.problems.planting.dials import Dials
from featforge.problems.planting.draws import (
    GRID,
    Draws,
    cosines,
    normal_scores,
    on_grid,
    standardised,
)

#: The shapes with fixed formulas: a sum of terms with equal variances, one for each parent.
SHAPES = ("linear", "bent", "interaction")
#: The shapes made of curves, and how many parents act together in each.
TOGETHER = {"curves": 1, "pairs": 2, "triples": 3, "suppressors": 2}
AMPLITUDES = np.array([1, 1 / 2, 1 / 4, 1 / 8])  # of the cosines, slowest first


def signal(shape: str, parents: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Return the standardised signal of each row, given the normal scores of its parents."""
    terms = _terms(shape, parents)
    return standardised((terms * (signs / on_grid(terms.std(axis=0)))).sum(axis=1))


def _terms(shape: str, z: np.ndarray) -> np.ndarray:
    k, terms = z.shape[1], z.copy()
    u = erf(z / np.sqrt(2))  # 2 Phi(z) - 1, which is uniform from -1 to 1
    for turn, parent in enumerate(range(k - k // 2, k)):
        if shape == "bent":
            terms[:, parent] = np.sin(np.pi * u[:, parent]) if turn % 2 else np.abs(u[:, parent])
        elif shape == "interaction":
            terms[:, parent] = u[:, parent] * u[:, parent - 1]
    return terms


@dataclass(frozen=True)
class Curves:
    """One problem's signal. Its methods take a column for each parent, in the order of the terms.

    Parents that are left over from the last whole pair or triple get a curve each.
    """

    shape: str
    k: int
    dials: Dials
    stream: int

    def __call__(self, parents: np.ndarray) -> np.ndarray:
        """Return the standardised signal of each row, given the normal scores of its parents."""
        parts = self.parts(parents)
        terms = self.terms(parts)
        # Each parent has an equal share of the variance.
        size, whole = self._size, self.k // self._size
        total = terms[:, :whole].sum(axis=1) * np.sqrt(size)
        if self.shape in ("pairs", "triples"):
            alone = parts[:, : whole * size].sum(axis=1)
            total = total * np.sqrt(self.dials.purity) + alone * np.sqrt(1 - self.dials.purity)
        return standardised(total + terms[:, whole:].sum(axis=1))

    def parts(self, parents: np.ndarray) -> np.ndarray:
        """Return what the terms are made of: each parent's curve, or each pair's difference."""
        if self.shape != "suppressors":
            return self._bent(parents)
        first, second, rest = self._split(parents)
        return on_grid(np.hstack([(first - second) / (2 * self._apart), rest]))

    def terms(self, parts: np.ndarray) -> np.ndarray:
        """Return the products of the curves, or the curves of the differences."""
        if self.shape == "suppressors":
            return self._bent(parts)
        *factors, rest = self._split(parts)
        return on_grid(np.hstack([np.prod(factors, axis=0), rest]))

    def arrange(self, samples: np.ndarray, fresh: Draws) -> np.ndarray:
        """Make the sources depend on each other as the shape needs.

        `samples` are `TOGETHER[shape]` independent tables of sources, each with the parents first.
        All sources are treated alike, or the correlations would point at the parents.
        """
        _, rows, width = samples.shape
        if self.shape != "suppressors":
            return samples[np.arange(width) % self._size, :, np.arange(width)].T
        sources, paired = samples[0], width - width % 2
        shared = sources[:, 0:paired:2] * on_grid(np.sqrt((1 + self.dials.correlation) / 2))
        own = fresh.normal(rows, paired // 2) * self._apart
        sources[:, 0:paired:2], sources[:, 1:paired:2] = shared + own, shared - own
        return sources

    @property
    def _size(self) -> int:
        return TOGETHER[self.shape]

    @property
    def _apart(self) -> np.ndarray:
        """How far a suppressor lies from its pair's mean, as a standard deviation."""
        return on_grid(np.sqrt((1 - self.dials.correlation) / 2))

    def _split(self, columns: np.ndarray) -> list[np.ndarray]:
        """Return the whole terms' first columns, their second and so on, and then the rest."""
        end = self.k - self.k % self._size
        return [columns[:, first : end : self._size] for first in range(self._size)] + [
            columns[:, end:]
        ]

    @cached_property
    def _tables(self) -> np.ndarray:
        weights = Draws(self.stream, "curves").normal(self.k, len(AMPLITUDES)) * AMPLITUDES
        weights = on_grid(weights / np.sqrt((weights * weights).sum(axis=1, keepdims=True) / 2))
        return on_grid(cosines(len(AMPLITUDES)) @ weights.T)

    def _bent(self, scores: np.ndarray) -> np.ndarray:
        ranks = np.searchsorted(normal_scores(GRID - 1), scores)
        return np.take_along_axis(self._tables[:, : scores.shape[1]], ranks, axis=0)
