"""GPRFC's fitness on the compiled engine: the least source MI, less the most shared MI.

An MI between trees is at least 0 and can only lower the fitness. So leaving out those that are
not known yet gives an upper bound, and scoring stops when that is under the individual's floor.
"""

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge.augment.objectives.brief import Brief
from featforge.augment.objectives.gprfc.plain import LEAST_MEAN, MIN_SOURCE_MI, WORST
from featforge.augment.objectives.gprfc.terms import SOURCE, Terms, known_mi, mi, new_terms
from featforge.gp.contest import LOST, Contest, floor_of, record
from featforge.gp.outputs import Outputs, count_invalid, n_slots
from featforge.gp.population import Population


class CompiledGPRFC:
    """Scores a generation in two sweeps: MI with the source, then MI between trees."""

    def __init__(self, brief: Brief, reuse: bool = True) -> None:
        X, settings, seed = brief.X, brief.settings, brief.seed
        self.slots = n_slots(settings, 24 * len(X))
        self._terms = new_terms(X, settings.n_trees, seed, self.slots, reuse)
        self._shared = np.zeros((settings.n_trees, settings.n_trees))

    def score(self, outputs: Outputs, population: Population, contest: Contest) -> None:
        least = np.zeros(len(population.fitness))
        _score_source(self._terms, outputs, population, contest, self._shared, least)
        pending = np.flatnonzero(np.isnan(population.fitness))
        # The likeliest winners go first, as they raise the floors of the rest.
        pending = pending[np.argsort(-least[pending])]
        _score_shared(self._terms, outputs, population, contest, self._shared, least, pending)


@inline
def _recall_shared(terms: Terms, population: Population, i: int, shared: np.ndarray) -> None:
    for a in range(len(shared)):
        for b in range(a + 1, len(shared)):
            shared[a, b] = shared[b, a] = known_mi(terms, population, i, a, b)


@lean_kernel
def _max_shared(shared: np.ndarray) -> tuple[float, int, int]:
    """Return the largest mean of the known MIs, and the unknown pair likeliest to raise it."""
    most, most_open, next_a, next_b = 0.0, -1.0, -1, -1
    for a in range(len(shared)):
        total, unknown = 0.0, -1
        for b in range(len(shared)):
            if np.isnan(shared[a, b]):
                unknown = b
            else:
                total += shared[a, b]
        most = max(most, total)
        if unknown >= 0 and total > most_open:
            most_open, next_a, next_b = total, min(a, unknown), max(a, unknown)
    return most / max(len(shared) - 1, 1), next_a, next_b


@lean_kernel
def _score_source(
    terms: Terms,
    outputs: Outputs,
    population: Population,
    contest: Contest,
    shared: np.ndarray,
    least: np.ndarray,
) -> None:
    for i in range(len(least)):
        if not np.isnan(population.fitness[i]):
            continue
        if count_invalid(outputs, population, i, int64(1)):
            record(contest, i, WORST)
            continue
        least[i], total = np.inf, 0.0
        for t in range(len(shared)):
            with_source = mi(terms, outputs, population, i, int64(SOURCE), t)
            least[i], total = min(least[i], with_source), total + with_source
        if least[i] < MIN_SOURCE_MI:
            record(contest, i, -1 / max(total / len(shared), LEAST_MEAN))
            continue
        _recall_shared(terms, population, i, shared)
        most, unknown, _ = _max_shared(shared)
        if unknown < 0:
            record(contest, i, least[i] - most)


@lean_kernel
def _score_shared(
    terms: Terms,
    outputs: Outputs,
    population: Population,
    contest: Contest,
    shared: np.ndarray,
    least: np.ndarray,
    pending: np.ndarray,
) -> None:
    for i in pending:
        floor = floor_of(contest, i)
        _recall_shared(terms, population, i, shared)
        most, a, b = _max_shared(shared)
        while a >= 0 and least[i] - most >= floor:
            shared[a, b] = shared[b, a] = mi(terms, outputs, population, i, a, b)
            most, a, b = _max_shared(shared)
        record(contest, i, least[i] - most if a < 0 else LOST)
