"""Other libraries' selectors plug in as they are, and their own answer is what is scored."""

import numpy as np
import pandas as pd
import pytest
from boruta import BorutaPy
from fastcan import FastCan
from feature_engine.selection import MRMR
from lightgbm import LGBMClassifier
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn import feature_selection
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import (
    RFE,
    SelectFromModel,
    SelectKBest,
    f_classif,
    f_regression,
)
from sklearn.linear_model import (
    ARDRegression,
    Lasso,
    LassoCV,
    LogisticRegression,
    LogisticRegressionCV,
    RidgeClassifier,
)
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from twins import knn as twin
from twins.given import SIGNAL, make_given

from featforge import InputError
from featforge.evaluation.calling import chooser
from featforge.evaluation.entries import Entry
from featforge.plugins.answers import positions

GIVEN = make_given("classification", n_columns=12, k=3)
NO_K = GIVEN._replace(k=None)
REGRESSION = make_given("regression", n_columns=12, k=3)
X, Y = GIVEN[:2]
FOREST = RandomForestClassifier(10, max_depth=3, random_state=0)


def choose(selector, given=GIVEN, seed=0, **fields):
    return chooser(Entry("mine", "", selector=selector, **fields))(given, seed)


def order(merits):
    return np.argsort(-np.asarray(merits), kind="stable")


def match(X, y):
    return np.abs(np.corrcoef(X.T, y)[-1, :-1])


def strongest(X, y, k):
    return order(match(X, y))[:k]


class Strongest:
    """Shaped as FastCan is, whose default size is a placeholder."""

    def __init__(self, n_features_to_select=1):
        self.n = n_features_to_select

    def fit(self, X, y):
        self.support_ = strongest(X, y, self.n)


class BestSubset:
    """Shaped as abess's MultinomialRegression is: `coef_` is columns by classes."""

    def __init__(self, support_size=None):
        self.support_size = support_size

    def fit(self, X, y):
        self.coef_ = np.zeros((X.shape[1], 3))
        self.coef_[strongest(X, y, self.support_size or 1)] = [1, -1, 0]


@pytest.mark.parametrize(
    ("selector", "size"),
    [
        (RFE(RidgeClassifier()), {"n_features_to_select": 3}),
        (SelectKBest(), {"k": 3}),
        (FastCan(verbose=0), {"n_features_to_select": 3}),
        (SelectFromModel(FOREST), {"max_features": 3, "threshold": -np.inf}),
        (MRMR(method="FCQ"), {"max_features": 3}),
        (SequentialFeatureSelector(GaussianNB(), cv=2), {"k_features": 3}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_told_k_it_chooses_what_it_does_when_called_directly(selector, size):
    direct = clone(selector).set_params(**size).fit(X, Y)
    expected = getattr(direct, "k_feature_idx_", None) or np.flatnonzero(direct.get_support())
    for choice in (choose(selector), choose(selector, NO_K, k=3)):
        assert (choice.columns, choice.told_k) == (sorted(expected), True)


@pytest.mark.parametrize("selector", [strongest, Strongest, BestSubset, BestSubset()])
def test_a_size_goes_by_any_of_its_names(selector):
    assert sorted(choose(selector).columns) == sorted(strongest(X, Y, 3))


@pytest.mark.parametrize(
    "model", [FOREST, DecisionTreeClassifier(random_state=0), RandomForestClassifier]
)
def test_a_forests_max_features_is_no_size(model):
    direct = model(random_state=0) if isinstance(model, type) else clone(model)
    assert choose(model).ranking == order(direct.fit(X, Y).feature_importances_).tolist()


@pytest.mark.parametrize("selector", [strongest, Strongest, SelectKBest(), FastCan])
def test_without_k_one_that_needs_a_size_gets_that_of_the_best_inner_score(selector):
    scorer = twin.Scorer(X, Y, GIVEN.folds)
    best = max((strongest(X, Y, k) for k in range(1, 13)), key=scorer.score)
    choice = choose(selector, NO_K)
    assert (choice.columns, choice.told_k) == (sorted(best), False) == (SIGNAL, False)


@pytest.mark.parametrize(
    "selector",
    [
        BorutaPy(FOREST, n_estimators=10, max_iter=12, random_state=0),
        SelectFromModel(FOREST, max_features=1),
        SelectKBest(k=5),
    ],
)
def test_a_size_of_its_own_stands(selector):
    direct = clone(selector).fit(X, Y)
    mask = direct.get_support() if hasattr(direct, "get_support") else direct.support_
    for given in (GIVEN, NO_K):
        choice = choose(selector, given)
        assert choice.columns == np.flatnonzero(mask).tolist() != []
        assert not choice.told_k


def test_no_ranking_is_cut_among_the_columns_that_it_keeps():
    selector = RFE(RidgeClassifier(), n_features_to_select=7)
    kept = clone(selector).fit(X, Y).get_support(indices=True).tolist()
    choice = choose(selector, NO_K, k=2)
    assert (choice.columns, choice.ranking, choice.told_k) == (kept, None, False)
    assert len(choose(selector, NO_K, k=9).columns) == 9


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:lbfgs")
@pytest.mark.parametrize(
    ("model", "source"),
    [
        (LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1), "feature_importances_"),
        (LassoCV(alphas=10), "coef_"),
        (LogisticRegression(), "coef_"),
        (SVC(kernel="linear"), "coef_"),  # its support_ lists rows
        (ARDRegression(), "coef_"),  # its scores_ are empty
        (LogisticRegressionCV(Cs=2, cv=2), "coef_"),  # its scores_ are those of folds
        (LogisticRegressionCV(Cs=2, cv=2, use_legacy_attributes=False), "coef_"),
    ],
)
def test_a_ranking_is_cut_at_k(model, source):
    merits = np.abs(np.atleast_2d(getattr(clone(model).fit(X, Y), source))).sum(axis=0)
    choice = choose(model)
    assert choice.columns == order(merits)[:3].tolist()
    assert (choice.read_from, choice.told_k) == (source, True)


def test_a_pipeline_is_read_where_its_columns_map_back():
    def weights(columns):
        return abs(LogisticRegression().fit(scale(X[:, columns]), Y).coef_).sum(axis=0)

    model = make_pipeline(StandardScaler(), LogisticRegression())
    assert choose(model).ranking == order(weights(range(12))).tolist()
    assert choose(GridSearchCV(model, {}, cv=2)).ranking == choose(model).ranking
    six = np.sort(order(f_classif(X, Y)[0])[:6])
    assert (
        choose(make_pipeline(SelectKBest(k=6), model)).ranking == six[order(weights(six))].tolist()
    )
    frames = make_pipeline(SelectKBest(k=6), clone(model)).set_output(transform="pandas")
    assert choose(frames).ranking == six[order(weights(six))].tolist()
    choice = choose(make_pipeline(StandardScaler(), SelectKBest(), SVC()))
    assert (choice.columns, choice.told_k) == (sorted(order(f_classif(X, Y)[0])[:3]), True)
    with pytest.raises(InputError, match="outputs of PCA"):
        choose(make_pipeline(PCA(), LogisticRegression()))


class Lost:
    def fit(self, X, y):
        self.scores_ = np.full(X.shape[1], np.nan)


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        (Lost, "Lost.scores_ is all NaN"),
        (Lasso(), "Lasso.coef_ is all 0"),
        (SelectFromModel(Lasso()), "Lasso.coef_ is all 0"),
        (RFE(Lasso()), "Lasso.coef_ is all 0"),
        (SelectKBest(), "f_classif, which is for classes"),
        (SelectKBest(lambda X, y: np.ones(X.shape[1])), "scores_ is all 1"),
        (PCA(), "has no get_support"),
    ],
)
def test_a_model_that_learned_nothing_fails_with_its_cause(selector, cause):
    with pytest.raises(InputError, match=cause):
        choose(selector, REGRESSION)


