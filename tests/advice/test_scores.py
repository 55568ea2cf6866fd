"""The scores, their intervals and the test of guessing, on predictions whose worth is known."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import mannwhitneyu, norm, t
from sklearn.metrics import get_scorer, mean_absolute_error, roc_auc_score

from featforge.advice import run
from featforge.advice.inputs import Constraints
from featforge.advice.scores import (
    ABSOLUTE_ERROR,
    BALANCED_ACCURACY,
    R2,
    ROC_AUC,
    HeldOut,
    Metric,
    find_metrics,
    from_probabilities,
)
from featforge.advice.validation import Curve
from featforge.data.table import make_table, with_groups


def held_out(y, groups=None):
    """Every row is tested once, in order."""
    rows = np.arange(len(y))
    table = with_groups(make_table(rows[:, None] / 2, y), groups)
    return HeldOut(table, [(rows, rows)], 0)


def estimate(y, guesses, groups=None, metric=BALANCED_ACCURACY):
    own, predictions = held_out(y, groups), {"predict": guesses}
    return own.estimate(metric, own.score(metric, predictions), own.halves(metric, predictions))


@pytest.mark.parametrize(
    ("metric", "name", "classes"),
    [
        (ROC_AUC, "roc_auc", 2),
        (ROC_AUC, "roc_auc_ovr", 3),
        (BALANCED_ACCURACY, "balanced_accuracy", 3),
        (R2, "r2", 0),
        (ABSOLUTE_ERROR, "neg_mean_absolute_error", 0),
    ],
)
def test_each_halfs_score_is_scikit_learns(metric, name, classes):
    random = np.random.default_rng(0)
    y = random.normal(size=90)
    predictions = {"predict": y + random.normal(size=90)}
    if classes:
        y = np.digitize(y, [0.3, 1][: classes - 1])
        votes = np.eye(classes)[y] + random.integers(1, 4, (90, classes))  # with many ties
        predictions = from_probabilities(votes / votes.sum(axis=1, keepdims=True))
    own = held_out(y)
    expected = own.halves(Metric(name, name, scorer=get_scorer(name)), predictions)
    assert own.halves(metric, predictions)[:, : expected.shape[1]] == pytest.approx(expected)
    if classes == 2:
        assert own.score(metric, predictions) == roc_auc_score(
            y, predictions["predict_proba"][:, 1]
        )


@pytest.mark.parametrize("folds", [3, 90])
def test_roc_auc_compares_within_folds_unless_they_have_one_class(folds):
    y, rows = np.arange(90) % 2, np.arange(90)
    shares = norm.cdf(y + np.random.default_rng(0).normal(size=90) + rows // 30)
    tests = np.split(rows, folds)
    own = HeldOut(make_table(rows[:, None] / 2, y), [(rows, test) for test in tests], 0)
    expected = [roc_auc_score(y[test], shares[test]) for test in (tests if folds == 3 else [rows])]
    predictions = from_probabilities(np.c_[1 - shares, shares])
    assert own.score(ROC_AUC, predictions) == pytest.approx(np.mean(expected))


def test_a_function_of_the_learner_and_the_rows_is_a_scorer():
    def weighted(model, X, y):
        return -mean_absolute_error(y, model.predict(X), sample_weight=X["x0"])

    y = np.random.default_rng(0).normal(size=50)
    [metric] = find_metrics(weighted, "regression")
    expected = -np.average(np.abs(y), weights=np.arange(50))
    assert held_out(y).score(metric, {"predict": np.zeros(50)}) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "guessing", "common"),
    [("f1", 0.4, False), ("recall", 0, False), ("f1_micro", 0.75, True), ("roc_auc", 0.5, False)],
)
def test_guessing_names_the_class_that_suits_the_scorer(name, guessing, common):
    own, [metric] = held_out(np.arange(80) % 4 == 0), find_metrics(name, "classification")
    assert own.guessing(metric) == pytest.approx(guessing)
    assert own.favours_common_classes(metric) == common


def test_the_interval_has_twice_the_binomial_variance():
    y = np.arange(2000) % 2
    _, low, high = estimate(y, np.where(np.arange(2000) < 1400, y, 1 - y))
    # The spread of 100 cuts has a standard error of 7%.
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(2 * 0.7 * 0.3 / 2000), rel=0.14)


def test_p_is_the_rank_tests_with_twice_the_variance():
    random = np.random.default_rng(1)
    y = random.choice(2, 150, p=[0.6, 0.4])
    shares = norm.cdf(0.5 * y + random.normal(size=150))
    z = norm.isf(mannwhitneyu(shares[y == 1], shares[y == 0], False, "greater").pvalue)
    p = held_out(y).p_value(from_probabilities(np.c_[1 - shares, shares]))
    assert t.isf(p, np.bincount(y).min() - 1) == pytest.approx(z / 2**0.5)


def test_two_rare_rows_that_lie_together_make_no_signal():
    y, guesses = (np.arange(80) < 2).astype(int), (np.arange(80) < 8).astype(int)
    assert held_out(y).p_value({"predict": guesses}) > 0.05


def test_copying_each_row_within_its_group_adds_no_evidence():
    y, groups = np.arange(60) % 2, np.arange(60).repeat(8)
    guesses = np.where(np.random.default_rng(2).random(60) < 0.7, y, 1 - y)
    assert estimate(y[groups], guesses[groups], groups) == pytest.approx(estimate(y, guesses))
    copied = held_out(y[groups], groups).p_value({"predict": guesses[groups]})
    assert copied == pytest.approx(held_out(y).p_value({"predict": guesses}), rel=0.1)


def test_a_perfect_score_on_few_groups_is_unsure():
    groups = np.arange(8).repeat(50)
    score, low, high = estimate(groups % 2, groups % 2, groups)
    assert score == high == 1
    assert low < 0.025 ** (1 / 8)  # the exact bound for eight trials


def test_choosing_the_luckiest_of_equal_sizes_does_not_flatter_the_estimate():
    random, y = np.random.default_rng(0), np.arange(200) % 2
    own, raw, corrected = held_out(y), [], []

    def predict(choices):
        return [{"predict": np.where(random.random(200) < 0.7, y, 1 - y)} for _ in choices]

    validation = SimpleNamespace(table=SimpleNamespace(names=range(40)), predict=predict)
    for _ in range(20):
        curve = Curve(validation, [], own, BALANCED_ACCURACY, Constraints(None, (), None, 0))
        curve.start(30)
        size, by_half = curve.choose()
        found = run._compare(curve, own, BALANCED_ACCURACY, curve.predictions[size], size, by_half)
        raw.append(curve.scores[size])
        corrected.append(found.chosen.score)
    assert np.mean(raw) > 0.74
    assert np.mean(corrected) == pytest.approx(0.7, abs=0.015)
