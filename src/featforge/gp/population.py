"""The compiled engine's population, and how it is bred: random trees, crossover and mutation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge.gp.settings import SearchSettings
from featforge.gp.trees import ADD, FIRST_SOURCE, IF, Tree

# The two keys that name no output.
UNKNOWN, INVALID = 0, 1


class Population(NamedTuple):
    """Every tree of every individual, end to end."""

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


_NO_ROOM = -1
_NO_CAP = int64(2**62)


class _Rules(NamedTuple):
    n_sources: int
    n_elites: int
    min_initial_depth: int
    initial_depth: int
    max_depth: int
    max_crossover_size: int
    crossover_rate: float
    function_rate: float
    full_rate: float
    state: np.ndarray  # of the random stream
    pending: np.ndarray  # scratch: the depths of the nodes still to come
    subtree: np.ndarray  # scratch: a mutation's new subtree


class Breeder:
    """Makes each generation from the last. All its draws come from `seed`."""

    def __init__(self, n_sources: int, settings: SearchSettings, seed: int) -> None:
        self._shape = settings.population_size, settings.n_trees
        self._rules = _Rules(
            int(n_sources),
            int(settings.n_elites),
            int(settings.min_initial_depth),
            int(settings.initial_depth),
            int(settings.max_depth),
            int(settings.max_crossover_size or _NO_CAP),
            float(settings.crossover_rate),
            float(settings.function_rate),
            float(settings.full_rate),
            state=np.array([seed], np.uint64),
            pending=np.empty(3 * max(settings.max_depth, settings.initial_depth), np.int64),
            subtree=np.empty(0, np.int16),
        )
        self._room = 64 * settings.population_size * settings.n_trees

    def plant(self) -> Population:
        """Return random individuals."""
        return self._fill(_plant)

    def breed(self, parents: Population, chosen: np.ndarray) -> Population:
        """Return the children of `chosen`, which lists the elites and then the winners."""
        return self._fill(lambda rules, children: _breed(rules, parents, chosen, children))

    def _fill(self, write: Callable[[_Rules, Population], bool]) -> Population:
        size, n_trees = self._shape
        while True:
            # Trees have no useful bound on size, so run out of room and repeat the same draws.
            code, subtree = np.empty((2, self._room), np.int16)
            rules = self._rules._replace(state=self._rules.state.copy(), subtree=subtree)
            children = new_population(code, np.zeros(size * n_trees + 1, np.int64), n_trees)
            if write(rules, children):
                self._rules = rules
                return children
            self._room *= 2


@inline
def _uniform(rules: _Rules) -> float:
    # SplitMix64. NumPy's generators can't be rewound cheaply or used without reference counts.
    rules.state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = rules.state[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inline
def _below(rules: _Rules, n: int) -> int:
    return int(_uniform(rules) * n)


@lean_kernel
def _random_tree(rules: _Rules, n_choices: int, out: np.ndarray) -> int:
    """Write a tree and return its size. It is full if `n_choices` leaves out the terminal."""
    lowest = rules.min_initial_depth
    limit = lowest + _below(rules, rules.initial_depth - lowest + 1)
    rules.pending[0], top, size = 1, 1, 0
    while top:
        if size == len(out):
            return _NO_ROOM
        top -= 1
        depth = rules.pending[top]
        code = _below(rules, n_choices) if depth < limit else FIRST_SOURCE
        if code == FIRST_SOURCE:
            code += _below(rules, rules.n_sources)
        out[size] = code
        size += 1
        for _ in range(n_children(code)):
            rules.pending[top] = depth + 1
            top += 1
    return size


@lean_kernel
def _plant(rules: _Rules, children: Population) -> bool:
    for tree in range(len(children.starts) - 1):
        start = children.starts[tree]
        grow = _uniform(rules) >= rules.full_rate
        size = _random_tree(rules, FIRST_SOURCE + grow, children.code[start:])
        if size == _NO_ROOM:
            return False
        children.starts[tree + 1] = start + size
    return True


@lean_kernel
def _pick(rules: _Rules, parents: Population, parent: int) -> tuple[int, int, int, int]:
    """Choose a subtree. Return its individual, its tree, and its start and end in the code."""
    slot = _below(rules, parents.keys.shape[1])
    tree = parents.code[span_of(parents, parent, slot)]
    function = _uniform(rules) < rules.function_rate and len(tree) > 1
    n_candidates = 0
    for code in tree:
        n_candidates += (code < FIRST_SOURCE) == function
    node, remaining = -1, _below(rules, n_candidates) + 1
    while remaining:
        node += 1
        remaining -= (tree[node] < FIRST_SOURCE) == function
    end, open_branches = node, 1
    while open_branches:
        open_branches += n_children(tree[end]) - 1
        end += 1
    offset = parents.starts[parent * parents.keys.shape[1] + slot]
    return parent, slot, offset + node, offset + end


@inline
def _depth(rules: _Rules, tree: np.ndarray) -> int:
    """Return the depth, or give up as soon as it passes the limit."""
    rules.pending[0], top, deepest = 1, 1, 1
    for code in tree:
        top -= 1
        depth = rules.pending[top]
        deepest = max(deepest, depth)
        if deepest > rules.max_depth:
            break
        for _ in range(n_children(code)):
            rules.pending[top] = depth + 1
            top += 1
    return deepest


@lean_kernel
def _append(out: np.ndarray, at: int, part: np.ndarray) -> int:
    rest = out[at:]
    for i in range(len(part)):
        rest[i] = part[i]
    return at + len(part)


@lean_kernel
def _copy(parents: Population, parent: int, children: Population, child: int) -> bool:
    n_trees = parents.keys.shape[1]
    old, new = parents.starts[parent * n_trees :], children.starts[child * n_trees :]
    if new[0] + old[n_trees] - old[0] > len(children.code):
        return False
    _append(children.code, new[0], parents.code[old[0] : old[n_trees]])
    for t in range(n_trees):
        new[t + 1] = new[0] + old[t + 1] - old[0]
        children.keys[child, t] = parents.keys[parent, t]
    children.fitness[child] = parents.fitness[parent]
    return True


@lean_kernel
def _graft(
    rules: _Rules,
    parents: Population,
    cut: tuple[int, int, int, int],
    subtree: np.ndarray,
    cap: int,
    children: Population,
    child: int,
) -> bool:
    """Put `subtree` in the place of `cut`. A refused child is a copy of its parent."""
    parent, slot, start, end = cut
    n_trees = parents.keys.shape[1]
    old, new = parents.starts[parent * n_trees :], children.starts[child * n_trees :]
    growth = len(subtree) - (end - start)
    if growth > 0 and old[slot + 1] - old[slot] + growth > cap:
        return _copy(parents, parent, children, child)
    if new[0] + old[n_trees] - old[0] + growth > len(children.code):
        return False
    at = _append(children.code, new[0], parents.code[old[0] : start])
    at = _append(children.code, at, subtree)
    _append(children.code, at, parents.code[end : old[n_trees]])
    for t in range(n_trees):
        new[t + 1] = new[0] + old[t + 1] - old[0] + (growth if t >= slot else 0)
        children.keys[child, t] = UNKNOWN if t == slot else parents.keys[parent, t]
    if _depth(rules, children.code[span_of(children, child, slot)]) > rules.max_depth:
        return _copy(parents, parent, children, child)
    return True


@lean_kernel
def _breed(rules: _Rules, parents: Population, chosen: np.ndarray, children: Population) -> bool:
    size, child, fits = len(children.fitness), int64(0), True
    while fits and child < size:
        if child < rules.n_elites:
            fits = _copy(parents, chosen[child], children, child)
        elif _uniform(rules) < rules.crossover_rate:
            a, b = _pick(rules, parents, chosen[child]), _pick(rules, parents, chosen[child + 1])
            cap = rules.max_crossover_size
            fits = _graft(rules, parents, a, parents.code[b[2] : b[3]], cap, children, child)
            if fits and child + 1 < size:
                child += 1
                fits = _graft(rules, parents, b, parents.code[a[2] : a[3]], cap, children, child)
        else:
            cut = _pick(rules, parents, chosen[child])
            grown = _random_tree(rules, int64(FIRST_SOURCE + 1), rules.subtree)
            fits = grown != _NO_ROOM and _graft(
                rules, parents, cut, rules.subtree[:grown], _NO_CAP, children, child
            )
        child += 1
    return fits
