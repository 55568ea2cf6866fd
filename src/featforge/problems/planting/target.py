"""From a signal to the target that a selector sees: noise, and then classes."""

import numpy as np

from featforge.problems.planting.dials import Dials
from featforge.problems.planting.draws import GRID, Draws, on_grid

SHUFFLES = 64


def target(signal: np.ndarray, task: str, dials: Dials, stream: int) -> np.ndarray:
    """Return the signal with its noise, cut into classes if the task has them."""
    rows = len(signal)
    noise = Draws(stream, "noise").normal(rows)
    if dials.tails:  # Student's t
        spread = Draws(stream, "tails").normal(rows, dials.tails)
        noise = noise / np.maximum(np.sqrt((spread * spread).mean(axis=1)), 1 / GRID)
    y = signal + on_grid(dials.noise * noise)
    if task != "classification":
        return y
    classes = dials.classes or 2 + Draws(stream, "classes").below(2)
    bands = _bands(np.argsort(np.argsort(y, kind="stable")), classes, dials.rare)
    return bands if dials.ordered else _labels(classes, Draws(stream, "labels"))[bands]


def _bands(ranks: np.ndarray, classes: int, rare: float | None) -> np.ndarray:
    """Cut ranks into equal bands, or into rare ones at the ends and a common one between."""
    if rare is None:
        return ranks * classes // len(ranks)
    sizes = np.full(classes, round(rare * len(ranks)))
    sizes[(classes - 1) // 2] += len(ranks) - sizes.sum()
    return np.repeat(np.arange(classes), sizes)[ranks]


def _labels(classes: int, draws: Draws) -> np.ndarray:
    """Number the bands by whichever of some shuffles follows their order least."""
    centred = 2 * np.arange(classes) - (classes - 1)
    shuffles = [draws.order(classes) for _ in range(SHUFFLES)]
    return min(shuffles, key=lambda labels: abs(labels @ centred))
