"""The compiled engine: a loop over generations, around kernels that breed or score a batch."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from featforge._seeds import derive_seed
from featforge.gp.contest import Contest, new_contest, ranking, winners
from featforge.gp.outputs import Outputs, new_outputs, with_room
from featforge.gp.population import INVALID, UNKNOWN, Breeder, Population, trees_of
from featforge.gp.settings import Evolved, Generation, SearchSettings


class CompiledObjective(Protocol):
    """What the compiled engine maximises."""

    # How many outputs the store holds; the objective keeps what it derives from them alongside.
    slots: int

    def score(self, outputs: Outputs, population: Population, contest: Contest) -> None:
        """`record` a fitness for each individual that has NaN: exact, or LOST under its floor."""


def populations(
    inputs: np.ndarray,
    objective: CompiledObjective,
    settings: SearchSettings,
    seed: int,
    short_cuts: bool = True,
) -> Iterator[tuple[Population, np.ndarray]]:
    """Yield each scored population, with its best and its tournaments' winners, without end."""
    rng = np.random.default_rng(derive_seed(seed, "tournaments"))
    breeder = Breeder(inputs.shape[1], settings, derive_seed(seed, "variation"))
    outputs = new_outputs(inputs, settings, objective.slots, reuse=short_cuts)
    size, n_elites = settings.population_size, settings.n_elites
    population = breeder.plant()
    while True:
        largest = int(np.diff(population.starts).max())
        outputs = outputs._replace(subtrees=with_room(outputs.subtrees, largest))
        if not short_cuts:
            population.keys[:], population.fitness[:] = UNKNOWN, np.nan
        # One tournament a child, and one more in case the last child comes of a crossover.
        entrants = rng.integers(size, size=(size - n_elites + 1, settings.tournament_size))
        contest = new_contest(population.fitness, entrants, n_elites, bounded=short_cuts)
        objective.score(outputs, population, contest)
        best, won = ranking(contest), winners(contest)
        yield population, np.concatenate([best, won])
        population = breeder.breed(population, np.concatenate([best[:n_elites], won]))


def generations(
    inputs: np.ndarray, objective: CompiledObjective, settings: SearchSettings, seed: int
) -> Iterator[Generation]:
    """Yield each generation's best individual, without end."""
    for population, chosen in populations(inputs, objective, settings, seed):
        best = chosen[0]
        valid = INVALID not in population.keys[best]
        yield (
            Evolved(trees_of(population, best), float(population.fitness[best])) if valid else None
        )
