"""Verdicts on planted problems, against SciPy, statsmodels and simulation."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from featforge.evaluation.verdicts.comparisons import (
    along,
    leaderboard,
    pairs,
    profile,
    swept,
    taken,
)
from featforge.evaluation.verdicts.statistics import holm, sign_flip_test
from featforge.reporting import answers
from featforge.reporting.standings import Standings


def strengths(scores, selector):
    return answers.strengths(Standings(scores), selector, selector)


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
    assert sign_flip_test(differences) == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize("n", [1, 14, 24, 25, 60])
def test_no_p_is_under_the_exact_least_and_a_sampled_one_is_near_the_exact(n):
    signs = np.where(np.arange(n) < 0.7 * n, 1.0, -1.0)
    padded = np.vstack([np.c_[np.ones(n), signs], np.zeros((100, 2))])
    least, mixed = sign_flip_test(padded)
    assert least == pytest.approx(2 / 2**n) if n <= 24 else 2 / 2**n < least < 1e-4
    assert mixed == pytest.approx(stats.binomtest(int((signs > 0).sum()), n).pvalue, abs=0.005)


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


def challenged(**scores):
    """Rows of two challenges: three levels of `noise`, and then one problem of `few_rows`."""
    made = rows(**scores)
    made["challenge"] = np.where(made["problem"] < 3, "noise", "few_rows")
    return made.assign(level=made["problem"] % 3 + 1)


def test_each_challenge_counts_the_same_however_many_problems_it_has():
    scores = challenged(a=[0.9, 0.6, 0.3, 0.2], b=[0.4, 0.4, 0.4, 0.6], parents=[1, 1, 1, 1])
    assert leaderboard(scores)["score"].to_dict() == pytest.approx(
        {"b": 0.5, "a": 0.4, "parents": 1}
    )
    assert pairs(scores)["difference"].tolist() == pytest.approx([-0.1, 0.1])
    found = profile(scores)
    assert (list(found.index), list(found)) == (["b", "a", "parents"], ["noise", "few_rows"])
    assert found.loc["a"].tolist() == pytest.approx([0.6, 0.2])
    steps = along(scores, "level").query("selector == 'a' and challenge == 'noise'")
    assert steps[["level", "score"]].to_numpy().tolist() == [[1, 0.9], [2, 0.6], [3, 0.3]]


def test_the_sentence_on_strengths():
    scores = challenged(a=[0.4, 0.8, 0.3, 0.2], b=[0.4, 0.1, 0.7, 0.6], parents=[1, 1, 1, 1])
    assert strengths(scores, "a") == (
        "a is strongest on noise (0.50, where the best other has 0.40) and weakest on few rows "
        "(0.20, where the best other has 0.60). As the problems get harder it breaks, scoring "
        "under 0.5, on few rows (throughout) and noise (from “step 3” on)."
    )
    alone = strengths(scores[scores["selector"] != "a"], "b")
    assert alone.startswith("b is strongest on few rows (0.60) and weakest on noise (0.40).")
    assert "breaks nowhere" in alone


def test_rows_without_challenges_or_sweeps():
    scores = rows(a=[0.1, 0.2], b=[0.3, 0.4])
    assert profile(scores).shape == (2, 0)
    assert (strengths(scores, "a"), swept(scores)) == ("", [])
    assert along(scores, "level").empty and taken(scores).empty
    assert pairs(rows(a=[0.1, 0.2])).empty


def test_a_sweeps_points_are_not_taken_for_independent_problems():
    a, b = np.random.default_rng(0).uniform([[0.5], [0.2]], [[0.7], [0.4]], (2, 4))
    once = rows(a=a, b=b)
    sweep = pd.concat(
        once.assign(base=once["problem"], problem=once["problem"] + 10 * size, rows=size)
        for size in (400, 100, 200)
    ).assign(sweep="rows")
    pd.testing.assert_frame_equal(pairs(sweep), pairs(once))
    bounds = ["score", "low", "high"]
    pd.testing.assert_frame_equal(leaderboard(sweep)[bounds], leaderboard(once)[bounds])
    assert swept(sweep) == ["rows"]
    line = along(sweep, "rows").query("selector == 'a'")
    assert line["rows"].tolist() == [100, 200, 400]
    assert line["low"].tolist() == pytest.approx(
        [stats.ttest_1samp(a, 0).confidence_interval()[0]] * 3
    )


def test_each_kind_of_twin_has_a_cost_of_its_own():
    scores = rows(a=[0.5, 0.2, 0.3, 0.9]).assign(decoys=[0, 4, 2, 0])
    board = leaderboard(pd.concat([scores, rows(twin=True, a=[0.6, 0.7, 0.6]).assign(decoys=0)]))
    costs = board.loc["a", ["cost_of_redundancy", "cost_of_decoys"]]
    assert costs.tolist() == pytest.approx([0.1, 0.4])


def test_what_was_taken_leaves_out_empty_selections():
    scores = rows(a=[0.5, 0.2, 0]).assign(n_selected=[4, 4, 0], false_share=[0.25, 0, 0])
    scores = scores.assign(stand_in_share=[0.25, 0.25, 0], decoy_share=[0, 0.75, 0])
    expected = {"parents": 0.25, "stand_ins": 0.25, "decoys": 0.375, "nulls": 0.125}
    assert taken(scores).loc["a"].to_dict() == expected
