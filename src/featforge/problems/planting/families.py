"""Signals that are drawn from broad families of functions, so that no formula can be copied.

Each family is a function of the parents' normal scores, their weights and a stream of draws.
Values are rounded to the grid before they are multiplied, so every CPU gives the same sums.
"""

from collections.abc import Callable

import numpy as np

from featforge.problems.planting.draws import Draws, on_grid, standardised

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
