"""GPMVRFC's fitness: redundancy times difference (Equation 6)."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge._seeds import derive_seed
from featforge._simd import aligned_zeros, full, lane, load, to_float
from featforge.augment.objectives import SearchSetup
from featforge.gp.compiled_engine import populations
from featforge.gp.contest import LOST, Contest, floor_of, new_contest, record
from featforge.gp.outputs import (
    Outputs,
    count_invalid,
    fetch,
    mix,
    mix_all,
    n_slots,
    new_memo,
    recall,
    remember,
)
from featforge.gp.population import INVALID, Population, trees_of
from featforge.gp.settings import Evolved, Generation
from featforge.gp.trees import LEVELS
from featforge.information.kraskov import estimate, standardise, z_scores
from featforge.information.kraskov_groups import (
    FixedSources,
    ceiling,
    fixed_sources,
    joint_information,
    sampled,
    set_column,
)

# --- The definition ---


def source_orders(X: np.ndarray) -> np.ndarray:
    """Return the rows in each source's natural order. Tied rows keep theirs."""
    return np.ascontiguousarray(np.argsort(X, axis=0, kind="stable").T)


def information(X: np.ndarray, Y: np.ndarray) -> float:
    """Return the mutual information, whatever ties do to it."""
    return estimate(z_scores(X), z_scores(Y), k=4)


class PlainGPMVRFC:
    """GPMVRFC's Equation 6: redundancy times difference. `release` is the authors' looser form."""

    def __init__(self, setup: SearchSetup) -> None:
        self.X, self.release = setup.X, setup.objective == "release"
        self.orders, self.base = source_orders(self.X), information(self.X, self.X)

    def difference(self, Y: np.ndarray) -> float:
        """Return Equation 5: the least Algorithm 1 difference from another feature or a source."""
        created, sources = np.diff(Y[self.orders], axis=1), np.diff(self.X[self.orders], axis=1)
        # Both are indexed by order, created feature, and the feature that it is compared with.
        from_created = np.abs(created[..., None] - created[:, :, None]).sum(axis=1)
        from_sources = np.abs(created[..., None] - sources[:, :, None]).sum(axis=1)
        if self.release:
            from_sources = np.diagonal(from_sources, axis1=0, axis2=2)
        others = ~np.eye(Y.shape[1], dtype=bool)
        least = from_created[:, others].min(initial=from_sources.min())
        return float(least / (len(Y) - 1 if self.release else len(Y)))

    def valid(self, Y: np.ndarray) -> float:
        return information(self.X, Y) / self.base * self.difference(Y)

    def invalid(self, n_invalid: int) -> float:
        return -float(n_invalid)


# --- The terms for the compiled engine, each computed once and remembered ---

_WIDTH = 16
# Gradients are whole levels, so their differences sum exactly; this many fit a 32-bit lane.
_BATCH = 4096 * _WIDTH
# Flags in `Outputs.derived`.
_GRADIENTS, _STANDARDISED = 1, 2


class Terms(NamedTuple):
    release: bool
    base: float  # MI(X, X)
    orders: np.ndarray  # (order, rank)
    source_gradients: np.ndarray  # (order, source, step), in levels
    gradients: np.ndarray  # (slot, order, step), in levels
    standardised: np.ndarray  # (slot, row)
    fixed: FixedSources
    loaded: np.ndarray  # the keys of the columns in `fixed.y`
    memo: np.ndarray


