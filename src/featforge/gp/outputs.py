"""Running the population's trees, without computing anything twice.

Three caches of fixed size do this: one of numbers, one of subtrees' outputs, and one of whole
trees' created features. Whatever is pushed out of one is computed again, so no result depends on
them.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge._simd import aligned_zeros, flags, full, lane, larger, load, smaller, store, to_int32
from featforge.gp.population import INVALID, UNKNOWN, Population, n_children, span_of
from featforge.gp.primitives import WIDTH, apply, as_columns
from featforge.gp.settings import SearchSettings
from featforge.gp.trees import FIRST_SOURCE, LEVELS

# --- The memo: numbers that were costly to compute ---
# A new entry overwrites whatever was in its place, so forgetting costs time and nothing else. Keys
# are 64-bit hashes: two different things share one about once in 10^19 comparisons.

_ENTRY = np.dtype([("key", np.int64), ("value", np.float64)])


def new_memo(enabled: bool = True) -> np.ndarray:
    """Return an empty memo. A disabled one has room for a single entry."""
    memo = np.zeros(2**17 if enabled else 1, _ENTRY)
    memo["value"] = np.nan
    return memo


@inline
def mix(first: int, second: int) -> int:
    """Hash two integers, in order."""
    z = np.uint64(first) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(0x2545F4914F6CDD1D)
    z = ((z ^ (z >> np.uint64(32))) + np.uint64(second)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
    return int64(z ^ (z >> np.uint64(32)))


@inline
def mix_all(keys: np.ndarray) -> int:
    """Hash several integers, in order."""
    mixed = 0
    for key in keys:
        mixed = mix(mixed, key)
    return mixed


@inline
def recall(memo: np.ndarray, key: int) -> float:
    """Return what is remembered under `key`, or NaN."""
    entry = memo[key & (len(memo) - 1)]
    return entry.value if entry.key == key else np.nan


@inline
def remember(memo: np.ndarray, key: int, value: float) -> float:
    """Keep `value` under `key`, and return it."""
    entry = memo[key & (len(memo) - 1)]
    entry.key, entry.value = key, value
    return value


# --- The outputs of subtrees that keep coming back ---
# A child shares all but one path with its parent, so usually only that path is computed.

_CACHE_BYTES = 24 * 2**20
# The columns of `nodes` and `steps`.
_HASH, _END = 0, 1
_NODE, _CODE, _ROW, _OPERANDS = 0, 1, 2, 3
# A tree with more steps than this is tried on a few rows first.
_LONG = 12


class Subtrees(NamedTuple):
    values: np.ndarray  # a row for each source, then the cached subtrees, then a stack
    n_sources: int
    cached: np.ndarray  # the hash of each cached subtree
    in_use: np.ndarray  # the last run that read or wrote it
    seen: np.ndarray  # hashes of subtrees that were computed once, but not kept
    runs: np.ndarray  # a counter
    nodes: np.ndarray  # scratch, per node
    steps: np.ndarray  # scratch, per step of a run
    stack: np.ndarray  # scratch


def new_subtrees(inputs: np.ndarray, max_depth: int, enabled: bool) -> Subtrees:
    """Return an empty cache. Call `with_room` before the first tree."""
    slots = 2 ** int(np.log2(np.clip(_CACHE_BYTES / (8 * len(inputs)), 1, 4096))) if enabled else 0
    height = 2 * max_depth + 2
    return Subtrees(
        as_columns(inputs, spare=slots + 2 * height),
        inputs.shape[1],
        cached=np.zeros(slots, np.int64),
        in_use=np.zeros(slots, np.int64),
        seen=np.zeros(2**14, np.int64),
        runs=np.zeros(1, np.int64),
        nodes=np.empty((0, 2), np.int64),
        steps=np.empty((0, 6), np.int64),
        stack=np.empty(height + 2, np.int64),
    )


def with_room(subtrees: Subtrees, size: int) -> Subtrees:
    """Return the same cache, with scratch space for trees of `size` nodes."""
    if size <= len(subtrees.nodes):
        return subtrees
    nodes, steps = np.empty((size, 2), np.int64), np.empty((size, 6), np.int64)
    return subtrees._replace(nodes=nodes, steps=steps)


@inline
def hash_tree(subtrees: Subtrees, tree: np.ndarray) -> int:
    """Return a tree's hash, and note those of its subtrees for `run`."""
    nodes = subtrees.nodes
    for node in range(len(tree) - 1, -1, -1):
        hashed, end = mix(0, tree[node]), node + 1
        for _ in range(n_children(tree[node])):
            hashed, end = mix(hashed, nodes[end, _HASH]), nodes[end, _END]
        nodes[node, _HASH], nodes[node, _END] = hashed, end
    return nodes[0, _HASH]


