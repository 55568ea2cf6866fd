"""The terms of GPMVRFC's fitness for the compiled engine, each computed once and remembered."""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge._simd import aligned_zeros, full, lane, load, to_float
from featforge.augment.objectives.gpmvrfc.plain import information, source_orders
from featforge.gp.memo import mix, mix_all, new_memo, recall, remember
from featforge.gp.outputs import Outputs, fetch
from featforge.gp.population import Population
from featforge.gp.trees import LEVELS
from featforge.information.fixed_sources import (
    FixedSources,
    ceiling,
    fixed_sources,
    joint_information,
)
from featforge.information.kraskov import z_scores
from featforge.information.marginal import set_column
from featforge.information.neighbours import standardise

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
    return total / LEVELS / (terms.orders.shape[1] - terms.release)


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
