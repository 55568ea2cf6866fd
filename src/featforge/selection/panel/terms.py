"""The terms that a model is a sum of: curves of one column, of a contrast, or products of curves.

A term is a few features, each scaled by the size that its weight is expected to have. So ridge
regression on them prefers smooth curves. Arrays have the table's rows along their last axis.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

# Of the normal score, and then of the cosines from the slowest.
_CURVE_SCALES = np.array([0.45, 0.6, 0.5, 0.28, 0.14], dtype=np.float32)[:, None]
_FACTOR_SCALES = np.array([0.76, 0.53, 0.32], dtype=np.float32)[:, None]
# The cosines that are multiplied, for two and three columns. The fastest mixes are left out.
_ORDERS = {
    size: np.array([each for each in product(range(3), repeat=size) if sum(each) <= 3])
    for size in (2, 3)
}
_FARTHEST = 4  # standard deviations, for a rare value of a column with ties


class Term(NamedTuple):
    """The product of its columns' curves or, given a `sign`, a curve of first + sign * second."""

    columns: tuple[int, ...]
    sign: int = 0


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Return the standardised normal quantile of each value's rank. Ties share their mean rank."""
    scores = standardised(ndtri((rankdata(values, axis=-1) - 0.5) / values.shape[-1]))
    return scores.clip(-_FARTHEST, _FARTHEST).astype(np.float32)


def standardised(values: np.ndarray) -> np.ndarray:
    """Return the values with mean 0 and variance 1, or zeros if they are constant."""
    return _centred(values) / np.maximum(values.std(axis=-1, keepdims=True), 1e-4)


def curves(scores: np.ndarray) -> np.ndarray:
    """Return the features of a curve, along a new last axis but one."""
    return _centred(np.stack([scores, *_cosines(scores)], axis=-2)) * _CURVE_SCALES


def factors(scores: np.ndarray) -> np.ndarray:
    """Return the features of a curve that is to be multiplied by others."""
    return _centred(np.stack(_cosines(scores)[:3], axis=-2)) * _FACTOR_SCALES


def features(scores: np.ndarray, term: Term) -> np.ndarray:
    """Return a term's features, given the normal scores of all columns."""
    own = scores[list(term.columns)]
    if term.sign:
        return curves(standardised(own[0] + term.sign * own[1]))
    if len(own) == 1:
        return curves(own[0])
    return _centred(factors(own)[np.arange(len(own)), _ORDERS[len(own)]].prod(axis=1))


def weighted(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Centre and scale the values so that plain least squares on them weighs the rows."""
    centred = values - (values @ weights / weights.sum())[:, None]
    centred *= np.sqrt(weights)
    return centred


def _cosines(scores: np.ndarray) -> list[np.ndarray]:
    """Return cos(j pi r) for j from 1 to 4, with variance 1. The rank r is nearly a tanh."""
    first = np.sin(np.tanh(0.85 * scores) * (-np.pi / 2))
    second = 2 * first * first - 1
    return [2**0.5 * c for c in (first, second, first * (2 * second - 1), 2 * second * second - 1)]


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean(axis=-1, keepdims=True)
