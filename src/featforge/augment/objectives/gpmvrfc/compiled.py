"""GPMVRFC's fitness on the compiled engine: redundancy times difference (Equation 6)."""

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.augment.objectives.brief import Brief
from featforge.augment.objectives.gpmvrfc.terms import (
    Terms,
    feature_difference,
    known_redundancy,
    new_terms,
    redundancy,
    source_difference,
)
from featforge.gp.contest import LOST, Contest, floor_of, record
from featforge.gp.outputs import Outputs, count_invalid, n_slots
from featforge.gp.population import Population
from featforge.information.fixed_sources import ceiling

# Far more than the rounding of a bound, and far too little to cost time.
_MARGIN = 1e-12


class CompiledGPMVRFC:
    """The fitness on all rows."""

    def __init__(self, brief: Brief, reuse: bool = True) -> None:
        X, settings, release = brief.X, brief.settings, brief.objective == "release"
        self.slots = n_slots(settings, len(X) * (12 + 4 * X.shape[1]))
        self._terms = new_terms(X, release, settings.n_trees, self.slots, reuse)

    def score(self, outputs: Outputs, population: Population, contest: Contest) -> None:
        score(self._terms, outputs, population, contest)


def score(terms: Terms, outputs: Outputs, population: Population, contest: Contest) -> None:
    """Score a generation in two sweeps: the cheap differences, then MI where it could matter."""
    differences = np.zeros(len(population.fitness))
    _score_differences(terms, outputs, population, contest, differences)
    pending = np.flatnonzero(np.isnan(population.fitness))
    # The likeliest winners go first, as they raise the floors of the rest.
    pending = pending[np.argsort(-differences[pending])]
    _score_redundancy(terms, outputs, population, contest, differences, pending)


@inline
def _difference(
    terms: Terms, outputs: Outputs, population: Population, i: int, needed: float
) -> float:
    """Return Equation 5, or stop at the first of its terms that is under `needed`."""
    n_trees, least = population.keys.shape[1], np.inf
    for a in range(n_trees):
        least = min(least, source_difference(terms, outputs, population, i, a))
    for a in range(n_trees):
        for b in range(a + 1, n_trees):
            if least < needed:
                return least
            least = min(least, feature_difference(terms, outputs, population, i, a, b))
    return least


@lean_kernel
def _score_differences(
    terms: Terms, outputs: Outputs, population: Population, contest: Contest, out: np.ndarray
) -> None:
    most_redundant = ceiling(terms.fixed) / terms.base
    for i in range(len(out)):
        if not np.isnan(population.fitness[i]):
            continue
        n_invalid = count_invalid(outputs, population, i, population.keys.shape[1])
        if n_invalid:
            record(contest, i, -float(n_invalid))
            continue
        needed = floor_of(contest, i) / most_redundant - _MARGIN
        out[i] = _difference(terms, outputs, population, i, needed)
        if out[i] < needed:
            record(contest, i, LOST)
        elif out[i] == 0.0:
            record(contest, i, 0.0)
        elif not np.isnan(known_redundancy(terms, population, i)):
            record(contest, i, known_redundancy(terms, population, i) * out[i])


@lean_kernel
def _score_redundancy(
    terms: Terms,
    outputs: Outputs,
    population: Population,
    contest: Contest,
    differences: np.ndarray,
    pending: np.ndarray,
) -> None:
    for i in pending:
        needed = floor_of(contest, i) / differences[i] - _MARGIN
        found = redundancy(terms, outputs, population, i, needed)
        record(contest, i, LOST if np.isnan(found) else found * differences[i])
