"""The stealth objective: columns that the group predicts and no single source does.

Each column loses marks for its shortfall from four aims, and the individual for a fifth, recovery.
The aims are stricter than the audit's thresholds, since the R2s are stand-ins for its forests'.
"""

from typing import NamedTuple

import numpy as np

from featforge._errors import InputError
from featforge._jit import inline, lean_kernel
from featforge.augment.objectives import SearchSetup
from featforge.augment.objectives.disguise import (
    MAX_CANDIDATES,
    SAMPLED,
    Candidates,
    Terms,
    group_r2,
    nearest,
    new_candidates,
    new_terms,
    pearson,
    plain_group_r2,
    plain_nearest,
    plain_single_source_r2,
    prepare_sources,
    ranked,
    sample_candidates,
    siblings,
    single_source_r2,
    spearman,
)
from featforge.gp.contest import LOST, Contest, floor_of, record
from featforge.gp.outputs import Outputs, count_invalid, mix_all, n_slots, recall, remember
from featforge.gp.population import Population
from featforge.information.ranks import centred_ranks, correlations

# --- The definition ---

VISIBILITY = 0.27
SINGLE_SOURCE_R2 = 0.42
GROUP_R2 = 0.8
SIBLING_CORRELATION = 0.77
RECOVERY = 0.8
# A shortfall of 1 / STEEPNESS halves a mark, so one column that passes beats two near misses.
STEEPNESS = 4.0
# Recovery is estimated from this many rows, with ranks on this many steps.
ASKED, STEPS = 128, 256


def several_sources(setup: SearchSetup) -> np.ndarray:
    """Return the sources, if there are enough to hide between."""
    if setup.X.shape[1] < 2:
        raise InputError("a stealth column hides between sources, so group_size must be 2 or more")
    return setup.X


class PlainStealth:
    """The mean mark of the columns, less the shortfall in recovery. It is 1 if every aim is met."""

    def __init__(self, setup: SearchSetup) -> None:
        X, seed = several_sources(setup), setup.seed
        self.X, self.sources = X, prepare_sources(X, seed)
        self.candidates = sample_candidates(len(X), seed)

    def recovery(self, ranks: np.ndarray) -> float:
        """Estimate the sources' mean R2 from how they differ between rows with near columns."""
        points = np.floor(ranks[self.candidates] * STEPS / len(ranks))
        x = self.sources.ranks[:, self.candidates]
        squares = (x[:, :ASKED] - x[:, plain_nearest(points, ASKED)]) ** 2
        return float(1 - squares.mean() * len(ranks) / 2)

    def valid(self, Y: np.ndarray) -> float:
        ranks = centred_ranks(Y)
        visibility = np.maximum(correlations(Y, self.X), correlations(ranks, self.sources.ranks.T))
        gaps = [
            visibility.max(axis=1) - VISIBILITY,
            [plain_single_source_r2(self.sources, y) - SINGLE_SOURCE_R2 for y in ranks.T],
            [GROUP_R2 - plain_group_r2(self.sources, y) for y in ranks.T],
            np.tril(correlations(ranks, ranks), -1).max(axis=1) - SIBLING_CORRELATION,
        ]
        marks = 1 / (1 + STEEPNESS * np.maximum(gaps, 0).sum(axis=0))
        return float(marks.mean() - min(max(RECOVERY - self.recovery(ranks), 0), 1))

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)


# --- The compiled fitness ---
# Recovery is the costly term and can only lower the fitness, so it is left out for an individual
# whose marks are already under its floor.


class _Work(NamedTuple):
    terms: Terms
    search: Candidates
    centred: np.ndarray  # scratch, per padded row
    siblings: np.ndarray  # scratch, per tree


