"""Running trees on all rows, reusing the outputs of subtrees that keep coming back.

A child shares all but one path with its parent, so usually only that path is computed.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge.gp.memo import mix
from featforge.gp.population import n_children
from featforge.gp.primitives import WIDTH, apply, as_columns
from featforge.gp.trees import FIRST_SOURCE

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
