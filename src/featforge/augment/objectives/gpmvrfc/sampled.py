"""GPMVRFC's search with a sample of the rows in the mean that estimates mutual information.

Every row stays a possible neighbour, and the differences stay exact. A population would overfit one
sample, so it is drawn again and again, and each generation's leader is scored on all rows.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from featforge._seeds import derive_seed
from featforge.augment.objectives.brief import Brief
from featforge.augment.objectives.gpmvrfc.compiled import CompiledGPMVRFC, score
from featforge.gp.compiled_engine import populations
from featforge.gp.contest import LOST, Contest, new_contest
from featforge.gp.memo import new_memo
from featforge.gp.outputs import Outputs
from featforge.gp.population import INVALID, Population, trees_of
from featforge.gp.settings import Evolved, Generation
from featforge.information.fixed_sources import sampled

GENERATIONS_PER_SAMPLE = 10


class SampledGPMVRFC(CompiledGPMVRFC):
    """Scores a generation on the latest sample, and one individual on all rows."""

    def resample(self, size: int, offset: float) -> None:
        """Take another sample, and forget what was remembered of the last."""
        fixed = sampled(self._terms.fixed, size, offset)
        self._sample = self._terms._replace(fixed=fixed, memo=new_memo())

    def score(self, outputs: Outputs, population: Population, contest: Contest) -> None:
        self._outputs = outputs
        score(self._sample, outputs, population, contest)

    def exact(self, population: Population, individual: int) -> float:
        """Return the fitness on all rows of a member of the population that was scored last."""
        fitness = np.full(len(population.fitness), LOST)
        fitness[individual] = np.nan
        contest = new_contest(fitness, np.array([[individual]]), 1, bounded=False)
        super().score(self._outputs, population._replace(fitness=fitness), contest)
        return float(fitness[individual])


def generations(inputs: np.ndarray, brief: Brief, size: int) -> Iterator[Generation]:
    """Yield each generation's leader on a sample of `size` rows, with its exact fitness."""
    objective = SampledGPMVRFC(brief)
    rng = np.random.default_rng(derive_seed(brief.seed, "sampled rows"))
    scored = populations(inputs, objective, brief.settings, brief.seed)
    while True:
        objective.resample(size, rng.random())
        for population, chosen in islice(scored, GENERATIONS_PER_SAMPLE):
            leader = chosen[0]
            if INVALID in population.keys[leader]:
                yield None
            else:
                yield Evolved(trees_of(population, leader), objective.exact(population, leader))
        population.fitness[:] = np.nan  # so that no child inherits the last sample's
