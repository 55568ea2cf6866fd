"""The default learner, on targets whose best prediction is known."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, r2_score

from featforge.problems.learner import BlendClassifier, BlendRegressor


def test_a_gap_is_information():
    X = np.random.default_rng(0).normal(size=(600, 3))
    y = np.arange(600) % 2
    X[y == 1, 0] = np.nan
    assert BlendClassifier().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.99


@pytest.mark.parametrize("towns", [6, 100])
def test_a_category_is_learned_in_any_order_and_a_new_value_is_taken(towns):
    random = np.random.default_rng(0)
    town, kind = random.integers(towns, size=3000), random.permutation(towns) % 3
    X, y = np.c_[random.normal(size=3000), town], kind[town]
    model = BlendClassifier(categories=[1]).fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) > 0.99
    assert model.predict_proba([[0, towns], [0, np.nan]]).sum(axis=1) == pytest.approx(1)


def test_units_and_offsets_change_nothing():
    X = np.random.default_rng(0).normal(size=(400, 3))
    y = np.sin(X[:, 0]) + X[:, 1]
    plain = BlendRegressor().fit(X[:200], y[:200]).predict(X[200:])
    moved = BlendRegressor().fit(1e6 * X[:200] + 5, y[:200] + 1e8).predict(1e6 * X[200:] + 5)
    assert r2_score(y[200:], plain) > 0.95
    assert r2_score(plain, moved - 1e8) > 0.999


def test_a_skewed_target_is_predicted_at_its_mean():
    x, noise = np.random.default_rng(0).normal(size=(2, 2400, 1))
    y = np.where(0.5 * x + noise > 1.3, 100.0, 0.0).ravel()
    # The median, always 0, scores -0.14.
    assert BlendRegressor().fit(x[:400], y[:400]).score(x[400:], y[400:]) > 0.04


def test_balanced_predictions_find_a_rare_class():
    y = (np.arange(4000) % 20 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(4000, 1)) + 1.5 * y[:, None]
    model = BlendClassifier(balanced=True).fit(X[:2000], y[:2000])
    assert balanced_accuracy_score(y[2000:], model.predict(X[2000:])) > 0.72  # the best is 0.77
