"""The built-ins that rest on a model, each against a peer that is called directly."""

import numpy as np
import pytest
from boruta import BorutaPy
from lightgbm import LGBMRegressor
from scipy import stats
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.feature_selection import RFE
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC
from skrebate import ReliefF
from twins import knn as twin
from twins.given import SIGNAL, TASKS, choose, make_given

from featforge import InputError
from featforge.selection.linear import _tuned_svm
from featforge.selection.relief import relief_weights
from featforge.selection.trees import _out_of_bag_losses, _tuned_forest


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
    model = LinearSVC() if task == "classification" else Ridge(0.5)
    peer = RFE(model, n_features_to_select=1).fit(scale(given.X), given.y)
    assert choose("rfe", given, estimator=model).ranking == order(-peer.ranking_)


@pytest.mark.parametrize("task", TASKS)
def test_rfe_chooses_the_penalty_that_a_grid_search_does(task):
    def loss(model, X, y):
        if task == "regression":
            return -np.square(model.predict(X) - y).sum()
        return -np.square(np.maximum(1 - (2 * y - 1) * model.decision_function(X), 0)).sum()

    costs = np.array([0.001, 0.01, 0.1, 1, 10])
    model, key, values = LinearSVC(intercept_scaling=10, random_state=0), "C", costs
    if task == "regression":
        model, key, values = Ridge(), "alpha", 0.5 / costs
    found = set()
    for noise in (0.1, 3):
        given = make_given(task, n_columns=60, n_classes=2)
        X = scale(given.X)
        y = scale(X[:, SIGNAL].sum(axis=1) + noise * np.random.default_rng(1).normal(size=len(X)))
        y = y if task == "regression" else (y > 0) * 1
        grid = GridSearchCV(model, {key: values}, scoring=loss, cv=given.folds).fit(X, y)
        ours = _tuned_svm(given._replace(X=X, y=y), 0)
        assert ours.get_params() == grid.best_estimator_.get_params()
        found.add(ours.get_params()[key])
    assert len(found) == 2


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
        ("forest", "classification", RandomForestClassifier(max_features=3)),
        ("forest", "regression", RandomForestRegressor(max_features=3)),
        ("boosting", "classification", GradientBoostingClassifier(subsample=0.5)),
        ("boosting", "regression", GradientBoostingRegressor(subsample=0.5)),
    ],
)
def test_ensembles_rank_by_importance(name, task, peer):
    given = make_given(task)
    peer.set_params(n_estimators=8, random_state=5).fit(given.X, given.y)
    choice = choose(name, given, 5, n_estimators=8, max_features=peer.max_features)
    assert choice.ranking == order(peer.feature_importances_)


def test_boosted_rfe_eliminates_as_scikit_learns_rfe_does_with_lightgbm():
    given = make_given("regression", n_rows=120, n_columns=6, k=2)
    given = given._replace(y=scale(given.X @ [3, 0.5, 2, 1, 2, 0] + np.sin(np.arange(120))))
    settings = {"subsample": 0.7, "subsample_freq": 1, "reg_lambda": 3}
    settings |= {"max_bin": 63, "min_child_samples": 3, "importance_type": "gain", "verbose": -1}
    model = LGBMRegressor(
        num_leaves=12, learning_rate=0.08, n_estimators=80, random_state=5, n_jobs=1, **settings
    )
    peer = RFE(model, n_features_to_select=4, step=2).fit(given.X, given.y)
    left = peer.get_support(indices=True)
    left = left[RFE(model, n_features_to_select=2).fit(given.X[:, left], given.y).support_]
    assert (
        sorted(choose("boosted_rfe", given, 5, feature_fraction_bynode=1).columns) == left.tolist()
    )


def test_boosted_rfe_chooses_its_size_at_any_offset_of_the_target():
    given = make_given("regression", n_rows=200, n_columns=10)
    y = 1e9 + given.X[:, [1, 4, 8]].sum(axis=1)
    assert sorted(choose("boosted_rfe", given._replace(y=y)).columns) == [1, 4, 8]


def test_a_forest_tries_more_columns_only_where_that_helps():
    given = make_given("regression", n_columns=25)
    sparse = _tuned_forest(given, 5, n_estimators=30)
    assert sparse.max_features > 5
    peer = RandomForestRegressor(30, max_features=sparse.max_features, random_state=5)
    assert sparse.feature_importances_ == pytest.approx(peer.fit(*given[:2]).feature_importances_)
    dense = given._replace(y=given.X.sum(axis=1))
    assert _tuned_forest(dense, 5, n_estimators=30).max_features == 5


def test_permutation_out_of_bag_ranks_by_effect_and_gives_noise_no_credit():
    given = make_given("regression", n_rows=300, n_columns=6)
    noise = np.random.default_rng(1).normal(scale=0.3, size=300)
    losses = _out_of_bag_losses(given._replace(y=given.X @ [2, 0, -8, 0, 4, 0] + noise), 0, 1)
    assert order(losses)[:3] == [2, 4, 0]
    assert np.abs(losses[[1, 3, 5]]).max() < losses[0] / 5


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
    assert relief_weights(X, y, task, [30, 10])[1] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("k", "moved"), [(None, False), (4, True)])
def test_relieff_takes_the_neighbours_with_the_best_inner_score(k, moved):
    given = make_given("regression", n_columns=20, k=k)
    given = given._replace(y=given.X[:, :6].sum(axis=1))
    scorer = twin.Scorer(given.X, given.y, given.folds, task="regression")
    tried = [choose("relieff", given, n_neighbors=n) for n in (10, 3, 30, 100)]
    scores = [scorer.score(sorted(choice.columns)) for choice in tried]
    assert (np.argmax(scores) > 0) == moved and min(scores) < max(scores)
    assert choose("relieff", given) == tried[np.argmax(scores)]


def test_relieff_weighs_misses_by_their_class_share():
    X, y = np.array([[0.0], [0.1], [0.5], [1.0]]), np.array([0, 0, 1, 2])
    rows = [(0.5 + 1) / 2 - 0.1, (0.4 + 0.9) / 2 - 0.1, (2 * 0.4 + 0.5) / 3, (2 * 0.9 + 0.5) / 3]
    assert relief_weights(X, y, "classification", [1])[0] == pytest.approx([np.mean(rows)])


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
