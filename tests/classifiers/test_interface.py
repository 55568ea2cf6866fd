import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from featforge import InputError, classifiers, load_dataset
from featforge.classifiers import AdaBoostM1, C45Classifier, DSTClassifier, PANEClassifier

every_learner = pytest.mark.parametrize(
    "kind", [getattr(classifiers, name) for name in classifiers.__all__]
)


@pytest.fixture(scope="module")
def labor():
    return load_dataset("labor")


@every_learner
def test_scikit_learns_checks(kind):
    results = check_estimator(kind(), on_skip=None, on_fail=None)
    assert len(results) > 40
    assert not {row["check_name"]: row["exception"] for row in results if row["status"] == "failed"}


@every_learner
def test_an_unseen_category_is_missing(kind):
    X, y = load_dataset("breast-cancer")
    model = kind().fit(X, y)
    unseen = model.predict_proba(X.assign(**{"deg-malig": "perhaps"}))
    np.testing.assert_array_equal(unseen, model.predict_proba(X.assign(**{"deg-malig": None})))
    assert not np.allclose(unseen, model.predict_proba(X))


@every_learner
def test_categories_are_matched_by_value_not_by_position(kind, labor):
    X, y = labor
    model, nominal = kind().fit(X, y), X.select_dtypes("category")
    reordered = {name: c.cat.set_categories(c.cat.categories[::-1]) for name, c in nominal.items()}
    for same in (X.assign(**reordered), X.astype(dict.fromkeys(nominal, object))):
        np.testing.assert_array_equal(model.predict_proba(same), model.predict_proba(X))


@every_learner
def test_columns_with_no_values_are_harmless(kind):
    y = np.arange(60) % 2
    X = pd.DataFrame({"number": np.nan, "none": None, "signal": y * 1.0})
    X["undeclared"] = pd.Categorical([None] * 60)
    X["declared"] = pd.Categorical([None] * 60, ["a", "b"])
    assert kind().fit(X, y).score(X, y) == 1
    blank = X.drop(columns="signal")
    np.testing.assert_allclose(kind().fit(blank, y).predict_proba(blank).sum(axis=1), 1)


@every_learner
def test_probabilities_suit_scikit_learns_metrics_whatever_the_declared_order(kind):
    X, y = load_dataset("heart")
    y = y.cat.reorder_categories(sorted(y.cat.categories, reverse=True))
    assert cross_val_score(kind(), X, y, scoring="roc_auc", cv=2).mean() > 0.7


def test_a_tie_goes_to_the_first_declared_class():
    y = pd.Categorical(["a", "z"], ["z", "a"])
    tree = C45Classifier().fit([[0], [0]], y)
    assert list(tree.predict([[0]])) == ["z"]
    assert str(tree) == ": z (2.0/1.0)"


def test_lists_and_nullable_columns_give_the_frames_result():
    rows = [[size, colour] for size in (1, 2, 10, 20, None) for colour in ("red", "blue", None)] * 3
    y = [int((size or 0) > 5 or colour == "red") for size, colour in rows]
    frame = pd.DataFrame(rows, columns=["x0", "x1"])
    trees = {str(C45Classifier().fit(X, y)) for X in (rows, frame, frame.convert_dtypes())}
    assert len(trees) == 1
    assert "x0 <= 2" in trees.pop()


def test_a_tree_can_outgrow_its_first_arrays():
    # Every branch of 40 gets a copy of the many rows that miss the value.
    codes = np.r_[np.arange(120) % 40, np.full(400, -1)]
    X = pd.DataFrame({"a": pd.Categorical.from_codes(codes, range(40)), "b": 0.0})
    y = np.where(codes < 0, np.arange(520), codes) % 2
    tree = C45Classifier(confidence=0.5).fit(X, y)
    assert tree.n_leaves_ == 40
    np.testing.assert_allclose(tree.predict_proba(X[:1]), [[8 / 13, 5 / 13]])


def test_dates_are_split_in_their_order():
    X = pd.DataFrame({"day": pd.date_range("2020", periods=20)})
    y = np.arange(20) > 11
    assert C45Classifier().fit(X[::2], y[::2]).score(X[1:11], y[1:11]) == 1
    assert C45Classifier().fit(X, y).n_leaves_ == 2


def test_a_pickled_tree_is_the_same(labor):
    tree = C45Classifier().fit(*labor)
    assert str(pickle.loads(pickle.dumps(tree))) == str(tree)


@pytest.mark.parametrize(
    ("model", "X", "y", "cause"),
    [
        (C45Classifier(), [[np.inf], [1]], [0, 1], "infinity"),
        (C45Classifier(), [[0], [1]], ["a", None], "class is missing"),
        (C45Classifier(), pd.DataFrame({"day": [1j, 2j]}), [0, 1], "day"),
        (C45Classifier(confidence=0.9), [[0], [1]], [0, 1], "confidence"),
        (C45Classifier(min_samples_leaf=0), [[0], [1]], [0, 1], "min_samples_leaf"),
        (AdaBoostM1(n_estimators=1.5), [[0], [1]], [0, 1], "n_estimators"),
        (DSTClassifier(n_neighbors=0), [[0], [1]], [0, 1], "n_neighbors"),
        (PANEClassifier(epochs=0), [[0], [1]], [0, 1], "epochs"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, X, y, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(X, y)


def test_text_in_a_numeric_column_is_refused(labor):
    with pytest.raises(InputError, match="'duration' was numeric"):
        C45Classifier().fit(*labor).predict(labor[0].assign(duration="long"))
