"""No rule contradicts a true claim more than 5% of the time, in the worlds that tempt it most."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from featforge.evaluation.verdicts.statistics import TEST_RATIO
from featforge.papers.bratu_potolea.claims import (
    TEST_RATIOS,
    above,
    against_all,
    improved,
    no_winner,
    none_always_gains,
)
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.papers.lensen.claims import GENERAL, PARTICULAR, outcome

REFERENCE = Path(__file__).parents[2] / "results/reference"
BARELY = 1e-3
PROTOCOLS = pytest.mark.parametrize("protocol", list(TEST_RATIOS))


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def stored():
    return CombinedResults.load(REFERENCE)


def contradicted(outcomes):
    return np.mean([found == "contradicted" for found in outcomes])


def redrawn(random, values, size, test_ratio):
    """Resample stored noise, and add the part that splits of one table share."""
    shared = random.normal(0, np.std(values) * np.sqrt(test_ratio))
    return random.choice(values - np.mean(values), size) + shared


def worlds(random, stored, protocol, truths, runs):
    """Yield gains by dataset and trial, with these true means and the combination's noise."""
    trials = stored.trials(protocol)
    gains = (trials["combination"] - trials["initial"]).unstack().to_numpy()
    for _ in range(runs):
        noise = [redrawn(random, row, len(row), TEST_RATIOS[protocol]) for row in gains]
        yield np.c_[truths] + noise


def distinct(every):
    """Rules of one kind differ in their outcome by side and threshold alone."""
    return {(rule.side, rule.threshold): rule for rule in every}.values()


@pytest.mark.parametrize("seeds", [5, 40])
@pytest.mark.parametrize("test_ratio", [TEST_RATIO, 0], ids=["corrected", "same rows"])
@pytest.mark.parametrize("measure", ["accuracy", "n_selected"])
def test_the_first_papers_rules_on_selectors(random, measure, test_ratio, seeds):
    # The size of JMI's selection is strongly skewed.
    scores = pd.read_csv(REFERENCE / "scores.csv").query("dataset == 'wine' and selector == 'jmi'")
    table = scores.pivot(index="seed", columns="variant", values=measure)
    differences = (table["gpmvrfc"] - table["original"]).to_numpy()
    noise = [redrawn(random, differences, seeds, test_ratio) for _ in range(600)]
    for rule in distinct(rule for group in PARTICULAR.values() for rule in group):
        inside = BARELY * differences.std()
        truths = [rule.threshold + rule.side * inside]
        if rule.side == 0:
            truths = [rule.threshold - inside, inside - rule.threshold]
        for truth in truths:
            outcomes = (outcome(rule, truth + row, test_ratio) for row in noise)
            assert contradicted(outcomes) <= 0.05, rule


def test_the_rules_on_the_audits_means(random):
    noise = random.normal(0, 1, (1000, 5))
    for rule in distinct(rule for rule in GENERAL if rule.needs_audit):
        truth = rule.threshold + rule.side * BARELY
        assert contradicted(outcome(rule, truth + row, 0) for row in noise) <= 0.05, rule


@PROTOCOLS
def test_a_mean_over_the_eleven_datasets(random, stored, protocol):
    # The datasets are fixed. Of a population with rare outliers, no rule can promise this.
    drawn = worlds(random, stored, protocol, [BARELY] * 11, runs=400)
    assert contradicted(above(gains.mean(axis=1)).outcome for gains in drawn) <= 0.05


def test_a_margin_over_three_rivals(random):
    margins = random.normal(BARELY, 1, (600, 11, 3))
    assert contradicted(against_all(pd.DataFrame(m))[1].outcome for m in margins) <= 0.05


@PROTOCOLS
@pytest.mark.parametrize("gain", [0.5, BARELY])
def test_nine_small_gains_and_two_plain_losses(random, stored, protocol, gain):
    drawn = worlds(random, stored, protocol, [gain] * 9 + [-50] * 2, runs=400)
    assert contradicted(improved(g, TEST_RATIOS[protocol]).outcome for g in drawn) <= 0.05


@PROTOCOLS
def test_a_search_that_is_best_on_all_but_one_dataset(random, stored, protocol):
    drawn = worlds(random, stored, protocol, [-BARELY] + [50] * 10, runs=400)
    trials = (np.array([lead, 0 * lead]) for lead in drawn)
    assert contradicted(no_winner(t, TEST_RATIOS[protocol]).outcome for t in trials) <= 0.05


@PROTOCOLS
def test_ten_small_gains_of_the_best_search_and_one_plain_loss(random, stored, protocol):
    drawn = worlds(random, stored, protocol, [BARELY] * 10 + [-50], runs=400)
    assert contradicted(improved(g, TEST_RATIOS[protocol], 10, 4).outcome for g in drawn) <= 0.05


@PROTOCOLS
def test_a_search_that_gains_on_all_but_one_dataset(random, stored, protocol):
    drawn = worlds(random, stored, protocol, [-BARELY] + [50] * 10, runs=400)
    found = (none_always_gains(gains[None], TEST_RATIOS[protocol]) for gains in drawn)
    assert contradicted(each.outcome for each in found) <= 0.05


@PROTOCOLS
def test_plainly_false_claims_are_still_contradicted(random, stored, protocol):
    ratio = TEST_RATIOS[protocol]
    for gains in worlds(random, stored, protocol, [50] * 8 + [-50] * 3, runs=10):
        assert improved(gains, ratio).outcome == "contradicted"
        trials = np.array([np.abs(gains), 0 * gains])
        assert no_winner(trials, ratio).outcome == "contradicted"
