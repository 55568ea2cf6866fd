"""Each filter against its peer's recorded answers, and against a naive twin on awkward tables."""

import numpy as np
import pytest
from scipy.optimize import nnls
from twins import filters as twin
from twins.given import choose
from twins.oracles import oracle

from featforge.information import discrete
from featforge.selection import dependence
from featforge.selection.contract import Given
from featforge.selection.information import (
    frequency_codes,
    information_gain_ranking,
    mdl_codes,
)

PEERS = oracle("filters")
SEEDS = range(6)


def awkward(seed, n_rows=90):
    """Return columns with tied values, even spacing, a copy and a mirror; a target; its classes."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 10))
    X[:, 5:] += X[:, :5] * 1.5
    y = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 3] + X[:, 4] + random.normal(size=n_rows) / 3
    X[:, 1], X[:, 3], X[:, 4] = X[:, 1] > 0, X[:, 3].round(), X[:, 4].argsort().argsort() / n_rows
    X = np.column_stack([X, X[:, 0], -X[:, 5]])
    return X[:, random.permutation(12)], y, np.digitize(y, [0, 1.5])


def chosen(name, X, labels, k=None, **params):
    return choose(name, Given(X, labels, [], k=k), **params).columns


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    """Make even these small tables span several blocks."""
    monkeypatch.setattr(discrete, "_COUNTED_CELLS", 500)
    monkeypatch.setattr(discrete, "_BINNED_CELLS", 500)
    monkeypatch.setattr(dependence, "_BLOCK", 500)


@pytest.mark.parametrize("table", ["wine", "sonar", "ionosphere", "vehicle", "concrete"])
@pytest.mark.parametrize("name", PEERS["peers"])
def test_it_chooses_what_its_peer_does(name, table):
    X, y, task = twin.real_table(table)
    expected = PEERS[table][name]
    k = None if name in ("cfs", "foci") else len(expected)  # their peers chose the size too
    given = Given(twin.untied(X) if name == "foci" else X, y, [], task, k=k)
    columns = choose(name, given).columns
    assert (sorted(columns) if name == "cfs" else columns) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_the_greedy_rankings_follow_their_definitions(seed):
    X, _, labels = awkward(seed)
    codes = frequency_codes(X, 4)
    assert chosen("mrmr", X, labels, X.shape[1], bins=4) == twin.greedy("mrmr", codes, labels)
    assert chosen("cmim", X, labels, X.shape[1], bins=4) == twin.greedy("cmim", codes, labels)
    codes = discrete.equal_frequency_bins(X, 4)
    assert chosen("jmi", X, labels, X.shape[1], bins=4) == twin.greedy("jmi", codes, labels)


def test_jmi_puts_a_copy_after_a_complement_and_information_gain_does_not():
    strong, weak, noise = np.random.default_rng(1).random((3, 500))
    X, y = np.column_stack([noise, 1 - strong, strong, weak]), (2 * strong + weak > 1.5) * 1
    assert information_gain_ranking(X, y) == [1, 2, 3, 0]
    assert chosen("jmi", X, y, 2) == [1, 3]


def test_a_discrete_column_keeps_its_rare_values():
    column = np.repeat([7.0, 8.0, 9.0], [94, 3, 3])[:, None]
    assert np.unique(frequency_codes(column, 5)).tolist() == [0, 1, 2]
    assert np.unique(mdl_codes(column, np.arange(100) % 2)).tolist() == [0, 1, 2]


@pytest.mark.parametrize("seed", SEEDS)
def test_cfs_and_fcbf_follow_their_definitions(seed):
    X, _, labels = awkward(seed, 300)
    codes = mdl_codes(X, labels)
    assert chosen("cfs", X, labels) == twin.cfs(codes, labels) != []
    kept = chosen("fcbf", X, labels)
    assert kept == twin.fcbf(codes, labels)
    second = twin.uncertainty(codes[:, kept[1]], labels)
    assert chosen("fcbf", X, labels, threshold=second) == kept[:2]
    assert chosen("fcbf", X, labels, threshold=second + 1e-6) == kept[:1]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("k", [1, 9])
def test_told_k_cfs_and_foci_go_on_to_that_size_and_no_further(seed, k):
    X, y, labels = awkward(seed)
    assert choose("foci", Given(X, y, [], "regression", k), 0).columns == twin.foci(X, y, k)
    assert choose("cfs", Given(X, labels, [], k=k), 0).columns == twin.cfs(
        mdl_codes(X, labels), labels, k
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_foci_follows_its_definition(seed):
    X, y, labels = awkward(seed)
    assert chosen("foci", X, y) == twin.foci(X, y) != []
    assert chosen("foci", X.round(), labels) == twin.foci(X.round(), labels) != []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_hsic_lasso_ends_at_non_negative_least_squares(seed, task):
    X, y, labels = awkward(seed)
    y = y if task == "regression" else labels
    matrices = np.column_stack([twin.kernel_matrix(column) for column in X.T])
    # Of a column and its copy or mirror, the first gets the weight.
    firsts = np.unique((matrices.T @ matrices > 1 - 1e-9).argmax(axis=0))
    weights = nnls(matrices[:, firsts], twin.kernel_matrix(y, task))[0]
    expected = firsts[np.argsort(-weights)][: np.count_nonzero(weights)].tolist()
    order = choose("hsic_lasso", Given(X, y, [], task, X.shape[1])).ranking
    assert order[: len(expected)] == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_every_stop_on_the_lassos_path_is_optimal(seed):
    """Columns this alike make the path drop some that it has taken."""
    random = np.random.default_rng(seed)
    columns = random.random((14, 3)) @ random.random((3, 30)) + random.random((14, 30)) / 3
    columns /= np.linalg.norm(columns, axis=0)
    gram, relevance = columns.T @ columns, columns.T @ (columns @ random.random(30) / 30)
    for size in range(1, 14):
        weights, _ = dependence._lasso(relevance, gram.__getitem__, size)
        slopes = relevance - gram @ weights
        assert weights.min() >= 0
        assert np.count_nonzero(weights) == size
        assert slopes[weights > 0] == pytest.approx(slopes.max(), abs=1e-9)
