import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import get_scorer, make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from featforge import InputError, load_dataset
from featforge.classifiers import C45Classifier, NaiveBayes
from featforge.classifiers.table import encode
from featforge.selection import CombinedSelector
from featforge.selection.combined import SEARCHES, SubsetScores, Wrapper, above_average

WEKA = json.loads((Path(__file__).parents[1] / "oracles/weka_wrapper.json").read_bytes())["runs"]
SMALL = {"cv": 2, "inner_cv": 2}


def one_signal(n_rows=60):
    y = np.arange(n_rows) % 2
    X = np.random.default_rng(0).random((n_rows, 3))
    X[:, 1] = y
    return X, y


@pytest.mark.parametrize("name", ["breast-cancer", "lymphography", "pima"])
def test_every_fold_chooses_as_in_weka(name):
    selector = CombinedSelector(searches=list(SEARCHES), random_state=1, n_jobs=2)
    selector.fit(*load_dataset(name))
    runs = [run for run in WEKA if run["dataset"] == name]
    assert len(runs) == 4
    for run in runs:
        chosen = selector.selections_[run["search"]]
        assert [list(np.flatnonzero(mask) + 1) for mask in chosen] == run["folds"]
        np.testing.assert_allclose(100 * selector.worths_[run["search"]], run["pct"])
        assert list(np.flatnonzero(above_average(chosen)) + 1) == run["subset"]


def test_the_default_is_the_papers_combination():
    selector = CombinedSelector(random_state=1).fit(*load_dataset("breast-cancer"))
    worths = {run["search"]: run["pct"] for run in WEKA if run["dataset"] == "breast-cancer"}
    expected = np.mean([worths[search] for search in ("gsf", "gsb", "bfs")], axis=0) / 100
    np.testing.assert_allclose(selector.combined_worths_, expected)
    assert list(selector.get_support(indices=True) + 1) == [1, 5, 6, 7]


def test_ties_and_plateaus():
    def either(subset):
        return bool(subset & {1, 2})

    def both(subset):
        return {0, 3} <= subset

    assert {name: search(either, 4) for name, search in SEARCHES.items()} == dict.fromkeys(
        SEARCHES, frozenset({1})
    )
    assert SEARCHES["gsf"](both, 4) == set()
    assert SEARCHES["bfs"](both, 4) == SEARCHES["gsb"](both, 4) == {0, 3}


def test_a_worth_equal_to_the_mean_is_not_above_it_unless_all_are():
    assert list(above_average(np.array([[1, 1, 0], [1, 0, 0]]))) == [True, False, False]
    assert above_average(np.ones((2, 3))).all()
    assert not above_average(np.zeros((2, 3))).any()


def test_searches_share_their_scores():
    seen = []

    def scorer(model, X, y):
        seen.append(tuple(X.columns))
        return model.score(X, y)

    X, y = one_signal()
    CombinedSelector(searches=list(SEARCHES), scoring=scorer, **SMALL).fit(pd.DataFrame(X), y)
    # 2 folds of worths, and the 2 x 2 inner folds of a subset whose error is always 0.
    assert seen.count((1,)) == 8


@pytest.mark.parametrize("kind", [C45Classifier, NaiveBayes])
@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "roc_auc"])
def test_the_fast_path_scores_as_refitting_does(kind, scoring):
    X, y = load_dataset("labor")
    y = y.cat.reorder_categories(["good", "bad"])
    table, schema = encode(kind(), X, y)
    fast, plain = (
        SubsetScores(Wrapper(kind(), scorer, X, table, schema.classes), np.arange(5, 57), 3, 0)
        for scorer in (scoring, lambda *given: get_scorer(scoring)(*given))
    )
    for subset in map(frozenset, ([], [1, 4], [6, 11, 13])):
        assert fast(subset) == pytest.approx(plain(subset), abs=1e-9)


def test_costs_change_the_selection():
    # Each column is right on all of one class, and wrong on a part of the other.
    y = np.arange(120) % 2
    X = np.c_[y * (np.arange(120) >= 20), np.maximum(y, np.arange(120) < 40)]

    def cost(truth, guess):
        return np.mean(10 * (guess < truth) + (guess > truth))

    def chosen(scoring):
        selector = CombinedSelector(searches=["gsf"], scoring=scoring, cv=3, inner_cv=3)
        return list(selector.fit(X, y).worths_["gsf"])

    assert chosen("accuracy")[0] == 1
    assert chosen(make_scorer(cost, greater_is_better=False)) == [0, 1]


@pytest.mark.parametrize("estimator", [None, GaussianNB()])
def test_any_classifier_on_a_plain_array(estimator):
    X, y = one_signal()
    selected = CombinedSelector(estimator, **SMALL).fit_transform(X, y)
    np.testing.assert_array_equal(selected, X[:, [1]])


def test_nominal_columns_survive_a_pipeline():
    X, y = load_dataset("labor")
    selector, tree = make_pipeline(CombinedSelector(**SMALL), C45Classifier()).fit(X, y)
    pd.testing.assert_frame_equal(selector.transform(X), X.loc[:, selector.support_])
    assert list(tree.feature_names_in_) == list(selector.get_feature_names_out())


def test_a_rare_class_and_an_empty_column_give_a_result():
    X, y = one_signal()
    X[:, 0], y[0] = np.nan, 2
    assert list(CombinedSelector().fit(X, y).get_support()) == [False, True, False]


@pytest.mark.filterwarnings("ignore:Only one class")
def test_a_score_that_a_rare_class_leaves_undefined_is_refused():
    with pytest.raises(InputError, match="fewer rows than there are folds"):
        CombinedSelector(scoring="roc_auc").fit(one_signal()[0], np.arange(60) < 3)


@pytest.mark.parametrize(
    ("settings", "n_rows", "cause"),
    [
        ({"searches": ["gsf", "sfs"]}, 60, "one or more of bfs, gsb"),
        ({"searches": []}, 60, "one or more"),
        ({"cv": 1}, 60, "cv must be"),
        ({}, 9, "needs 10 rows"),
        ({}, 1, "one class"),
    ],
)
def test_bad_input_is_refused_with_its_cause(settings, n_rows, cause):
    with pytest.raises(InputError, match=cause):
        CombinedSelector(**settings).fit(*one_signal(n_rows))


@pytest.mark.filterwarnings("ignore:No features were selected")
def test_scikit_learns_checks():
    selector = CombinedSelector(searches=["gsf"], **SMALL)
    results = check_estimator(selector, on_skip=None, on_fail=None)
    assert len(results) > 40
    assert not {row["check_name"]: row["exception"] for row in results if row["status"] == "failed"}
