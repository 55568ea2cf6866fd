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
    """Nodes with the weighted training rows that reach them. The root is node 0."""

    nodes: np.ndarray
    counts: np.ndarray  # (nodes, classes): weight per class
    rows: np.ndarray
    weights: np.ndarray


def empty_tree(table: Table, room: int) -> Tree:
    """Return arrays with space for `room` nodes, and for rows in proportion."""
    return Tree(
        np.zeros(room, NODE),
        np.empty((room, table.n_classes)),
        np.empty(8 * room, np.int32),
        np.empty(8 * room),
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


@lean_kernel
def branch_out(table: Table, tree: Tree, index: int, size: int) -> int:
    """Share a node's rows among new leaves, by its test. Return the tree's new size, or FULL.

    A row that misses the value goes down every branch, weighted as the known rows divide.
    """
    nodes, counts, rows, weights = tree
    values, labels = table.values, table.labels
    node = nodes[index]
    column, threshold, start, stop = node.column, node.threshold, node.start, node.stop
    node.child = size
    node.branches = 2 if table.arity[column] == NUMERIC else table.arity[column]
    end = size + node.branches
    if end > len(nodes):
        return FULL
    for child in range(size, end):
        nodes[child].stop = 0
        nodes[child].weight = 0.0
        for label in range(table.n_classes):
            counts[child, label] = 0.0

    missing = 0
    for place in range(start, stop):
        value = values[column, rows[place]]
        if np.isnan(value):
            missing += 1
        else:
            child = size + branch_of(value, threshold)
            nodes[child].stop += 1
            nodes[child].weight += weights[place]

    known = 0.0
    free = nodes[size - 1].stop
    for child in range(size, end):
        known += nodes[child].weight
    for child in range(size, end):
        leaf = nodes[child]
        leaf.reach = leaf.weight / known if known > SMALL else 1 / node.branches
        length = leaf.stop + (missing if leaf.reach > SMALL else 0)
        leaf.parent = index
        leaf.start = leaf.stop = free
        free += length
    if free > len(rows):
        return FULL

    for place in range(start, stop):
        row, weight = rows[place], weights[place]
        value = values[column, row]
        if np.isnan(value):
            for child in range(size, end):
                leaf = nodes[child]
                if leaf.reach > SMALL:
                    rows[leaf.stop], weights[leaf.stop] = row, weight * leaf.reach
                    counts[child, labels[row]] += weight * leaf.reach
                    leaf.stop += 1
        else:
            child = size + branch_of(value, threshold)
            leaf = nodes[child]
            rows[leaf.stop], weights[leaf.stop] = row, weight
            counts[child, labels[row]] += weight
            leaf.stop += 1
    for child in range(size, end):
        make_leaf(nodes, counts, child)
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
