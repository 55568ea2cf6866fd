"""The built-ins that rest on a model, each against a peer that is called directly."""

import numpy as np
import pytest
from boruta import BorutaPy
from scipy import stats
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.feature_selection import RFE
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC
from skrebate import ReliefF
from twins.given import SIGNAL, TASKS, choose, make_given

from featforge import InputError
from featforge.selection.built_in.relief import relief_weights


def order(merits):
    return np.argsort(-np.asarray(merits), kind="stable").tolist()


def test_anova_is_scipys():
    X, y = (given := make_given("classification"))[:2]
    assert choose("anova", given).ranking == order(
        stats.f_oneway(*(X[y == c] for c in range(3)))[0]
    )
    X, y = (given := make_given("regression"))[:2]
    assert choose("anova", given).ranking == order([-stats.linregress(x, y).pvalue for x in X.T])


@pytest.mark.parametrize("task", TASKS)
def test_anova_puts_a_perfect_column_first_and_a_constant_one_last(task):
    given = make_given(task)
    given.X[:, 0], given.X[:, 7] = 0.3, (given.y - given.y.min()) / np.ptp(given.y)
    ranking = choose("anova", given).ranking
    assert (ranking[0], ranking[-1]) == (7, 0)


@pytest.mark.parametrize("task", TASKS)
def test_the_lasso_ranks_by_standardised_weight(task):
    given = make_given(task)
    given.X[:, SIGNAL[0]] /= 100
    targets = scale(given.y) if task == "regression" else 2 * np.eye(3)[given.y] - 1
    weights = np.atleast_2d(Lasso(0.01).fit(scale(given.X), targets).coef_)
    assert choose("lasso", given, alphas=[0.01]).ranking == order(abs(weights).sum(axis=0))


@pytest.mark.parametrize("task", TASKS)
def test_rfe_one_at_a_time_is_scikit_learns(task):
    given = make_given(task, n_columns=15)
    model = LinearSVC() if task == "classification" else Ridge(0.5)  # the same loss as the SVR's
    peer = RFE(model, n_features_to_select=1).fit(scale(given.X), given.y)
    assert choose("rfe", given).ranking == order(-peer.ranking_)


def test_rfe_drops_a_share_of_what_is_left():
    widths = []

    class Watched(LinearRegression):
        def fit(self, X, y):
            widths.append(X.shape[1])
            return super().fit(X, y)

    ranking = choose("rfe", make_given("regression", n_columns=32), estimator=Watched(), step=0.5)[
        1
    ]
    assert widths == [32, 16, 8, 4, 2]
    assert sorted(ranking) == list(range(32))


@pytest.mark.parametrize(
    ("name", "task", "peer"),
    [
        ("forest", "classification", RandomForestClassifier()),
        ("forest", "regression", RandomForestRegressor(max_features=1 / 3)),
        ("boosting", "classification", GradientBoostingClassifier(subsample=0.5)),
        ("boosting", "regression", GradientBoostingRegressor(subsample=0.5)),
    ],
)
def test_ensembles_rank_by_importance(name, task, peer):
    given = make_given(task)
    peer.set_params(n_estimators=8, random_state=5).fit(given.X, given.y)
    assert choose(name, given, 5, n_estimators=8).ranking == order(peer.feature_importances_)


def test_permutation_follows_a_linear_models_closed_form():
    # Shuffling an independent column costs twice its variance times its squared weight.
    given, weights = make_given("regression", n_rows=1000, n_columns=6), [4, -1, 16, 0, -8, 2]
    given = given._replace(y=given.X @ weights)
    assert choose("permutation", given, estimator=LinearRegression())[1] == order(np.abs(weights))


@pytest.mark.parametrize(
    ("task", "n_classes"), [("classification", 2), ("classification", 3), ("regression", 0)]
)
def test_relieff_is_skrebates(task, n_classes):
    X, y = make_given(task, n_classes=n_classes)[:2]
    expected = ReliefF(n_neighbors=10).fit(X, y).feature_importances_
    assert relief_weights(X, y, task, 10) == pytest.approx(expected, abs=1e-12)


def test_relieff_weighs_misses_by_their_class_share():
    X, y = np.array([[0.0], [0.1], [0.5], [1.0]]), np.array([0, 0, 1, 2])
    rows = [(0.5 + 1) / 2 - 0.1, (0.4 + 0.9) / 2 - 0.1, (2 * 0.4 + 0.5) / 3, (2 * 0.9 + 0.5) / 3]
    assert relief_weights(X, y, "classification", 1) == pytest.approx([np.mean(rows)])


def test_boruta_keeps_what_borutapy_confirms_copies_included():
    given = make_given("regression")
    given.X[:, 0] = given.X[:, SIGNAL[0]] ** 2
    forest = RandomForestRegressor(max_depth=5, max_features="sqrt")
    peer = BorutaPy(forest, 15, max_iter=12, random_state=3).fit(given.X, given.y)
    columns = choose("boruta", given, 3, n_estimators=15, max_iter=12).columns
    assert columns == np.flatnonzero(peer.support_).tolist()
    assert {0, SIGNAL[0]} <= set(columns)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [("rfe", "step", 1.5), ("permutation", "n_repeats", 0), ("relieff", "n_neighbors", "ten")],
)
def test_bad_params_are_named(name, key, value):
    with pytest.raises(InputError, match=key):
        choose(name, make_given("classification"), **{key: value})