@inline
def _plan(subtrees: Subtrees, tree: np.ndarray) -> int:
    """List the nodes that are needed, with the row of each that is at hand, or else -1."""
    steps, n_steps, node = subtrees.steps, 0, 0
    while node < len(tree):
        code, row, hashed = tree[node], -1, subtrees.nodes[node, _HASH]
        if code >= FIRST_SOURCE:
            row = code - FIRST_SOURCE
        elif len(subtrees.cached):
            slot = hashed & (len(subtrees.cached) - 1)
            if subtrees.cached[slot] == hashed:
                subtrees.in_use[slot] = subtrees.runs[0]
                row, code = subtrees.n_sources + slot, FIRST_SOURCE
        steps[n_steps, _NODE], steps[n_steps, _CODE], steps[n_steps, _ROW] = node, code, row
        n_steps += 1
        node = node + 1 if row < 0 else subtrees.nodes[node, _END]
    return n_steps


@inline
def _cache_row(subtrees: Subtrees, hashed: int) -> int:
    """Return the row in which to keep a subtree, or -1. Most are only ever met once."""
    place = (hashed >> 32) & (len(subtrees.seen) - 1)
    met_before, subtrees.seen[place] = subtrees.seen[place] == hashed, hashed
    if not met_before or len(subtrees.cached) == 0:
        return -1
    slot = hashed & (len(subtrees.cached) - 1)
    if subtrees.in_use[slot] == subtrees.runs[0]:
        return -1
    subtrees.cached[slot], subtrees.in_use[slot] = hashed, subtrees.runs[0]
    return subtrees.n_sources + slot


@inline
def _allocate(subtrees: Subtrees, n_steps: int) -> None:
    """Give each step its operands' rows and a row for its result."""
    steps, stack, top = subtrees.steps, subtrees.stack, 0
    bottom = subtrees.n_sources + len(subtrees.cached)
    for s in range(n_steps - 1, -1, -1):
        arity = n_children(steps[s, _CODE])
        if arity:
            for operand in range(3):
                steps[s, _OPERANDS + operand] = stack[top - 1 - min(operand, arity - 1)]
            top -= arity
            row = _cache_row(subtrees, subtrees.nodes[steps[s, _NODE], _HASH]) if s else -1
            if row < 0:
                # Each level of the stack has two rows, so a result never overwrites its operand.
                row = bottom + 2 * top
                row += stack[top] == row
            steps[s, _ROW] = row
        stack[top] = steps[s, _ROW]
        top += 1


@lean_kernel
def _compute(subtrees: Subtrees, n_steps: int, n_rows: int) -> int:
    values = subtrees.values
    for s in range(n_steps - 1, -1, -1):
        step = subtrees.steps[s]
        if step[_CODE] < FIRST_SOURCE:
            a, b, c = step[_OPERANDS], step[_OPERANDS + 1], step[_OPERANDS + 2]
            apply(step[_CODE], values[a], values[b], values[c], values[step[_ROW]], n_rows)
    return subtrees.steps[0, _ROW]


@lean_kernel
def run(subtrees: Subtrees, tree: np.ndarray) -> int:
    """Run the tree last hashed. Return its row of `values`, or -1 if it is seen to be invalid."""
    subtrees.runs[0] += 1
    n_steps = _plan(subtrees, tree)
    _allocate(subtrees, n_steps)
    if n_steps > _LONG and len(subtrees.cached):
        row = _compute(subtrees, n_steps, int64(WIDTH))
        for value in subtrees.values[row, :WIDTH]:
            if not np.isfinite(value):
                for s in range(n_steps):
                    _forget(subtrees, subtrees.steps[s])
                return -1
    return _compute(subtrees, n_steps, subtrees.values.shape[1])


@inline
def _forget(subtrees: Subtrees, step: np.ndarray) -> None:
    slot = step[_ROW] - subtrees.n_sources
    if step[_CODE] < FIRST_SOURCE and slot < len(subtrees.cached):
        subtrees.cached[slot] = 0


# --- The created features of recent trees, each under a key that equal outputs share ---
# Objectives remember their terms by these keys, so a child whose output has been met before costs
# nothing more.

_STORE_BYTES = 200 * 2**20
_HAND, _FETCHES = 0, 1
# Levels have 17 bits, and are sorted on 9 and then on 8.
_RADIX = 9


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


class Sorter(NamedTuple):
    """Scratch space for `sort_rows`."""

    half_sorted: np.ndarray  # per row
    bins: np.ndarray  # (pass, digit)


def new_sorter(n_rows: int) -> Sorter:
    """Return room to sort this many rows."""
    return Sorter(np.empty(n_rows, np.uint32), np.empty((2, 2**_RADIX), np.uint32))


@inline
def sort_rows(sorter: Sorter, levels: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """Write `rows` from the lowest level up, by a radix sort. Tied rows keep their order."""
    low, high, mask = sorter.bins[0], sorter.bins[1], 2**_RADIX - 1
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
    for row in rows:
        digit = levels[row] & mask
        sorter.half_sorted[low[digit]] = row
        low[digit] += 1
    for row in sorter.half_sorted:
        digit = (levels[row] >> _RADIX) & mask
        out[high[digit]] = row
        high[digit] += 1
