"""The plain engine: the search as the paper tells it, with gplearn running the trees.

Only this module touches gplearn's private classes. It must, because `make_function` rejects
unprotected functions, and gplearn exports no class for one program.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from gplearn._program import _Program
from gplearn.functions import _Function

from featforge.gp.primitives import execute, to_unit
from featforge.gp.settings import Evolved, Generation, SearchSettings
from featforge.gp.trees import FIRST_SOURCE, FUNCTIONS, Tree, arity

# --- Trees as gplearn programs ---


def _cube(a: np.ndarray) -> np.ndarray:
    return a * a * a


def _if(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    return np.where(a >= 0, b, c)


NUMPY_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": np.sqrt,
    "square": np.square,
    "cube": _cube,
    "neg": np.negative,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "tan": np.tan,
    "tanh": np.tanh,
    "add": np.add,
    "mul": np.multiply,
    "pow": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "if": _if,
}
_NODES = [
    _Function(NUMPY_FUNCTIONS[name], name, arity(code)) for code, name in enumerate(FUNCTIONS)
]


def to_program(tree: Tree, names: Sequence[str] | None = None) -> Any:
    """Return a gplearn program, which can `execute`, print itself and `export_graphviz`."""
    return _Program(
        function_set=_NODES,
        arities={},
        init_depth=(0, 0),
        init_method="grow",
        n_features=max(tree) - FIRST_SOURCE + 1 if names is None else len(names),
        const_range=None,
        metric=None,
        p_point_replace=0.0,
        parsimony_coefficient=0.0,
        random_state=None,
        feature_names=None if names is None else list(names),
        program=[_NODES[c] if c < FIRST_SOURCE else int(c - FIRST_SOURCE) for c in tree],
    )


# --- The search ---

Individual = tuple[Tree, ...]


class PlainObjective(Protocol):
    """What the plain engine maximises."""

    def valid(self, Y: np.ndarray) -> float:
        """Return the fitness of the created features `Y`, one column per tree."""

    def invalid(self, n_invalid: int) -> float:
        """Return the fitness of an individual with this many invalid trees."""


def created_feature(tree: Tree, inputs: np.ndarray) -> np.ndarray | None:
    """Return a tree's scaled and rounded output, or None if the tree is invalid."""
    with np.errstate(all="ignore"):
        raw = to_program(tree).execute(inputs)
        # Recipes run on `execute`, where a tree that only amplifies rounding may be constant.
        if 0 < np.ptp(raw) < np.inf and 0 < np.ptp(execute(tree, inputs)) < np.inf:
            return to_unit(raw, raw.min(), raw.max())
    return None


def generations(
    inputs: np.ndarray, objective: PlainObjective, settings: SearchSettings, seed: int
) -> Iterator[Generation]:
    """Yield each generation's best individual, without end."""
    rng = np.random.default_rng(seed)
    breeder = _Breeder(inputs.shape[1], settings, rng)
    feature = lru_cache(2 * settings.population_size)(lambda tree: created_feature(tree, inputs))

    @lru_cache(2 * settings.population_size)
    def fitness_of(individual: Individual) -> tuple[bool, float]:
        features = [y for y in map(feature, individual) if y is not None]
        if len(features) < len(individual):
            return False, objective.invalid(len(individual) - len(features))
        return True, objective.valid(np.column_stack(features))

    def tournament() -> Individual:
        entrants = rng.integers(len(population), size=settings.tournament_size)
        return population[max(entrants, key=fitness.__getitem__)]

    population = [breeder.individual() for _ in range(settings.population_size)]
    while True:
        fitness = [fitness_of(individual) for individual in population]
        ranking = sorted(range(len(population)), key=fitness.__getitem__, reverse=True)
        valid, best = fitness[ranking[0]]
        yield Evolved(population[ranking[0]], best) if valid else None
        children = [population[i] for i in ranking[: settings.n_elites]]
        while len(children) < len(population):
            children += breeder.children(tournament)
        population = children[: len(population)]


def _end(tree: Tree, node: int) -> int:
    open_branches = 1
    while open_branches:
        open_branches += arity(tree[node]) - 1
        node += 1
    return node


def depth(tree: Tree) -> int:
    """Return a tree's depth. A leaf has depth 1."""
    stack: list[int] = []
    for code in reversed(tree):
        stack.append(1 + max([stack.pop() for _ in range(arity(code))], default=0))
    return stack.pop()


class _Breeder:
    """Random trees, crossover and mutation. gplearn's own follow other rules than the paper's."""

    def __init__(self, n_sources: int, settings: SearchSettings, rng: np.random.Generator) -> None:
        self.n_sources, self.settings, self.rng = n_sources, settings, rng

    def below(self, n: int) -> int:
        return int(self.rng.random() * n)

    def tree(self, full: bool, limit: int | None = None) -> Tree:
        if limit is None:
            lowest = self.settings.min_initial_depth
            limit = lowest + self.below(self.settings.initial_depth - lowest + 1)
        code = self.below(FIRST_SOURCE if full else FIRST_SOURCE + 1)
        if limit == 1 or code == FIRST_SOURCE:
            return (FIRST_SOURCE + self.below(self.n_sources),)
        return sum((self.tree(full, limit - 1) for _ in range(arity(code))), (code,))

    def individual(self) -> Individual:
        n_trees, full_rate = self.settings.n_trees, self.settings.full_rate
        return tuple(self.tree(self.rng.random() < full_rate) for _ in range(n_trees))

    def pick(self, parent: Individual) -> tuple[int, slice]:
        slot = self.below(len(parent))
        tree = parent[slot]
        function = self.rng.random() < self.settings.function_rate and len(tree) > 1
        nodes = [node for node, code in enumerate(tree) if (code < FIRST_SOURCE) == function]
        node = nodes[self.below(len(nodes))]
        return slot, slice(node, _end(tree, node))

    def graft(
        self, parent: Individual, slot: int, cut: slice, subtree: Tree, cap: int | None
    ) -> Individual:
        old = parent[slot]
        new = old[: cut.start] + subtree + old[cut.stop :]
        if depth(new) > self.settings.max_depth or (cap and len(new) > max(cap, len(old))):
            return parent
        return (*parent[:slot], new, *parent[slot + 1 :])

    def children(self, tournament: Callable[[], Individual]) -> list[Individual]:
        first = tournament()
        slot, cut = self.pick(first)
        if self.rng.random() >= self.settings.crossover_rate:
            return [self.graft(first, slot, cut, self.tree(full=False), cap=None)]
        second = tournament()
        other_slot, other_cut = self.pick(second)
        cap = self.settings.max_crossover_size
        return [
            self.graft(first, slot, cut, second[other_slot][other_cut], cap),
            self.graft(second, other_slot, other_cut, first[slot][cut], cap),
        ]
