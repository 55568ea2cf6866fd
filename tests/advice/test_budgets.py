"""The search among budgets, against trying every subset."""

from itertools import combinations

import numpy as np
import pytest

from featforge.advice.budgets import Market


@pytest.mark.parametrize("keep", [(), (2,)])
def test_each_budget_buys_nearly_the_best_that_it_can(keep):
    random, shortfalls = np.random.default_rng(0), []
    for _ in range(20):
        gains, costs = random.dirichlet(np.ones(8))[:7], random.integers(1, 30, 7) * 1.0

        def loss(subset, gains=gains):
            return 1 - gains[list(subset)].sum()

        front = Market(loss, costs, keep, set(range(7)), 0.0, None).front(tuple(range(7)), [])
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
    market = Market(with_a_copy, np.array([40.0, 5, 1, 0]), (), set(range(4)), 0.02, None)
    assert market.front((0, 2), []) == {1: (2,), 5: (1,), 6: (1, 2)}


def test_a_given_size_is_kept():
    market = Market(with_a_copy, np.array([40.0, 5, 1, 0]), (), set(range(4)), 0.02, 3)
    front = market.front((0, 2, 3), [])
    assert front[max(front)] == (1, 2, 3)
