"""l1SVC's solver against liblinear, and against the conditions of an optimum."""

import numpy as np
import pytest
from sklearn.preprocessing import minmax_scale
from sklearn.svm import LinearSVC
from twins.given import choose, make_given

from featforge import load_dataset
from featforge.selection.contract import Given
from featforge.selection.linear import fit_sparse_svm


def objective(X, targets, weights, C):
    gaps = 1 - targets * (weights[:, :-1] @ X.T + weights[:, -1:])
    return abs(weights).sum() + C * (np.maximum(gaps, 0) ** 2).sum()


@pytest.mark.parametrize("C", [0.02, 1.0, 5])
@pytest.mark.parametrize("name", ["iris", "wine", "wdbc"])
def test_it_is_what_liblinear_converges_to(name, C):
    X, y = load_dataset(name)
    X, y = minmax_scale(X), np.unique(y, return_inverse=True)[1]
    peer = LinearSVC("l1", C=C, tol=1e-8, max_iter=200_000, random_state=0).fit(X, y)
    assert peer.n_iter_ < peer.max_iter
    theirs = np.column_stack([peer.coef_, peer.intercept_])
    targets = (2 * np.eye(y.max() + 1)[y].T - 1)[-len(theirs) :]
    ours, _ = fit_sparse_svm(X, targets, C)
    assert objective(X, targets, ours, C) <= objective(X, targets, theirs, C) * (1 + 1e-14)
    assert ours == pytest.approx(theirs, abs=1e-3)
    choice = choose("l1svc", Given(X, y, []), C=C)
    assert choice.columns == np.flatnonzero(peer.coef_.any(axis=0)).tolist()
    assert choice.converged and choice.certain


def awkward(kind, random):
    X = random.random((random.integers(6, 60), 80 if kind == "wide" else 12))
    if kind == "binary":
        X = (X > 0.7) * 1.0
    elif kind == "collinear":
        X[:, 4:] = X[:, :4] @ random.dirichlet(np.ones(4), 8).T
    elif kind == "near copies":
        X[:, 6:] = X[:, :6] + random.normal(size=(len(X), 6)) * 10.0 ** -np.arange(4, 16, 2)
    elif kind == "spikes":
        X = minmax_scale(X**60)
    elif kind == "few rows":
        X = X[random.integers(4, size=len(X))]
    return X


@pytest.mark.parametrize(
    "kind", ["wide", "binary", "collinear", "near copies", "spikes", "few rows"]
)
@pytest.mark.parametrize("C", [0.1, 1, 1000])
def test_no_weight_can_be_improved(kind, C):
    random = np.random.default_rng(0)
    for _ in range(5):
        X = awkward(kind, random)
        y = np.where(X[:, 0] + random.normal(scale=0.2, size=len(X)) > 0.4, 1.0, -1.0)
        [w], converged = fit_sparse_svm(X, y[None], C)
        signed = np.column_stack([X, np.ones(len(X))]) * y[:, None]
        descent = 2 * C * np.maximum(1 - signed @ w, 0) @ signed
        assert converged
        assert abs(descent).max() <= 1 + 1e-7
        assert descent[w != 0] == pytest.approx(np.sign(w[w != 0]), abs=1e-7)


def test_copies_share_a_weight():
    X, y = make_given("classification", n_classes=2)[:2]
    [alone], _ = fit_sparse_svm(X, 2.0 * y[None] - 1, 1)
    [shared], _ = fit_sparse_svm(np.column_stack([X, X[:, 2]]), 2.0 * y[None] - 1, 1)
    assert shared[2] == shared[8] == pytest.approx(alone[2] / 2)


def test_other_params_go_to_scikit_learn():
    given, params = (
        make_given("classification"),
        {"C": 0.1, "fit_intercept": False, "max_iter": 900},
    )
    peer = LinearSVC("l1", random_state=4, **params).fit(given.X, given.y)
    choice = choose("l1svc", given, 4, **params)
    assert choice.columns == np.flatnonzero(peer.coef_.any(axis=0)).tolist()
    assert not choice.certain
    with pytest.raises(ValueError, match="'C' parameter"):
        choose("l1svc", given, C=-1)
