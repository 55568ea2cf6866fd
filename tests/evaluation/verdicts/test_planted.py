"""Verdicts on planted problems, against SciPy, statsmodels and simulation."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from featforge.evaluation.verdicts.planted import leaderboard, pairs, sign_flip_test
from featforge.evaluation.verdicts.statistics import holm


def rows(twin=False, **scores):
    cells = {"twin": twin, "status": "ok", "own_size": False, "n_selected": 3, "seconds": 0.0}
    return pd.DataFrame(
        {"selector": name, "problem": problem, "score": score, **cells}
        | {"role": "baseline" if name == "parents" else "user"}
        for name, own in scores.items()
        for problem, score in enumerate(own)
    )


def test_p_is_that_of_every_flip():
    differences = np.random.default_rng(0).normal(0.3, 1, (12, 5)).round(1)
    differences[4:, 0] = differences[:, 1] = 0
    sums = np.array(list(product((-1, 1), repeat=12))) @ differences
    exact = (np.abs(sums) >= np.abs(differences.sum(axis=0)) - 1e-9).mean(axis=0)
    assert sign_flip_test(differences) == pytest.approx(exact, abs=0.015)


def test_pairs_are_adjusted_together_and_said_from_each_side():
    a, b, c = np.random.default_rng(0).normal([[0.7], [0.68], [0.4]], 0.1, (3, 30))
    found = pairs(rows(a=a, b=b, c=c, parents=np.ones(30))).set_index(["selector", "rival"])
    expected = multipletests(sign_flip_test(np.c_[a - b, a - c, b - c]), method="holm")[1]
    assert found["p"].tolist() == pytest.approx(np.repeat(expected, 2))
    assert found.loc[("c", "a"), "difference"] == pytest.approx((c - a).mean())
    assert found["verdict"].tolist() == ["undecided"] * 2 + ["better", "worse"] * 2


def test_a_clear_gap_is_decided_among_many_selectors():
    scores = {f"s{n}": np.linspace(0, 0.2, 40) + n / 100 for n in range(50)}
    assert "undecided" not in set(pairs(rows(**scores))["verdict"])


@pytest.mark.parametrize("differing", [1.0, 0.05])
def test_equally_good_selectors_get_few_false_verdicts(differing):
    """Near-twins agree on all but a few problems, which is where a t-test fails."""
    random, trials, false = np.random.default_rng(0), 300, 0
    for _ in range(trials):
        own = random.beta(4, 2, (6, 60))
        scores = np.where(random.random((6, 60)) < differing, own, random.beta(4, 2, 60))
        first, second = np.triu_indices(6, 1)
        p = sign_flip_test((scores[first] - scores[second]).T, flips=2000)
        false += holm(p).min() < 0.05
    assert stats.binomtest(int(false), trials, 0.05, alternative="greater").pvalue > 0.01


def test_the_leaderboard():
    a, b = np.array([0.9, 1, 1, 1]), np.array([0.2, 0.3, 0.5, 0.4])
    twins = rows(twin=True, b=[0.6, 0.5], a=[1, 1])
    board = leaderboard(pd.concat([rows(parents=np.ones(4), b=b, a=a), twins]))
    assert list(board.index) == ["a", "b", "parents"]
    assert board["rank"].tolist() == [1, 2, pd.NA]
    interval = stats.ttest_1samp(b, 0).confidence_interval()
    assert board.loc["b", ["score", "low", "high"]].tolist() == pytest.approx([0.35, *interval])
    assert board.loc["a", "high"] == 1
    assert board["cost_of_redundancy"].tolist()[:2] == pytest.approx([0.05, 0.3])
