from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from mlxtend.feature_selection import SequentialFeatureSelector, sequential_feature_selector
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_classification, make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, LeaveOneOut, ShuffleSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from twins import knn as twin

from featforge import InputError
from featforge.problems.splits.protocol import inner_folds
from featforge.selection import SequentialSelector
from featforge.selection.cut import Step, best_of

SEARCHES = [(d, floating) for d in ("forward", "backward") for floating in (False, True)]


def continuous(n_columns, seed=0):
    return make_classification(
        75, n_columns, n_informative=4, n_redundant=0, n_classes=3, random_state=seed
    )


def mlxtend_path(estimator, X, y, direction, floating, **options):
    peer = SequentialFeatureSelector(estimator, "best", direction == "forward", floating, **options)
    steps = peer.fit(X, y).subsets_.items()
    return {size: (tuple(sorted(s["feature_idx"])), s["avg_score"]) for size, s in steps}


@pytest.mark.parametrize(("direction", "floating"), SEARCHES)
@pytest.mark.slow
def test_knn_path_is_mlxtends(direction, floating):
    X, y = continuous(8)
    ours = SequentialSelector(KNeighborsClassifier(3), direction, floating).fit(X, y)
    assert ours.path_ == mlxtend_path(KNeighborsClassifier(3), X, y, direction, floating)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_any_classifier_and_scoring(direction):
    X, y = continuous(5)
    options = {"cv": 2, "scoring": "neg_log_loss"}
    ours = SequentialSelector(GaussianNB(), direction, True, **options).fit(X, y)
    theirs = mlxtend_path(GaussianNB(), X, y, direction, True, **options)
    for size, (subset, score) in theirs.items():
        assert ours.path_[size] == (subset, pytest.approx(score))


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("seed", range(3))
def test_long_floating_paths_are_mlxtends(monkeypatch, direction, seed):
    X, y = continuous(14, seed)
    folds = inner_folds(y, 0)
    scorer = twin.Scorer(X, y, folds)
    # mlxtend keeps its search, but scores more quickly, and meets tied candidates in ascending
    # order where it would follow a Python set's.
    monkeypatch.setattr(
        sequential_feature_selector,
        "_calc_score",
        lambda selector, X, y, subset, **_: (subset, [scorer.score(subset)]),
    )
    monkeypatch.setattr(
        sequential_feature_selector, "combinations", lambda pool, r: combinations(sorted(pool), r)
    )
    floating = SequentialSelector(None, direction, True, cv=folds).fit(X, y).path_
    assert floating == mlxtend_path(KNeighborsClassifier(3), X, y, direction, True)
    assert floating != SequentialSelector(None, direction, cv=folds).fit(X, y).path_


@pytest.mark.parametrize(
    ("estimator", "options", "compiled"),
    [
        (KNeighborsClassifier(3), {}, True),
        (KNeighborsClassifier(4), {"cv": 10}, True),
        (KNeighborsClassifier(), {"scoring": "balanced_accuracy"}, True),
        (KNeighborsClassifier(1), {"cv": ShuffleSplit(3, train_size=0.5, random_state=0)}, True),
        (KNeighborsClassifier(3, weights="distance"), {"cv": 2}, False),
        (KNeighborsClassifier(3, p=1), {"cv": 2}, False),
        (KNeighborsClassifier(3), {"cv": 2, "scoring": "f1_macro"}, False),
    ],
)
def test_plain_knn_is_never_fitted_and_scores_the_same(monkeypatch, estimator, options, compiled):
    X, y = continuous(4)
    y = np.array(["c", "a", "b"])[y]
    fits, fit = [], KNeighborsClassifier.fit
    monkeypatch.setattr(KNeighborsClassifier, "fit", lambda *args: fits.append(1) or fit(*args))
    selector = SequentialSelector(estimator, **options).fit(X, y)
    assert (not fits) == compiled
    for subset, score in selector.path_.values():
        assert score == cross_val_score(estimator, X[:, subset], y, **options).mean()


@pytest.mark.parametrize(("direction", "floating"), SEARCHES)
def test_ties_keep_the_lowest_indices_and_the_smallest_subset(direction, floating):
    y = np.arange(30) % 2
    selector = SequentialSelector(direction=direction, floating=floating)
    selector.fit(np.column_stack([y] * 5), y)
    assert selector.path_ == {size: (tuple(range(size)), 1.0) for size in range(1, 6)}
    assert selector.get_support(indices=True).tolist() == [0]


def test_rounding_does_not_favour_the_larger_subset():
    path = {1: Step((0,), 0.3 + 0.2 + 0.1), 2: Step((0, 1), 0.1 + 0.2 + 0.3)}
    assert path[2].score > path[1].score
    assert best_of(path).subset == (0,)


