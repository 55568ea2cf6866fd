"""The compiled operators against the method's rules, and against the plain engine's."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ks_2samp

from featforge.gp import gplearn_engine
from featforge.gp.gplearn_engine import depth
from featforge.gp.population import UNKNOWN, Breeder, trees_of
from featforge.gp.settings import SearchSettings
from featforge.gp.trees import FIRST_SOURCE, format_tree, parse_tree

SETTINGS = SearchSettings(n_trees=2, population_size=3000, initial_depth=6, max_depth=8)


def individuals(population):
    return [trees_of(population, i) for i in range(len(population.fitness))]


def two_generations(settings, room=None):
    breeder = Breeder(3, settings, seed=0)
    breeder._room = room or breeder._room
    parents = breeder.plant()
    parents.fitness[:], parents.keys[:] = np.arange(settings.population_size), 7
    chosen = np.arange(settings.population_size + 1) % settings.population_size
    return parents, breeder.breed(parents, chosen)


def sizes(individuals):
    return np.array([[len(tree) for tree in individual] for individual in individuals])


def test_first_trees_are_whole_and_drawn_like_the_plain_engines():
    ours = individuals(two_generations(SETTINGS)[0])
    plain = gplearn_engine._Breeder(3, SETTINGS, np.random.default_rng(0))
    theirs = [plain.individual() for _ in ours]
    trees = [tree for individual in ours for tree in individual]
    assert all(parse_tree(format_tree(tree), 3) == tree for tree in trees)
    assert {code for tree in trees for code in tree} == set(range(FIRST_SOURCE + 3))
    assert {depth(tree) for tree in trees} == set(range(1, 7))
    # Half the trees are grown, and one root in 16 of those is a leaf.
    assert np.mean([len(tree) == 1 for tree in trees]) == pytest.approx(1 / 32, abs=0.008)
    assert ks_2samp(sizes(ours).ravel(), sizes(theirs).ravel()).pvalue > 0.001


def test_children_differ_in_one_tree_and_copies_keep_their_fitness():
    parents, children = two_generations(SETTINGS)
    for i, (old, new) in enumerate(zip(individuals(parents), individuals(children), strict=True)):
        changed = np.array([a != b for a, b in zip(old, new, strict=True)])
        assert changed.sum() <= (i >= SETTINGS.elites)
        assert max(map(depth, new)) <= SETTINGS.max_depth
        assert (children.keys[i][changed] == UNKNOWN).all()
        if (children.keys[i] == UNKNOWN).any():
            assert np.isnan(children.fitness[i])
        else:
            assert children.fitness[i] == i


@pytest.mark.parametrize("crossover_rate", [0.0, 0.6, 1.0])
def test_children_grow_like_the_plain_engines(crossover_rate):
    settings = replace(SETTINGS, crossover_rate=crossover_rate, elites=0)
    old, ours = map(individuals, two_generations(settings))
    plain, theirs = gplearn_engine._Breeder(3, settings, np.random.default_rng(0)), []
    queue = iter(old + old)
    while len(theirs) < len(old):
        theirs += plain.children(lambda: next(queue))
    growth = [(sizes(new[: len(old)]) - sizes(old)).sum(axis=1) for new in (ours, theirs)]
    assert ks_2samp(*growth).pvalue > 0.001


@pytest.mark.parametrize("cap", [10, None])
def test_the_cap_refuses_only_crossovers_that_grow(cap):
    settings = replace(SETTINGS, crossover_rate=1.0, max_crossover_size=cap)
    old, new = (sizes(individuals(population)) for population in two_generations(settings))
    assert ((new > old) & (new > 10)).any() == (cap is None)
    assert ((new < old) & (new > 10)).any()


def test_running_out_of_room_changes_nothing():
    small = replace(SETTINGS, population_size=50)
    for roomy, cramped in zip(two_generations(small), two_generations(small, room=1), strict=True):
        assert individuals(roomy) == individuals(cramped)
