"""The statistics behind a verdict."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

ALPHA = 0.05
MIN_SEEDS = 5
# Test rows over training rows, for a 70/30 split.
TEST_RATIO = 3 / 7
# Equal scores that were summed in another order differ by less than this.
_ROUNDING = 1e-12


class Estimate(NamedTuple):
    """A mean over `n` seeds, its 95% interval, and the two-sided p of its being 0."""

    mean: float
    low: float
    high: float
    p: float
    n: int

    def within(self, bounds: tuple[float, float]) -> "Estimate":
        """Cut the interval back to the values that a measure can take."""
        low, high = np.clip([self.low, self.high], *bounds).tolist()
        return self._replace(low=low, high=high)


def corrected_t(values: ArrayLike, test_ratio: float = TEST_RATIO) -> Estimate:
    """Estimate a mean over random splits of one table, by the corrected resampled t.

    Splits share rows, so their results are correlated and the usual t is far too sure. Nadeau and
    Bengio (2003, "Inference for the generalization error") scale the sample variance by
    1/n + test_ratio in place of 1/n.

    Parameters
    ----------
    values : array-like
        One value per seed, such as a paired difference. NaNs are left out.
    test_ratio : float
        Test rows over training rows. 0 gives Student's t, for independent values.

    Returns
    -------
    Estimate
        Under two values there is no interval and no p.
    """
    sample = np.asarray(values, dtype=float)
    sample = sample[~np.isnan(sample)]
    n = len(sample)
    if n < 2:
        return Estimate(float(sample[0]) if n else math.nan, math.nan, math.nan, math.nan, n)
    if np.abs(sample).max() < _ROUNDING:
        return Estimate(0.0, 0.0, 0.0, 1.0, n)
    mean = float(sample.mean())
    error = math.sqrt((1 / n + test_ratio) * sample.var(ddof=1))
    half = float(stdtrit(n - 1, 1 - ALPHA / 2)) * error
    p = 2 * float(stdtr(n - 1, -abs(mean) / error)) if error else 0.0
    return Estimate(mean, mean - half, mean + half, p, n)


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Adjust a family of p-values by Holm's step-down method. A NaN is no member of it."""
    p = np.asarray(p_values, dtype=float)
    size = int((~np.isnan(p)).sum())
    order = np.argsort(p)[:size]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(size, 0, -1)))
    return adjusted


def stability(chosen: ArrayLike) -> float:
    """Return Nogueira, Sechidis and Brown's (2018) stability of a set of selections.

    Parameters
    ----------
    chosen : array-like of bool, of shape (selections, candidates)

    Returns
    -------
    float
        1 if all selections are the same, and 0 on average if they are random. NaN for fewer than
        two selections, or if all are empty or all are full, where the measure is 0/0.
    """
    matrix = np.asarray(chosen, dtype=float)
    if len(matrix) < 2 or not matrix.any() or matrix.all():
        return math.nan
    share = matrix.mean()
    return float(1 - matrix.var(axis=0, ddof=1).mean() / (share * (1 - share)))
