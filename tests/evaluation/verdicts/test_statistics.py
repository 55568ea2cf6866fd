import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import fleiss_kappa
from statsmodels.stats.multitest import multipletests

from featforge.evaluation.verdicts.statistics import corrected_t, holm, stability


@pytest.mark.parametrize("n", [2, 5, 40])
def test_without_the_correction_it_is_the_paired_t(n):
    a, b = np.random.default_rng(n).normal(size=(2, n))
    ours, theirs = corrected_t(a - b, test_ratio=0), stats.ttest_rel(a, b)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval()))


def test_the_correction_in_closed_form():
    # The variance is 2.5, so the squared error is 2.5 (1/5 + 3/7) = 11/7.
    estimate = corrected_t([1, 2, np.nan, 3, 4, 5])
    error = np.sqrt(11 / 7)
    assert (estimate.mean, estimate.n) == (3, 5)
    assert estimate.p == pytest.approx(2 * stats.t.sf(3 / error, 4))
    assert (estimate.low, estimate.high) == pytest.approx(stats.t.interval(0.95, 4, 3, error))


def test_samples_without_spread():
    assert corrected_t([0.25] * 5) == (0.25, 0.25, 0.25, 0, 5)
    assert corrected_t([0] * 5).p == 1
    assert corrected_t([0.1 + 0.2 - 0.3] * 5).p == 1, "rounding is no difference"


def test_one_value_has_no_interval_and_none_no_mean():
    assert corrected_t([0.5]).mean == 0.5
    assert np.isnan(corrected_t([0.5])[1:4]).all()
    assert np.isnan(corrected_t([]).mean)


@pytest.mark.parametrize("seed", range(5))
def test_holm_matches_statsmodels_and_passes_over_missing_tests(seed):
    p = np.random.default_rng(seed).random(9).round(1) ** 3
    adjusted = holm(np.insert(p, 4, np.nan))
    assert np.isnan(adjusted[4])
    assert np.delete(adjusted, 4) == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize("seed", range(5))
def test_stability_is_fleiss_kappa(seed):
    # Nogueira, Sechidis and Brown prove the two equal.
    rng = np.random.default_rng(seed)
    chosen = rng.random((8, 12)) < rng.random(12)
    votes = np.column_stack([chosen.sum(axis=0), (~chosen).sum(axis=0)])
    assert stability(chosen) == pytest.approx(fleiss_kappa(votes))


def test_stability_at_its_ends():
    assert stability([[1, 0, 1]] * 4) == 1
    assert stability([[1, 0], [0, 1]]) == -1
    for undefined in (np.ones((4, 3)), np.zeros((4, 3)), [[1, 0, 1]]):
        assert np.isnan(stability(undefined))