def test_names_groups_and_missing_values():
    y = np.arange(40) % 2
    X = pd.DataFrame({"gaps": np.where(np.arange(40) % 5, 1.0, np.nan), "signal": y})
    selector = SequentialSelector(DecisionTreeClassifier(), cv=GroupKFold(2))
    assert selector.fit(X, y, groups=np.arange(40) // 10).get_feature_names_out() == ["signal"]
    assert SequentialSelector().fit(X, y).get_feature_names_out() == ["signal"]
    with pytest.raises(ValueError, match="NaN"):
        SequentialSelector(LinearRegression()).fit(X, y)


@pytest.mark.parametrize(("direction", "floating"), SEARCHES)
def test_knn_regression_path_is_mlxtends(monkeypatch, direction, floating):
    X, y = make_friedman1(60, 7, noise=1, random_state=0)
    theirs = mlxtend_path(KNeighborsRegressor(3), X, y, direction, floating, cv=3)
    monkeypatch.delattr(KNeighborsRegressor, "fit")
    ours = SequentialSelector(None, direction, floating, cv=3).fit(X, y).path_
    assert ours == {size: (subset, pytest.approx(r2)) for size, (subset, r2) in theirs.items()}


@pytest.mark.parametrize("scoring", ["accuracy", "neg_mean_absolute_error"])
def test_any_regressor_on_whole_numbers(scoring):
    X, y = make_friedman1(60, 5, random_state=0)
    y, meant = y.astype(int), scoring.replace("accuracy", "r2")
    ours = SequentialSelector(LinearRegression(), cv=2, scoring=scoring, max_features=3).fit(X, y)
    theirs = mlxtend_path(LinearRegression(), X, y, "forward", False, cv=2, scoring=meant)
    assert ours.path_ == {size: theirs[size] for size in (1, 2, 3)}


def test_a_given_size():
    X, y = continuous(6)
    selector = SequentialSelector(direction="backward", n_features_to_select=5).fit(X, y)
    whole = SequentialSelector(direction="backward").fit(X, y)
    assert (tuple(selector.get_support(indices=True)), selector.score_) == whole.path_[5]


@pytest.mark.parametrize("values", [[10, 20, 30], ["b", "a", "c"]])
def test_a_data_frame_keeps_its_types(values):
    codes = np.arange(60) % 3
    noise = np.random.default_rng(0).random(60)
    X = pd.DataFrame({"noise": noise, "kind": pd.Categorical(np.take(values, codes))})
    y = (codes == 1) * 2.5  # no line through the categories' numbers fits this
    nominal = make_column_selector(dtype_include="category")
    encode = make_column_transformer((OneHotEncoder(), nominal), remainder="passthrough")
    selector = SequentialSelector(make_pipeline(encode, LinearRegression()), cv=2).fit(X, y)
    assert selector.score_ == pytest.approx(1)
    pd.testing.assert_frame_equal(selector.transform(X), X[["kind"]])


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (GaussianNB(), {"scoring": lambda model, X, y: np.nan, "cv": 2}),
        (KNeighborsRegressor(3), {"cv": LeaveOneOut()}),
    ],
)
def test_it_refuses_when_no_subset_has_a_score(estimator, options):
    with pytest.raises(InputError, match="no subset has a score"):
        SequentialSelector(estimator, **options).fit(*continuous(4))


def test_bad_settings_are_named():
    X, y = continuous(4)
    with pytest.raises(InputError, match="max_features"):
        SequentialSelector(max_features=0).fit(X, y)
    with pytest.raises(InputError, match="'forwards'"):
        SequentialSelector(direction="forwards").fit(X, y)
    with pytest.raises(ValueError, match="n_neighbors"):
        SequentialSelector(KNeighborsClassifier(70)).fit(X, y)


@parametrize_with_checks(
    [
        SequentialSelector(KNeighborsClassifier(3), floating=True, cv=2),
        SequentialSelector(LinearRegression(), cv=2, max_features=1),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_default_estimator_follows_the_task_of_the_target():
    X = np.random.default_rng(0).random((90, 3))
    ages, grades = (60 * X[:, 1]).astype(int), (3 * X[:, 1]).astype(int) / 2
    for y, estimator, same in (
        (ages, KNeighborsRegressor(3), ages),
        (grades, KNeighborsClassifier(3), (2 * grades).astype(int)),
    ):
        assert (
            SequentialSelector().fit(X, y).path_ == SequentialSelector(estimator).fit(X, same).path_
        )