def test_a_score_for_regression_is_not_refused():
    assert choose(SelectKBest(f_regression), REGRESSION._replace(k=2)).columns == SIGNAL


class Drawn:
    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        self.scores_ = np.random.default_rng(self.random_state).random(X.shape[1])


@pytest.mark.parametrize("kind", [Drawn, DecisionTreeClassifier])
def test_an_instance_is_seeded_as_its_class_is(kind):
    instance = kind()
    assert choose(instance, seed=5) == choose(kind, seed=5) == choose(kind(random_state=5), seed=6)
    assert instance.random_state is None


def sorted_mask(X, y, k, index=None):
    best_first = pd.Series(match(X, y), index).sort_values(ascending=False)
    return best_first >= best_first.iloc[k - 1]


@pytest.mark.parametrize(
    "function",
    [
        sorted_mask,
        lambda X, y, k: sorted_mask(X, y, k, [f"x{n + 1}" for n in range(12)]),
        lambda X, y, k: order(match(X, y)),
        lambda X, y: pd.Series(match(X, y)).sort_values(ascending=False).index,
    ],
)
def test_a_sorted_mask_and_a_whole_order_are_read_as_meant(function):
    assert sorted(choose(function).columns) == sorted(strongest(X, Y, 3))


def test_every_column_in_ascending_order_is_a_selection():
    assert choose(lambda X, y: range(12)).columns == list(range(12))


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda X, y, k: np.maximum(1, order(match(X, y)).argsort() - k + 2), "positions repeat"),
        (lambda X, y, k: order(match(X, y)) + 1, "count from 1"),
        (lambda X, y, k: sorted_mask(X, y, k, list("abcdefghijkl")), "doesn't number the columns"),
    ],
)
def test_an_answer_that_could_be_misread_is_named(function, cause):
    with pytest.raises(InputError, match=cause):
        choose(function)


def test_a_constant_column_ends_a_ranking():
    flat = GIVEN._replace(X=np.where(np.arange(12) == 0, 0, X))
    assert choose(Lasso(0.05), flat).ranking[-1] == 0


def test_a_function_may_make_a_selector_or_be_one(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sklearn.feature_selection import SelectKBest\n"
        "def make(n): return SelectKBest(k=n)\n"
        "def first(X, y, k=2, skip=0): return range(skip, skip + k)\n"
    )

    def size(given=GIVEN._replace(k=None), **block):  # noqa: B008
        return len(chooser(Entry.from_config("mine", block))(given, 0).columns)

    assert size(**{"class": f"{tmp_path}/mine.py:make"}, params={"n": 7}) == 7
    first = f"{tmp_path}/mine.py:first"
    assert size(function=first, params={"skip": 1}) == 2
    assert size(function=first, k=5) == 5
    assert size(GIVEN, function=first) == GIVEN.k


@pytest.mark.parametrize(
    "answer", [[2, 0], (0, 2, 2), {0, 2}, iter([0, 2]), [True, False, True, False], [1, 0, 1, 0]]
)
def test_positions_and_masks(answer):
    assert positions(answer, 4, "it") == [0, 2]


def test_a_selector_that_refuses_to_keep_every_column_is_given_them_all():
    selector = feature_selection.SequentialFeatureSelector(FOREST)
    choice = choose(selector, GIVEN._replace(k=X.shape[1]))
    assert (list(choice.columns), choice.told_k) == (list(range(X.shape[1])), True)