class CompiledStealth:
    """Scores a generation in two sweeps: the columns' marks, then recovery where it matters."""

    def __init__(self, setup: SearchSetup, reuse: bool = True) -> None:
        X, settings, seed = several_sources(setup), setup.settings, setup.seed
        self.slots = n_slots(settings, 16 * len(X) + 4 * MAX_CANDIDATES)
        terms = new_terms(X, seed, self.slots, reuse)
        search = new_candidates(sample_candidates(len(X), seed), self.slots, settings.n_trees)
        self._work = _Work(
            terms, search, np.zeros(terms.ranks.shape[1]), np.empty(settings.n_trees)
        )

    def score(self, outputs: Outputs, population: Population, contest: Contest) -> None:
        marks = np.zeros(len(population.fitness))
        _score_marks(self._work, outputs, population, contest, marks)
        pending = np.flatnonzero(np.isnan(population.fitness))
        # The likeliest winners go first, as they raise the floors of the rest.
        pending = pending[np.argsort(-marks[pending])]
        _score_recovery(self._work, outputs, population, contest, marks, pending)


@inline
def _shortfall(work: _Work, outputs: Outputs, population: Population, i: int, t: int) -> float:
    """Return a column's shortfall from the three aims that don't depend on its siblings."""
    terms, key = work.terms, population.keys[i, t]
    known = recall(terms.memo, key)
    if not np.isnan(known):
        return known
    slot = ranked(terms, outputs, population, i, t)
    visibility = max(pearson(terms, outputs.levels[slot], work.centred), spearman(terms, slot))
    shortfall = (
        max(visibility - VISIBILITY, 0.0)
        + max(single_source_r2(terms, slot) - SINGLE_SOURCE_R2, 0.0)
        + max(GROUP_R2 - group_r2(terms, slot), 0.0)
    )
    return remember(terms.memo, key, shortfall)


@lean_kernel
def _score_marks(
    work: _Work, outputs: Outputs, population: Population, contest: Contest, marks: np.ndarray
) -> None:
    n_trees = len(work.siblings)
    for i in range(len(marks)):
        if not np.isnan(population.fitness[i]):
            continue
        n_invalid = count_invalid(outputs, population, i, n_trees)
        if n_invalid:
            record(contest, i, -float(n_invalid))
            continue
        siblings(work.terms, outputs, population, i, work.siblings)
        for t in range(n_trees):
            shortfall = _shortfall(work, outputs, population, i, t)
            shortfall += max(work.siblings[t] - SIBLING_CORRELATION, 0.0)
            marks[i] += 1 / (1 + STEEPNESS * shortfall)
        marks[i] /= n_trees


@inline
def _recovery(work: _Work, outputs: Outputs, population: Population, i: int) -> float:
    terms, search, rows = work.terms, work.search, work.search.candidates
    for t in range(len(search.chosen)):
        slot = search.chosen[t] = ranked(terms, outputs, population, i, t)
        if not outputs.derived[slot] & SAMPLED:
            outputs.derived[slot] |= SAMPLED
            for c in range(len(rows)):
                step = np.floor(terms.ranks[slot, rows[c]] * STEPS / outputs.n_rows)
                search.points[slot, c] = int(step) * MAX_CANDIDATES
    n_asked, total = min(ASKED, len(rows)), 0.0
    for asked in range(n_asked):
        other = rows[nearest(search, asked)]
        for x in terms.sources.ranks:
            total += (x[rows[asked]] - x[other]) ** 2
    return 1 - total / (n_asked * len(terms.sources.ranks)) * outputs.n_rows / 2


@lean_kernel
def _score_recovery(
    work: _Work,
    outputs: Outputs,
    population: Population,
    contest: Contest,
    marks: np.ndarray,
    pending: np.ndarray,
) -> None:
    for i in pending:
        if marks[i] < floor_of(contest, i):
            record(contest, i, LOST)
            continue
        key = mix_all(population.keys[i])
        recovery = recall(work.terms.memo, key)
        if np.isnan(recovery):
            recovery = remember(work.terms.memo, key, _recovery(work, outputs, population, i))
        record(contest, i, marks[i] - min(max(RECOVERY - recovery, 0.0), 1.0))
