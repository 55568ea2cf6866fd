"""The terms of GPRFC's fitness for the compiled engine, each computed once and remembered."""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.augment.objectives.gprfc.plain import tie_noise
from featforge.gp.memo import mix, new_memo, recall, remember
from featforge.gp.outputs import Outputs, fetch
from featforge.gp.population import Population
from featforge.gp.trees import LEVELS
from featforge.information.kraskov import z_scores
from featforge.information.neighbours import standardise
from featforge.information.pairs import Axes, new_axes, pair_information, set_axis

# Stands for the source where a tree's position is asked for.
SOURCE = -1
# Levels have 17 bits, and are sorted on 9 and then on 8.
_RADIX = 9


class Terms(NamedTuple):
    base: float  # MI(x, x)
    axes: Axes  # a slot for each output, then the source
    noise: np.ndarray  # (tree, row)
    noise_order: np.ndarray
    memo: np.ndarray
    column: np.ndarray  # scratch, per row
    half_sorted: np.ndarray  # scratch, per row
    bins: np.ndarray  # scratch, (pass, digit)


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
        np.empty(len(X), np.uint32),
        np.empty((2, 2**_RADIX), np.uint32),
    )


@inline
def _sort_rows(terms: Terms, levels: np.ndarray, by_noise: np.ndarray, out: np.ndarray) -> None:
    """Sort by level, then noise. That is the noisy order: levels are 2,000 sd of noise apart."""
    low, high, mask = terms.bins[0], terms.bins[1], 2**_RADIX - 1
    for digit in range(2**_RADIX):
        low[digit], high[digit] = 0, 0
    for row in range(len(out)):
        low[levels[row] & mask] += 1
        high[(levels[row] >> _RADIX) & mask] += 1
    low_start, high_start = 0, 0
    for digit in range(2**_RADIX):
        low[digit], low_start = low_start, low_start + low[digit]
    for digit in range((LEVELS >> _RADIX) + 1):
        high[digit], high_start = high_start, high_start + high[digit]
    for row in by_noise:
        digit = levels[row] & mask
        terms.half_sorted[low[digit]] = row
        low[digit] += 1
    for row in terms.half_sorted:
        digit = (levels[row] >> _RADIX) & mask
        out[high[digit]] = row
        high[digit] += 1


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
        _sort_rows(terms, outputs.levels[slot], terms.noise_order[t], terms.axes.order[slot])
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
