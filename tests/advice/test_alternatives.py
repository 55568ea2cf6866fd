"""The search among budgets, against trying every subset, and which columns count as alike."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from featforge.advice.alternatives import LEAST_SIMILARITY, BudgetSearch, similarities
from featforge.data.table import make_table, with_groups


@pytest.mark.parametrize("keep", [(), (2,)])
def test_each_budget_buys_nearly_the_best_that_it_can(keep):
    random, shortfalls = np.random.default_rng(0), []
    for _ in range(20):
        gains, costs = random.dirichlet(np.ones(8))[:7], random.integers(1, 30, 7) * 1.0

        def loss(subset, gains=gains):
            return 1 - gains[list(subset)].sum()

        front = BudgetSearch(loss, costs, keep, set(range(7)), 0.0, None).front(tuple(range(7)), [])
        every = [s for n in range(8) for s in combinations(range(7), n) if set(keep) <= set(s)]
        assert list(front) == sorted(front)
        for budget, subset in front.items():
            assert costs[list(subset)].sum() == budget and set(keep) <= set(subset)
            best = min(loss(s) for s in every if costs[list(s)].sum() <= budget)
            shortfalls.append(loss(subset) - best)
    assert np.mean(np.array(shortfalls) < 1e-12) > 0.95


def with_a_copy(subset):
    """Columns 0 and 1 hold the same, 2 adds a little, and 3 next to nothing."""
    return 1 - 0.5 * bool({0, 1} & set(subset)) - 0.2 * (2 in subset) - 0.001 * (3 in subset)


def test_a_cheap_copy_replaces_a_dear_column_and_free_noise_stays_out():
    market = BudgetSearch(with_a_copy, np.array([40.0, 5, 1, 0]), (), set(range(4)), 0.02, None)
    assert market.front((0, 2), []) == {1: (2,), 5: (1,), 6: (1, 2)}


def test_a_given_size_is_kept():
    market = BudgetSearch(with_a_copy, np.array([40.0, 5, 1, 0]), (), set(range(4)), 0.02, 3)
    front = market.front((0, 2, 3), [])
    assert front[max(front)] == (1, 2, 3)


def alike(X, groups=None):
    """Return the similarity of the first column to each."""
    table = with_groups(make_table(X, np.arange(len(X)) / 2), groups)
    return pd.Series(similarities(table, (0,))[0], X.columns)


def test_copies_of_any_shape_are_alike_and_nothing_else_is():
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 200))
    copies = {"x": x, "exp": np.exp(x), "noisy": x + 0.6 * noise, "square": x**2}
    copies |= {"wave": np.sin(3 * x), "band": np.array(list("cadb"))[np.digitize(x, [-1, 0, 1])]}
    others = {"constant": 1, "empty": np.nan, "names": [f"n{i}" for i in random.permutation(200)]}
    others |= {f"noise {i}": random.normal(size=200) for i in range(50)}
    found = alike(pd.DataFrame(copies | others))
    assert list(found.index[found >= LEAST_SIMILARITY]) == list(copies)
    assert alike(pd.DataFrame({"square": x**2, "x": x}))["x"] > 0.8


def test_the_similarity_of_normal_columns_is_their_squared_rank_correlation():
    x, noise = np.random.default_rng(1).normal(size=(2, 5000))
    spearman = 6 / np.pi * np.arcsin(0.8 / 2)
    found = alike(pd.DataFrame({"x": x, "other": 0.8 * x + 0.6 * noise}))
    assert found["other"] == pytest.approx(spearman**2, abs=0.03)


def test_columns_are_not_alike_for_being_constant_within_groups():
    groups = np.arange(20).repeat(20)
    X = pd.DataFrame(np.random.default_rng(2).normal(size=(20, 60))[groups])
    assert np.mean(alike(X, groups).iloc[1:] >= LEAST_SIMILARITY) < 0.05
