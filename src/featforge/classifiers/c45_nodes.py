"""How a C4.5 tree is stored, and how rows travel down it."""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel
from featforge.classifiers.table import NUMERIC, Table

SMALL = 1e-6  # weights, gains and values closer than this are equal, as they are in WEKA
LEAF = -1  # the column of a node that tests nothing
FULL = -1  # returned when a tree outgrows its arrays

NODE = np.dtype(
    [
        ("column", np.int64),
        ("threshold", np.float64),  # NaN in a nominal test
        ("child", np.int64),  # the first one: siblings are adjacent, and follow their parent
        ("branches", np.int64),
        ("parent", np.int64),
        ("start", np.int64),  # the node's rows are tree.rows[start:stop]
        ("stop", np.int64),
        ("weight", np.float64),
        ("wrong", np.float64),  # the weight outside the majority class
        ("errors", np.float64),  # of the subtree: counted when collapsing, estimated when pruning
        ("next", np.int64),  # when pruning, the branch to visit next
        ("model", np.int64),  # in a copy, the node that it copies
        ("reach", np.float64),  # the share of a row that arrives here if it misses the tested value
    ]
)


class Tree(NamedTuple):
    """Nodes with the weighted training rows that reach them. The root is node 0.

    Indices of rows are unsigned, which spares the inner loops a test for negative ones.
    """

    nodes: np.ndarray
    counts: np.ndarray  # (nodes, classes): weight per class
    rows: np.ndarray
    weights: np.ndarray
    gathered: np.ndarray  # scratch, one for each row of a node


def empty_tree(table: Table, room: int) -> Tree:
    """Return arrays with space for `room` nodes, and for rows in proportion."""
    return Tree(
        np.empty(room, NODE),
        np.empty((room, table.n_classes)),
        np.empty(8 * room, np.uint32),
        np.empty(8 * room),
        np.empty(len(table.labels), np.uint32),
    )


@inline
def branch_of(value: float, threshold: float) -> int:
    """Return the branch that a known value takes."""
    return int(value) if np.isnan(threshold) else int(value > threshold + SMALL)


@inline
def make_leaf(nodes: np.ndarray, counts: np.ndarray, index: int) -> None:
    """Make a node whose class weights are known into a leaf."""
    weight = most = 0.0
    for label in range(counts.shape[1]):
        weight += counts[index, label]
        most = max(most, counts[index, label])
    node = nodes[index]
    node.column = LEAF
    node.next = 0
    node.weight = weight
    node.wrong = weight - most


@inline
def _append(tree: Tree, index: int, row: int, weight: float) -> None:
    node = tree.nodes[index]
    place = node.stop
    tree.rows[np.uint64(place)], tree.weights[np.uint64(place)] = row, weight
    node.stop = place + 1


@lean_kernel
def branch_out(table: Table, tree: Tree, index: int, size: int) -> int:
    """Share a node's rows among new leaves, by its test. Return the tree's new size, or FULL.

    A row that misses the value goes down every branch, weighted as the known rows divide.
    """
    nodes, counts, rows, weights, routes = tree
    node, labels = nodes[index], table.labels
    own_rows, own_weights = rows[node.start : node.stop], weights[node.start : node.stop]
    values, threshold = table.values[node.column], node.threshold
    node.child = size
    node.branches = 2 if table.arity[node.column] == NUMERIC else table.arity[node.column]
    end = size + node.branches
    if end >= len(nodes):
        return FULL
    # The node after the last child collects the rows that miss the value.
    for child in range(size, end + 1):
        nodes[child].stop = 0
        for label in range(table.n_classes):
            counts[child, label] = 0.0
    # Separate passes are faster here than one whose stores wait on a chain of loads.
    for place in range(len(own_rows)):
        value = values[own_rows[place]]
        routes[place] = end if np.isnan(value) else size + branch_of(value, threshold)
    for place in range(len(own_rows)):
        route, own = routes[place], np.uint32(labels[own_rows[place]])
        length, weight = nodes[route].stop, counts[route, own]
        nodes[route].stop, counts[route, own] = length + 1, weight + own_weights[place]

    known, free = 0.0, nodes[size - 1].stop
    for child in range(size, end):
        make_leaf(nodes, counts, child)
        known += nodes[child].weight
    for child in range(size, end):
        leaf = nodes[child]
        leaf.reach = leaf.weight / known if known > SMALL else 1 / node.branches
        length = leaf.stop
        if nodes[end].stop and leaf.reach > SMALL:
            length += nodes[end].stop
            for label in range(table.n_classes):
                counts[child, label] += leaf.reach * counts[end, label]
            make_leaf(nodes, counts, child)
        leaf.parent, leaf.start, leaf.stop = index, free, free
        free += length
    if free > len(rows):
        return FULL

    for place in range(len(own_rows)):
        route, row, weight = routes[place], own_rows[place], own_weights[place]
        if route != end:
            _append(tree, route, row, weight)
            continue
        for child in range(size, end):
            if nodes[child].reach > SMALL:
                _append(tree, child, row, weight * nodes[child].reach)
    return end


@lean_kernel
def classify(
    nodes: np.ndarray, counts: np.ndarray, values: np.ndarray, rows: np.ndarray, out: np.ndarray
) -> None:
    """Add to `out[rows]` the class proportions of the leaves that each row reaches."""
    for row in rows:
        index = 0
        while index >= 0:
            while nodes[index].column != LEAF:
                node = nodes[index]
                value = values[node.column, row]
                index = node.child + (0 if np.isnan(value) else branch_of(value, node.threshold))
            deciding = nodes[index].parent if nodes[index].weight < SMALL else index

            # Climb back, to weigh this leaf and find the next branch that a missing value takes.
            share, following = 1 / nodes[deciding].weight, -1
            while index:
                parent = nodes[nodes[index].parent]
                if np.isnan(values[parent.column, row]):
                    share *= nodes[index].weight / parent.weight
                    if following < 0 and index + 1 < parent.child + parent.branches:
                        following = index + 1
                index = nodes[index].parent
            for label in range(counts.shape[1]):
                out[row, label] += share * counts[deciding, label]
            index = following
