"""The KNN short cuts against the definition, on data that is built to tie."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from twins import knn as twin

from featforge.problems.splits.protocol import inner_folds
from featforge.selection import knn_predict
from featforge.selection import knn_search as knn
from featforge.selection.search import sequential_path

KINDS = ["continuous", "thirds", "tenths", "binary", "duplicates", "scales", "spikes"]


def make(kind, n_rows=50, n_columns=9):
    random = np.random.default_rng(KINDS.index(kind))
    X = random.random((n_rows, n_columns))
    if kind == "thirds":  # equal distances that round differently
        X = np.floor(X * 4) / 3
    elif kind == "tenths":
        X = np.floor(X * 3) / 10 + 0.7
    elif kind == "binary":
        X = (X > 0.7) * 1.0
        X[:, 2] = 0
    elif kind == "duplicates":
        X = X[random.integers(8, size=n_rows)]
        X[:, -1], X[:, -2] = X[:, 0], 1 - X[:, 0]
    elif kind == "scales":  # taking a large column away leaves little but its rounding error
        X = np.floor(X * 5) / 7 * 10.0 ** random.integers(-8, 9, size=n_columns)
    elif kind == "spikes":
        X = np.round(X**40, 5)
    return X, random.integers(4, size=n_rows)


@pytest.mark.parametrize("levels", [2, 4, 11, 10**6])
@pytest.mark.parametrize("k", [1, 3, 50])
@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("tree_rows", [1, 1000], ids=["k-d tree", "every distance"])
def test_in_scoring_every_tied_row_votes(levels, k, task, tree_rows, monkeypatch):
    monkeypatch.setattr(knn_predict, "TREE_ROWS", tree_rows)
    monkeypatch.setattr(knn_predict, "_MOST_TOTALS", 200)
    random = np.random.default_rng(levels)
    whole, y = random.integers(levels, size=(70, 5)), random.integers(4, size=43)
    X = whole / (levels - 1) + 0.7  # equal steps now round differently
    along = knn_predict.predict_along(X[:43], y, X[43:], k, task)
    for n in range(1, 6):
        expected = twin.predict_tied(whole[:43, :n], y, whole[43:, :n], k, task)
        assert knn_predict.predict(X[:43, :n], y, X[43:, :n], k, task) == pytest.approx(expected)
        assert along[n - 1] == pytest.approx(expected)


def test_agrees_with_scikit_learn_without_ties():
    X, y = make("continuous", n_rows=200)
    expected = KNeighborsClassifier(3).fit(X[:140], y[:140]).predict(X[140:])
    assert (knn_predict.predict(X[:140], y[:140], X[140:]) == expected).all()


def test_row_order_decides_no_vote_and_the_lowest_class_wins_a_tied_one():
    X, query = np.ones((5, 1)), np.zeros((1, 1))
    assert knn_predict.predict(X, np.array([2, 2, 0, 0, 0]), query) == [0]
    assert knn_predict.predict(X, np.array([3, 3, 2, 1, 1]), query) == [1]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("k", [1, 2, 3, 6])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_prediction_on_a_random_walk(kind, k, task):
    X, y = make(kind)
    plain = twin.predict
    if task == "regression":
        y, plain = np.random.default_rng(0).normal(size=len(y)), twin.average
    train, test = np.arange(49, 11, -1), np.arange(12)
    neighbours = knn.Neighbours(X, y, [(train, test)], k, task)
    random, subset = np.random.default_rng(k), {0, 3, 4, 7}
    for _ in range(40):
        subset ^= set(random.integers(9, size=random.integers(1, 3)).tolist())
        for add, columns in ((True, sorted({*range(9)} - subset)), (False, sorted(subset))):
            if not columns or (not add and len(subset) == 1):
                continue
            [predicted] = neighbours.predict(tuple(sorted(subset)), columns, add)
            for place, column in enumerate(columns):
                part = X[:, sorted(subset ^ {column})]
                expected = plain(part[train], y[train], part[test], k)
                assert (predicted[:, place] == expected).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n_voters", "k"), [(2, 3), (8, 3), (65, 3), (65, 11)])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_moves_and_voters_that_fill_no_whole_vector(kind, n_voters, k, task):
    X, y = make(kind, n_rows=n_voters + 10, n_columns=37)
    plain = twin.predict
    if task == "regression":
        y, plain = np.random.default_rng(0).normal(size=len(y)), twin.average
    train, test = np.arange(n_voters), np.arange(n_voters, len(X))
    neighbours = knn.Neighbours(X, y, [(train, test)], k, task)
    for subset, add in (((), True), ((5, 30), True), (tuple(range(19)), False)):
        columns = sorted({*range(37)} - {*subset}) if add else subset
        [predicted] = neighbours.predict(subset, columns, add)
        parts = [X[:, sorted({*subset} ^ {column})] for column in columns]
        expected = [plain(part[train], y[train], part[test], min(k, n_voters)) for part in parts]
        assert np.array_equal(predicted.T, expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("forward", [True, False])
def test_floating_paths_with_and_without_the_short_cuts(kind, forward):
    X, y = make(kind)
    folds = inner_folds(y, 0)
    fast, plain = (
        sequential_path(scorer(X, y, folds), 9, forward=forward, floating=True)
        for scorer in (knn.KnnScorer, twin.Scorer)
    )
    assert fast == plain


@pytest.mark.parametrize("kept_pairs", [0, knn.MAX_KEPT_PAIRS])
def test_large_tables_go_by_blocks(monkeypatch, kept_pairs):
    monkeypatch.setattr(knn, "MAX_KEPT_PAIRS", kept_pairs)
    monkeypatch.setattr(knn, "BLOCK_PAIRS", 130)
    X, y = make("thirds")
    folds = inner_folds(y, 0)
    fast, plain = knn.KnnScorer(X, y, folds), twin.Scorer(X, y, folds)
    order = [4, 0, 7, 2, 8, 1, 6, 3, 5]
    expected = [plain.adding(tuple(sorted(order[:n])), [c])[0] for n, c in enumerate(order)]
    assert fast.along(order).tolist() == expected
    options = {"forward": False, "floating": True}
    assert sequential_path(fast, 9, **options) == sequential_path(plain, 9, **options)


@pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
def test_r2_is_scikit_learns_even_where_a_fold_is_constant(scale):
    X, labels = make("continuous")
    y, folds = X[:, 0] + labels, inner_folds(labels, 0)
    y[folds[0][1]] = 2
    expected = twin.Scorer(X, y, folds, task="regression").adding((1,), [0, 2])
    scorer = knn.KnnScorer(X, y * scale, folds, task="regression")
    if scale == 1:
        assert (scorer.adding((1,), [0, 2]) == expected).all()
    assert scorer.adding((1,), [0, 2]) == pytest.approx(expected)
