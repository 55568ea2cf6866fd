"""The created features of recent trees, each under a key that equal outputs share.

Objectives remember their terms by these keys, so a child whose output has been met before costs
nothing more. The store has a fixed size; an output that was pushed out is computed again.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge._simd import aligned_zeros, flags, full, lane, larger, load, smaller, store, to_int32
from featforge.gp.memo import mix
from featforge.gp.population import INVALID, UNKNOWN, Population, span_of
from featforge.gp.primitives import WIDTH
from featforge.gp.settings import SearchSettings
from featforge.gp.subtrees import Subtrees, hash_tree, new_subtrees, run
from featforge.gp.trees import LEVELS

_STORE_BYTES = 200 * 2**20
_HAND, _FETCHES = 0, 1


class Outputs(NamedTuple):
    subtrees: Subtrees
    n_rows: int
    levels: np.ndarray  # (slot, padded row): a created feature times LEVELS
    keys: np.ndarray  # per slot
    derived: np.ndarray  # per slot, flags for what an objective made from it; 0 when it is new
    slot_of: np.ndarray  # by a key's low bits
    key_of: np.ndarray  # by a tree's hash: that hash, and the key of its output
    weights: np.ndarray  # per row, for hashing
    fetched: np.ndarray  # per slot, when it was last fetched; 0 once the clock's hand has passed
    clock: np.ndarray


def n_slots(settings: SearchSettings, bytes_each: int) -> int:
    """Return how many outputs to keep, if an objective derives `bytes_each` from each."""
    wanted = 2 * settings.population_size
    return max(4 * settings.n_trees, min(wanted, _STORE_BYTES // bytes_each))


def new_outputs(inputs: np.ndarray, settings: SearchSettings, slots: int, reuse: bool) -> Outputs:
    """Return an empty store for trees that read `inputs`."""
    subtrees = new_subtrees(inputs, max(settings.max_depth, settings.initial_depth), reuse)
    return Outputs(
        subtrees,
        len(inputs),
        levels=aligned_zeros((slots, subtrees.values.shape[1]), np.int32),
        keys=np.zeros(slots, np.int64),
        derived=np.zeros(slots, np.int64),
        slot_of=np.zeros(2**16, np.int32),
        key_of=np.zeros((2**16 if reuse else 1, 2), np.int64),
        weights=np.random.default_rng(0).integers(2**64, size=len(inputs), dtype=np.uint64),
        fetched=np.zeros(slots, np.int64),
        clock=np.zeros(2, np.int64),
    )


@inline
def _free_slot(outputs: Outputs, n_trees: int) -> int:
    """Move the hand to a slot that wasn't fetched since it last passed, and empty it."""
    slot = outputs.clock[_HAND]
    while outputs.fetched[slot]:
        # The last few fetched are still being read.
        if outputs.fetched[slot] <= outputs.clock[_FETCHES] - n_trees:
            outputs.fetched[slot] = 0
        slot = (slot + 1) % len(outputs.keys)
    outputs.clock[_HAND], outputs.keys[slot], outputs.derived[slot] = slot, UNKNOWN, 0
    return slot


@inline
def _find(outputs: Outputs, key: int) -> int:
    slot = outputs.slot_of[key & (len(outputs.slot_of) - 1)]
    return slot if outputs.keys[slot] == key else -1


@inline
def _extent(raw: np.ndarray) -> tuple[float, float]:
    """Return the lowest value and the range, which is NaN if any value isn't finite."""
    lows, highs, zeros = full(np.inf, WIDTH), full(-np.inf, WIDTH), full(0.0, WIDTH)
    for i in range(0, len(raw), WIDTH):
        x = load(raw, i, WIDTH)
        lows, highs, zeros = smaller(x, lows), larger(x, highs), zeros + (x - x)
    low, high = np.inf, -np.inf
    for i in range(WIDTH):
        low, high = min(low, lane(lows, i)), max(high, lane(highs, i))
    return low, np.nan if flags(zeros != 0.0) else high - low


@lean_kernel
def _create(outputs: Outputs, tree: np.ndarray, position: int, n_trees: int) -> int:
    """Run the tree last hashed, store its created feature, and return the key."""
    row = run(outputs.subtrees, tree)
    if row < 0:
        return INVALID
    raw = outputs.subtrees.values[row]
    low, span = _extent(raw)
    if not 0.0 < span < np.inf:
        return INVALID
    slot = _free_slot(outputs, n_trees)
    levels = outputs.levels[slot]
    for i in range(0, len(raw), WIDTH):
        store(levels, i, to_int32((load(raw, i, WIDTH) - low) / span * float(LEVELS) + 0.5))
    total = np.uint64(0)
    for i in range(outputs.n_rows):
        total += outputs.weights[i] * np.uint64(np.uint32(levels[i]))
    # The tree's position is part of the key, as an objective may treat positions differently.
    key = mix(int64(total), position) | 2
    if _find(outputs, key) < 0:
        outputs.keys[slot], outputs.slot_of[key & (len(outputs.slot_of) - 1)] = key, slot
        outputs.clock[_HAND] = (slot + 1) % len(outputs.keys)
    return key


@lean_kernel
def count_invalid(outputs: Outputs, population: Population, individual: int, enough: int) -> int:
    """Give an individual's trees their keys, and count the invalid ones up to `enough`."""
    keys, n_invalid = population.keys[individual], 0
    for t in range(len(keys)):
        if keys[t] == UNKNOWN:
            tree = population.code[span_of(population, individual, t)]
            hashed = mix(hash_tree(outputs.subtrees, tree), t)
            known = outputs.key_of[hashed & (len(outputs.key_of) - 1)]
            if known[0] != hashed:
                known[0], known[1] = hashed, _create(outputs, tree, t, len(keys))
            keys[t] = known[1]
        n_invalid += keys[t] == INVALID
        if n_invalid == enough:
            break
    return n_invalid


@lean_kernel
def fetch(outputs: Outputs, population: Population, individual: int, t: int) -> int:
    """Return the slot of a valid tree. It stays put while its individual's others are fetched."""
    key = population.keys[individual, t]
    if _find(outputs, key) < 0:
        tree = population.code[span_of(population, individual, t)]
        hash_tree(outputs.subtrees, tree)
        _create(outputs, tree, t, population.keys.shape[1])
    slot = _find(outputs, key)
    outputs.clock[_FETCHES] += 1
    outputs.fetched[slot] = outputs.clock[_FETCHES]
    return slot
