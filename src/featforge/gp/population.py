"""The compiled engine's population: every tree of every individual, end to end."""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline
from featforge.gp.trees import ADD, FIRST_SOURCE, IF, Tree

# The two keys that name no output.
UNKNOWN, INVALID = 0, 1


class Population(NamedTuple):
    code: np.ndarray  # prefix lists
    starts: np.ndarray  # where each tree starts in `code`, then where the last one ends
    keys: np.ndarray  # (individual, tree): a hash of the tree's output, UNKNOWN or INVALID
    fitness: np.ndarray  # NaN until it is scored; -inf if it was shown to win nothing


def new_population(code: np.ndarray, starts: np.ndarray, n_trees: int) -> Population:
    """Return a population in which nothing has been scored."""
    size = (len(starts) - 1) // n_trees
    return Population(code, starts, np.full((size, n_trees), UNKNOWN), np.full(size, np.nan))


def trees_of(population: Population, individual: int) -> tuple[Tree, ...]:
    """Return one individual's trees."""
    n_trees = population.keys.shape[1]
    starts = population.starts[individual * n_trees :]
    return tuple(tuple(population.code[starts[t] : starts[t + 1]].tolist()) for t in range(n_trees))


@inline
def span_of(population: Population, individual: int, tree: int) -> slice:
    """Return where a tree lies in the code."""
    position = individual * population.keys.shape[1] + tree
    return slice(population.starts[position], population.starts[position + 1])


@inline
def n_children(code: int) -> int:
    return (code < FIRST_SOURCE) * (1 + (code >= ADD) + (code >= IF))