def new_terms(X: np.ndarray, release: bool, n_trees: int, slots: int, reuse: bool) -> Terms:
    """Prepare everything that depends on the sources alone."""
    orders = source_orders(X)
    n_rows, n_sources = X.shape
    gradients = aligned_zeros((n_sources, n_sources, -(-n_rows // _WIDTH) * _WIDTH))
    gradients[:, :, : n_rows - 1] = np.diff(X[orders], axis=1).transpose(0, 2, 1) * LEVELS
    return Terms(
        release,
        information(X, X),
        orders.astype(np.uint32),
        gradients,
        aligned_zeros((slots, *gradients.shape[1:]), np.int32),
        np.empty((slots, len(X))),
        fixed_sources(z_scores(X), n_trees),
        np.zeros(n_trees, np.int64),
        new_memo(reuse),
    )


@lean_kernel
def _with_gradients(terms: Terms, outputs: Outputs, population: Population, i: int, t: int) -> int:
    slot = fetch(outputs, population, i, t)
    if not outputs.derived[slot] & _GRADIENTS:
        outputs.derived[slot] |= _GRADIENTS
        levels = outputs.levels[slot]
        for o in range(len(terms.orders)):
            order, out = terms.orders[o], terms.gradients[slot, o]
            previous = levels[order[0]]
            for i in range(len(order) - 1):
                level = levels[order[i + 1]]
                out[i], previous = level - previous, level
    return slot


@inline
def _mean_step(terms: Terms, total: float) -> float:
    n_rows = terms.orders.shape[1]
    return total / LEVELS / (n_rows - 1 if terms.release else n_rows)


@lean_kernel
def _from_sources(terms: Terms, gradients: np.ndarray) -> float:
    least = np.inf
    for o in range(len(gradients)):
        for source in range(len(gradients)):
            if terms.release and source != o:
                continue
            a, b, sums = gradients[o], terms.source_gradients[o, source], full(0.0, _WIDTH)
            for i in range(0, len(a), _WIDTH):
                sums += abs(to_float(load(a, i, _WIDTH)) - load(b, i, _WIDTH))
            total = 0.0
            for i in range(_WIDTH):
                total += lane(sums, i)
            least = min(least, total)
    return _mean_step(terms, least)


@lean_kernel
def _between(terms: Terms, first: np.ndarray, second: np.ndarray) -> float:
    least = np.inf
    for o in range(len(first)):
        a, b, total = first[o], second[o], 0
        for start in range(0, len(a), _BATCH):
            sums = full(np.int32(0), _WIDTH)
            for i in range(start, min(start + _BATCH, len(a)), _WIDTH):
                sums += abs(load(a, i, _WIDTH) - load(b, i, _WIDTH))
            for i in range(_WIDTH):
                total += lane(sums, i)
        least = min(least, total)
    return _mean_step(terms, least)


@inline
def source_difference(
    terms: Terms, outputs: Outputs, population: Population, i: int, a: int
) -> float:
    """Return the least Algorithm 1 difference between tree `a` of individual `i` and a source."""
    key = population.keys[i, a]
    known = recall(terms.memo, key)
    if not np.isnan(known):
        return known
    gradients = terms.gradients[_with_gradients(terms, outputs, population, i, a)]
    return remember(terms.memo, key, _from_sources(terms, gradients))


@inline
def feature_difference(
    terms: Terms, outputs: Outputs, population: Population, i: int, a: int, b: int
) -> float:
    """Return Algorithm 1's difference between two trees of individual `i`."""
    key = mix(population.keys[i, a], population.keys[i, b])
    known = recall(terms.memo, key)
    if not np.isnan(known):
        return known
    first = terms.gradients[_with_gradients(terms, outputs, population, i, a)]
    second = terms.gradients[_with_gradients(terms, outputs, population, i, b)]
    return remember(terms.memo, key, _between(terms, first, second))


@inline
def known_redundancy(terms: Terms, population: Population, i: int) -> float:
    """Return MI(X, Y) / MI(X, X) if it is remembered, and otherwise NaN."""
    return recall(terms.memo, mix_all(population.keys[i])) / terms.base


@lean_kernel
def redundancy(
    terms: Terms, outputs: Outputs, population: Population, i: int, needed: float
) -> float:
    """Return MI(X, Y) / MI(X, X), or NaN if that is certainly under `needed`."""
    keys, needed = population.keys[i], needed * terms.base
    key = mix_all(keys)
    bound_key = mix(key, 0)
    if not np.isnan(recall(terms.memo, key)) or recall(terms.memo, bound_key) < needed:
        return recall(terms.memo, key) / terms.base
    if ceiling(terms.fixed) < needed:
        return np.nan
    for t in range(len(keys)):
        if terms.loaded[t] != keys[t]:
            slot = fetch(outputs, population, i, t)
            if not outputs.derived[slot] & _STANDARDISED:
                outputs.derived[slot] |= _STANDARDISED
                standardise(outputs.levels[slot], float(LEVELS), terms.standardised[slot])
            set_column(terms.fixed.y, t, terms.standardised[slot])
            terms.loaded[t] = keys[t]
    found = joint_information(terms.fixed, needed)
    if found < needed:
        remember(terms.memo, bound_key, found)
        return np.nan
    return remember(terms.memo, key, found) / terms.base


# --- The compiled fitness ---

# Bounds are lowered by this, so that rounding never rules out an individual that could win.
_MARGIN = 1e-12


class CompiledGPMVRFC:
    """The fitness on all rows."""

    def __init__(self, setup: SearchSetup, reuse: bool = True) -> None:
        X, settings, release = setup.X, setup.settings, setup.objective == "release"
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


# --- The search with a sample of the rows in the mean that estimates mutual information ---
# Every row stays a possible neighbour, and the differences stay exact. A population would overfit
# one sample, so it is drawn again and again, and each generation's leader is scored on all rows.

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


def sampled_generations(inputs: np.ndarray, setup: SearchSetup, size: int) -> Iterator[Generation]:
    """Yield each generation's leader on a sample of `size` rows, with its exact fitness."""
    objective = SampledGPMVRFC(setup)
    rng = np.random.default_rng(derive_seed(setup.seed, "sampled rows"))
    scored = populations(inputs, objective, setup.settings, setup.seed)
    while True:
        objective.resample(size, rng.random())
        for population, chosen in islice(scored, GENERATIONS_PER_SAMPLE):
            leader = chosen[0]
            if INVALID in population.keys[leader]:
                yield None
            else:
                yield Evolved(trees_of(population, leader), objective.exact(population, leader))
        population.fitness[:] = np.nan  # so that no child inherits the last sample's
