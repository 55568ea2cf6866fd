"""What a search is given, and what it returns."""

from dataclasses import dataclass
from typing import NamedTuple

from featforge.gp.trees import Tree


@dataclass(frozen=True)
class SearchSettings:
    """The settings of one GP run. The defaults are GPMVRFC's."""

    n_trees: int = 10
    population_size: int = 1024
    generations: int = 200
    elites: int = 10
    tournament_size: int = 7
    crossover_rate: float = 0.6
    # How often a tree of the first generation is full rather than grown.
    full_rate: float = 0.5
    # A new tree's depth limit is drawn from this range; a leaf has depth 1.
    min_initial_depth: int = 2
    initial_depth: int = 10
    max_depth: int = 15
    # A crossover may not grow a tree past this many nodes. None lifts the cap.
    max_crossover_size: int | None = 10
    # How often crossover and mutation pick a function node rather than a leaf.
    function_rate: float = 0.9

    @property
    def n_elites(self) -> int:
        """The elites, held to half the population so that a small one still evolves."""
        return min(self.elites, self.population_size // 2)


class Evolved(NamedTuple):
    """The best individual of a run."""

    trees: tuple[Tree, ...]
    fitness: float


# An engine reports each generation's best individual, or None while none is valid.
Generation = Evolved | None
