"""The score, its interval and the test of guessing, on predictions whose worth is known."""

import numpy as np
import pytest
from scipy.stats import t
from sklearn.metrics import balanced_accuracy_score, r2_score

from featforge.advice.estimates import HeldOut
from featforge.advice.question import Question


def judge(y, task="classification", groups=None, repeats=1):
    question = Question(None, y, task, groups, None, (), None)
    folds = np.empty((repeats, len(y)), dtype=int)
    for repeat in range(repeats):
        for number, (_, test) in enumerate(question.folds(0, repeat)):
            folds[repeat, test] = 5 * repeat + number
    return HeldOut(question, folds), folds


def test_scores_are_scikit_learns_averaged_over_the_repeats():
    random = np.random.default_rng(0)
    y = random.choice(3, 200, p=[0.7, 0.2, 0.1])
    guesses = np.where(random.random((3, 200)) < 0.6, y, 0)
    expected = np.mean([balanced_accuracy_score(y, own) for own in guesses])
    assert judge(y, repeats=3)[0].estimate(guesses).score == pytest.approx(expected)

    y = random.normal(size=200)
    guesses = y + random.normal(size=(3, 200))
    expected = np.mean([r2_score(y, own) for own in guesses])
    assert judge(y, "regression", repeats=3)[0].estimate(guesses).score == pytest.approx(expected)


def test_the_interval_has_twice_the_binomial_variance():
    y = np.arange(2000) % 2
    _, low, high = judge(y)[0].estimate(np.where(np.arange(2000) < 1400, y, 1 - y)[None])
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(2 * 0.7 * 0.3 / 2000), rel=0.01)


def test_p_is_a_permutation_tests_with_twice_the_variance():
    random = np.random.default_rng(1)
    y = random.choice(2, 150, p=[0.6, 0.4])
    guesses = np.where(random.random(150) < 0.25, y, random.choice(2, 150))

    def score(own):
        return np.mean(np.bincount(y, own == y) / np.bincount(y))

    spread = np.std([score(random.permutation(guesses)) for _ in range(3000)])
    z = (score(guesses) - 1 / 2) / spread
    found = t.isf(judge(y)[0].p_value(guesses[None]), np.bincount(y).min() - 1)
    assert found == pytest.approx(z / 2**0.5, rel=0.05)


def test_one_odd_row_hides_no_signal_and_two_rare_rows_make_none():
    y = np.r_[2, np.arange(79) % 2]
    guesses = np.r_[0, [2] * 8, y[9:]]
    assert judge(y)[0].p_value(guesses[None]) < 1e-4
    # Two rows that happen to lie together predict each other.
    y = (np.arange(80) < 2).astype(int)
    assert judge(y)[0].p_value((np.arange(80) < 8)[None]) > 0.05


def test_copying_each_row_within_its_group_adds_no_evidence():
    random = np.random.default_rng(2)
    y = np.arange(60) % 2
    guesses = np.where(random.random(60) < 0.7, y, 1 - y)
    once, copied = judge(y)[0], judge(y.repeat(8), groups=np.arange(60).repeat(8))[0]
    many = guesses.repeat(8)[None]
    assert copied.estimate(many) == pytest.approx(once.estimate(guesses[None]), abs=0.005)
    assert copied.p_value(many) == pytest.approx(once.p_value(guesses[None]), rel=0.1)


def test_a_perfect_score_on_few_groups_is_unsure():
    y = (np.arange(8) % 2).repeat(50)
    score, low, high = judge(y, groups=np.arange(8).repeat(50))[0].estimate(y[None])
    assert score == high == 1
    assert low < 0.025 ** (1 / 8)  # the exact bound for eight trials


def test_a_signal_that_only_some_folds_find_widens_the_interval():
    random = np.random.default_rng(3)
    y = np.arange(400) % 2
    held_out, folds = judge(y, repeats=4)
    score, low, high = held_out.estimate(np.where(folds % 2, y, random.choice(2, (4, 400))))
    assert score == pytest.approx(0.75, abs=0.03)
    assert low < 0.55 and high > 0.95  # the final choice scores 0.5 or 1


def test_folds_that_differ_around_guessing_do_not_widen_it():
    y = np.arange(400) % 2
    held_out, folds = judge(y, repeats=4)
    _, low, high = held_out.estimate(np.where(folds % 2, y, 1 - y))
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(2 * 0.25 / 400), rel=0.02)


def test_predictions_that_follow_the_target_but_lose_to_its_mean_do_not_beat_guessing():
    y = np.random.default_rng(4).normal(size=100)
    held_out = judge(y, "regression")[0]
    assert held_out.p_value(3 * y[None]) == 1
    assert held_out.p_value(y[None]) < 1e-6
