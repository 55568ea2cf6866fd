"""The signals that are planted: three fixed formulas, four shapes of curves, and five families.

A curve is a random mix of a few cosines of its input's rank, with mean 0 and variance 1. So a
product of curves of independent parents says nothing about any fewer of them.
"""

from collections.abc import Callable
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


# --- Signals that are drawn from broad families of functions, so that no formula can be copied ---
# Each family is a function of the parents' normal scores, their weights and a stream of draws.
# Values are rounded to the grid before they are multiplied, so every CPU gives the same sums.

#: A parent's weight is its rank to minus a power, which each problem draws from this range.
POWERS = (0.2, 0.6)
LAYERS, GAIN = (8, 4), 1.5  # the network's hidden units, and the spread of their inputs
WAVES = 64  # random Fourier features of the Gaussian process


def drawn_signal(family: str, parents: np.ndarray, draws: Draws) -> np.ndarray:
    """Return the standardised signal of each row. The weightiest parent comes first."""
    weights = on_grid(np.arange(1, parents.shape[1] + 1) ** -draws.uniform(*POWERS, 1))
    return standardised(FAMILIES[family](on_grid(parents), weights, draws))


def _trees(z: np.ndarray, weights: np.ndarray, draws: Draws) -> np.ndarray:
    """A sum of trees of depth 1 to 3. Each parent is at the root of one."""

    def tree(parent: int, depth: int) -> np.ndarray:
        step = np.where(z[:, parent] > draws.uniform(-0.8, 0.8, 1), 1.0, -1.0) * draws.signs(1)
        if depth == 1:
            return step
        sides = [tree(_partner(weights, [parent], draws), depth - 1) for _ in range(2)]
        return step + np.where(step > 0, *sides)

    trees = [tree(parent, 1 + draws.below(3)) for parent in range(len(weights))]
    return _scaled(np.column_stack(trees)) @ weights


def _rules(z: np.ndarray, weights: np.ndarray, draws: Draws) -> np.ndarray:
    """A sum of rules, each of which needs two or three thresholds met. Each parent leads one."""
    rules = []
    for parent in range(len(weights)):
        members = [parent]
        for _ in range(1 + draws.below(2)):
            members.append(_partner(weights, members, draws))
        # Each threshold passes half of the rows or more, so that no rule is too rare to find.
        cuts = draws.uniform(-0.8, 0, len(members))
        rules.append((z[:, members] * draws.signs(len(members)) > cuts).all(axis=1))
    return _scaled(np.column_stack(rules)) @ (weights * draws.signs(len(weights)))


def _additive(z: np.ndarray, weights: np.ndarray, draws: Draws) -> np.ndarray:
    """A sum of a straight line or a sigmoid of each parent."""
    k = len(weights)
    sigmoids = np.tanh(on_grid((z - draws.uniform(-1, 1, k)) * draws.uniform(1, 4, k)))
    terms = np.where(draws.signs(k) > 0, z, on_grid(sigmoids))
    return _scaled(terms) @ (weights * draws.signs(k))


def _network(z: np.ndarray, weights: np.ndarray, draws: Draws) -> np.ndarray:
    """A network with two small hidden layers and random weights."""
    layer = on_grid(z * weights)
    for units in LAYERS:
        inputs = GAIN * _scaled(layer @ draws.normal(layer.shape[1], units)) + draws.normal(units)
        layer = on_grid(np.tanh(inputs))
    return layer @ draws.normal(LAYERS[-1])


def _gaussian_process(z: np.ndarray, weights: np.ndarray, draws: Draws) -> np.ndarray:
    """A draw with a Gaussian kernel, whose length scale is short for a weighty parent."""
    frequencies = draws.normal(len(weights), WAVES) * weights[:, None]
    # Further parents share a fixed roughness, or no learner could follow a dense draw.
    angles = on_grid(z @ on_grid(frequencies / np.sqrt(weights @ weights)))
    return on_grid(np.cos(angles + draws.uniform(0, 2 * np.pi, WAVES))) @ draws.normal(WAVES)


def _partner(weights: np.ndarray, taken: list[int], draws: Draws) -> int:
    """Draw another parent, with chances in proportion to the weights."""
    ends = np.cumsum(np.where(np.isin(np.arange(len(weights)), taken), 0, weights))
    return int(np.searchsorted(ends, draws.below(2**20) / 2**20 * ends[-1], side="right"))


def _scaled(terms: np.ndarray) -> np.ndarray:
    """Give each column a mean of 0 and a variance of 1. One that never varies stays 0."""
    spread = on_grid(terms.std(axis=0))
    return on_grid((terms - on_grid(terms.mean(axis=0))) / np.where(spread > 0, spread, 1))


FAMILIES: dict[str, Callable[[np.ndarray, np.ndarray, Draws], np.ndarray]] = {
    "trees": _trees,
    "network": _network,
    "gaussian_process": _gaussian_process,
    "rules": _rules,
    "additive": _additive,
}
