"""GPRFC's fitness: the least mutual information (MI) with the source, less the most shared."""

import sys
from itertools import combinations
from typing import NamedTuple

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge._seeds import derive_seed
from featforge.augment.objectives import SearchSetup
from featforge.gp.contest import LOST, Contest, floor_of, record
from featforge.gp.outputs import (
    Outputs,
    Sorter,
    count_invalid,
    fetch,
    mix,
    n_slots,
    new_memo,
    new_sorter,
    recall,
    remember,
    sort_rows,
)
from featforge.gp.population import Population
from featforge.gp.trees import LEVELS
from featforge.information.kraskov import estimate, standardise, z_scores
from featforge.information.kraskov_pairs import Axes, new_axes, pair_information, set_axis

# --- The definition ---

# An individual is feasible once each tree has this much normalised MI with the source.
MIN_SOURCE_MI = 0.7
# The fitness of an individual with an invalid tree.
WORST = -sys.float_info.max
# The mean source MI is held above this, so that a valid individual outranks WORST.
LEAST_MEAN = 1e-12


def tie_noise(n_rows: int, n_trees: int, seed: int) -> np.ndarray:
    """Return GPRFC's noise: a row for each tree, for the source, and for its copy in MI(x, x)."""
    return np.random.default_rng(derive_seed(seed, "ties")).normal(0, 1e-8, (n_trees + 2, n_rows))


class PlainGPRFC:
    """GPRFC's fitness: the least MI with the source, less the most that trees share."""

    def __init__(self, setup: SearchSetup) -> None:
        self.noise = tie_noise(len(setup.X), setup.settings.n_trees, setup.seed)
        self.x, copy = z_scores(setup.X).T + self.noise[-2:]
        self.base = estimate(self.x[:, None], copy[:, None], k=4)

    def shared(self, a: np.ndarray, b: np.ndarray) -> float:
        """Return the MI of two noisy, standardised columns as a share of MI(x, x)."""
        return max(estimate(a[:, None], b[:, None], k=4), 0.0) / self.base

    def valid(self, Y: np.ndarray) -> float:
        created = z_scores(Y).T + self.noise[:-2]
        with_source = [self.shared(self.x, y) for y in created]
        if min(with_source) < MIN_SOURCE_MI:
            return -1 / max(sum(with_source) / len(created), LEAST_MEAN)
        totals = np.zeros(len(created))
        for a, b in combinations(range(len(created)), 2):
            totals[[a, b]] += self.shared(created[a], created[b])
        return float(min(with_source) - totals.max() / max(len(created) - 1, 1))

    def invalid(self, n_invalid: int) -> float:
        return WORST


# --- The terms for the compiled engine, each computed once and remembered ---

# Stands for the source where a tree's position is asked for.
SOURCE = -1


class Terms(NamedTuple):
    base: float  # MI(x, x)
    axes: Axes  # a slot for each output, then the source
    noise: np.ndarray  # (tree, row)
    noise_order: np.ndarray
    memo: np.ndarray
    column: np.ndarray  # scratch, per row
    sorter: Sorter


def new_terms(X: np.ndarray, n_trees: int, seed: int, slots: int, reuse: bool) -> Terms:
    """Prepare everything that depends on the source alone."""
    noise, axes = tie_noise(len(X), n_trees, seed), new_axes(slots + 1, len(X))
    for slot, column in zip((slots, 0), z_scores(X).T + noise[-2:], strict=True):
        axes.order[slot] = np.argsort(column)
        set_axis(axes, slot, np.ascontiguousarray(column))
    return Terms(
        pair_information(axes, slots, 0),
        axes,
        noise,
        np.argsort(noise, axis=1).astype(np.uint32),
        new_memo(reuse),
        np.empty(len(X)),
        new_sorter(len(X)),
    )


@lean_kernel
def _axis(terms: Terms, outputs: Outputs, population: Population, i: int, t: int) -> int:
    if t == SOURCE:
        return len(outputs.keys)
    slot = fetch(outputs, population, i, t)
    if not outputs.derived[slot]:
        outputs.derived[slot] = 1
        column, noise = terms.column, terms.noise[t]
        standardise(outputs.levels[slot], float(LEVELS), column)
        for row in range(len(column)):
            column[row] += noise[row]
        # By level, then noise. That is the noisy order, as levels are 2,000 sd of noise apart.
        sort_rows(terms.sorter, outputs.levels[slot], terms.noise_order[t], terms.axes.order[slot])
        set_axis(terms.axes, slot, column)
    return slot


@inline
def _key(population: Population, i: int, a: int, b: int) -> int:
    return mix(0 if a == SOURCE else population.keys[i, a], population.keys[i, b])


@inline
def known_mi(terms: Terms, population: Population, i: int, a: int, b: int) -> float:
    """Return `mi` if it is remembered, and otherwise NaN."""
    return recall(terms.memo, _key(population, i, a, b))


@lean_kernel
def mi(terms: Terms, outputs: Outputs, population: Population, i: int, a: int, b: int) -> float:
    """Return the clipped, normalised MI of individual `i`'s trees `a` < `b`; `a` may be SOURCE."""
    known = known_mi(terms, population, i, a, b)
    if not np.isnan(known):
        return known
    first, second = _axis(terms, outputs, population, i, a), _axis(terms, outputs, population, i, b)
    found = max(pair_information(terms.axes, first, second), 0.0) / terms.base
    return remember(terms.memo, _key(population, i, a, b), found)


# --- The compiled fitness ---
# An MI between trees is at least 0 and can only lower the fitness. So leaving out those that are
# not known yet gives an upper bound, and scoring stops when that is under the individual's floor.


class CompiledGPRFC:
    """Scores a generation in two sweeps: MI with the source, then MI between trees."""

    def __init__(self, setup: SearchSetup, reuse: bool = True) -> None:
        X, settings, seed = setup.X, setup.settings, setup.seed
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
