"""The statistics behind a verdict."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

from featforge.problems.planting.draws import Draws

ALPHA = 0.05
MIN_SEEDS = 5
# Test rows over training rows, for a 70/30 split.
TEST_RATIO = 3 / 7
# Equal scores that were summed in another order differ by less than this.
_ROUNDING = 1e-12
FLIPS = 20_000
# With so many differences or fewer, every flip is counted. With more, the least exact p is far
# under the least sampled one, 1 / flips.
_MOST_EXACT = 24
_BATCH = 2000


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


def sign_flip_test(differences: np.ndarray, flips: int = FLIPS) -> np.ndarray:
    """Return the two-sided p of each column's mean being 0, with a row for each problem.

    If two selectors are equally good, a difference is as likely to have had the other sign. Unlike
    a t-test, this stays honest when nearly all the differences are 0. A column with few that
    aren't gets its exact p, and any other that of so many random `flips`.
    """
    # A flipped sum that ties the observed one counts, however the two were rounded.
    observed, draws = np.abs(differences.sum(axis=0)) - 1e-10, Draws(0, "sign flips")
    apart = np.abs(differences) > _ROUNDING
    few = apart.sum(axis=0) <= _MOST_EXACT
    p, sampled = np.ones(len(few)), differences[:, ~few]
    for done in range(0, flips if sampled.size else 0, _BATCH):
        signs = draws.signs(min(_BATCH, flips - done), len(differences))
        p[~few] += (np.abs(signs @ sampled) >= observed[~few]).sum(axis=0)
    p[~few] /= flips + 1
    for column in np.flatnonzero(few & (observed > 0)):
        p[column] = 2 * _share_reaching(differences[apart[:, column], column], observed[column])
    return p


def _share_reaching(values: np.ndarray, least: float) -> float:
    """Return the share of all ways to sign some values in which they sum to `least` or more."""
    # Each half's sums are listed apart, which takes the square root of the work.
    halves = []
    for half in np.array_split(values, 2):
        sums = np.zeros(1)
        for value in half:
            sums = np.concatenate([sums - value, sums + value])
        halves.append(np.sort(sums))
    under = np.searchsorted(halves[0], least - halves[1]).sum()
    return float(1 - under / 2 ** len(values))


class Friedman(NamedTuple):
    """Ranks across tables, as Demšar (2006) advises. `ranks` has a row a table, and 1 is best."""

    ranks: pd.DataFrame

    @property
    def p(self) -> float:
        """The p of all mean ranks being equal, or NaN with under two tables or three selectors."""
        from scipy.stats import friedmanchisquare

        if len(self.ranks) < 2 or self.ranks.shape[1] < 3:
            return math.nan
        if (self.ranks.nunique(axis=1) == 1).all():
            return 1.0
        return float(friedmanchisquare(*self.ranks.to_numpy().T).pvalue)

    def critical_difference(self) -> float:
        """Return the least gap between mean ranks that Nemenyi's test accepts."""
        from scipy.stats import studentized_range

        n, k = self.ranks.shape
        return studentized_range.ppf(1 - ALPHA, k, math.inf) * math.sqrt(k * (k + 1) / (12 * n))

    def decided(self) -> dict[str, list[str]]:
        """Return whom each selector outranks by more than the critical difference, best first."""
        means, gap = self.ranks.mean().sort_values(kind="stable"), self.critical_difference()
        beaten = {name: list(means.index[means - mean > gap]) for name, mean in means.items()}
        return {name: rivals for name, rivals in beaten.items() if rivals and self.p < ALPHA}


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
