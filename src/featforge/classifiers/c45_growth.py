"""Growing, collapsing and pruning a C4.5 tree, without recursion."""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, int64, lean_kernel
from featforge.classifiers.c45_nodes import FULL, LEAF, SMALL, Tree, branch_out, classify, make_leaf
from featforge.classifiers.c45_splits import Scratch, choose_test, score_nominal, score_numeric
from featforge.classifiers.table import MISSING, NUMERIC, Table

SLACK = 0.1 + SMALL  # the estimated errors that a simpler tree may add


class Settings(NamedTuple):
    """C4.5's settings."""

    min_rows: float
    confidence: float
    z: float  # the normal quantile of 1 - confidence


@lean_kernel
def grow(table: Table, rows: np.ndarray, min_rows: float, tree: Tree, scratch: Scratch) -> int:
    """Grow a tree breadth first, and return its size or FULL."""
    nodes, counts, trained = tree.nodes, tree.counts, scratch.trained
    for column in range(len(trained)):
        if table.arity[column] == NUMERIC:
            for code in range(trained.shape[1]):
                trained[column, code] = False
            for row in rows:
                if table.codes[column, row] != MISSING:
                    trained[column, table.codes[column, row]] = True
    for label in range(table.n_classes):
        counts[0, label] = 0.0
    for place in range(len(rows)):
        tree.rows[place], tree.weights[place] = rows[place], 1.0
        counts[0, table.labels[rows[place]]] += 1.0
    nodes[0].start, nodes[0].stop, nodes[0].parent = 0, len(rows), -1
    index, size = int64(0), int64(1)
    make_leaf(nodes, counts, index)
    while index < size:
        node = nodes[index]
        if node.wrong > SMALL and node.weight > 2 * min_rows - SMALL:
            score_nominal(table, tree, index, min_rows, scratch)
            score_numeric(table, tree, index, min_rows, scratch)
            choose_test(table, nodes, index, scratch)
            if node.column != LEAF:
                size = branch_out(table, tree, index, size)
        index += 1
    return size


@inline
def _errors_below(nodes: np.ndarray, index: int) -> float:
    errors = 0.0
    for child in range(nodes[index].child, nodes[index].child + nodes[index].branches):
        errors += nodes[child].errors
    return errors


@inline
def _collapse(nodes: np.ndarray, size: int) -> None:
    """Remove the subtrees that make no fewer training errors than a leaf would."""
    for index in range(size - 1, -1, -1):
        node = nodes[index]
        node.errors = node.wrong if node.column == LEAF else _errors_below(nodes, index)
        if node.errors >= node.wrong - 1e-3:
            node.column = LEAF


@lean_kernel
def estimated_errors(weight: float, wrong: float, settings: Settings) -> float:
    """Return the upper confidence limit of a leaf's errors."""
    if weight < SMALL:
        return 0.0
    seen, z = max(wrong, 1.0), settings.z
    added = max(weight - seen, 0.0)
    if seen + 0.5 < weight:
        rate = (seen + 0.5) / weight
        margin = z * np.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
        added = weight * (rate + z * z / (2 * weight) + margin) / (1 + z * z / weight) - seen
    if wrong < 1:
        # Wilson's bound is poor here, so interpolate from the exact bound for no errors.
        exact = weight * (1 - settings.confidence ** (1 / weight))
        added = exact + wrong * (added - exact)
    return wrong + added


@lean_kernel
def copy_branch(table: Table, tree: Tree, index: int, branch: int, size: int) -> int:
    """Give a node a copy of a branch's subtree in place of its own, with its rows shared anew."""
    nodes = tree.nodes
    nodes[index].model = branch
    copy, following = index, size
    while copy < size:
        twin = nodes[copy]
        model = nodes[twin.model]
        twin.column, twin.threshold, twin.next = model.column, model.threshold, 0
        if twin.column != LEAF:
            size = branch_out(table, tree, copy, size)
            if size != FULL:
                for offset in range(twin.branches):
                    nodes[twin.child + offset].model = model.child + offset
        copy = following
        following += 1
    return size


@lean_kernel
def prune(table: Table, settings: Settings, tree: Tree, size: int) -> int:
    """Prune from the leaves up, and return the number of nodes in use or FULL.

    A subtree becomes a leaf, or else its largest branch, unless that adds estimated errors.
    """
    nodes = tree.nodes
    index = int64(0)
    while index >= 0:
        node = nodes[index]
        if node.column != LEAF and node.next < node.branches:
            index = node.child + node.next
            node.next += 1
            continue
        node.errors = as_leaf = estimated_errors(node.weight, node.wrong, settings)
        if node.column != LEAF:
            own = node.column, node.threshold, node.child, node.branches
            as_tree = _errors_below(nodes, index)
            largest = node.child
            for child in range(node.child, node.child + node.branches):
                if nodes[child].weight > nodes[largest].weight - SMALL:
                    largest = child
            as_branch, end = as_leaf, size
            if nodes[largest].column != LEAF:
                as_branch, end = 0.0, copy_branch(table, tree, index, largest, size)
                if end == FULL:
                    return FULL
                for copy in range(size, end):
                    twin = nodes[copy]
                    if twin.column == LEAF:
                        as_branch += estimated_errors(twin.weight, twin.wrong, settings)
            if as_leaf <= min(as_tree, as_branch) + SLACK:
                node.column = LEAF
            elif as_branch <= as_tree + SLACK:
                size = end
                continue  # the raised branch has new rows, so it is pruned again
            else:
                node.column, node.threshold, node.child, node.branches = own
                node.errors = as_tree
        index = node.parent
    return size


@lean_kernel
def cross_validate(
    table: Table,
    folds: np.ndarray,
    settings: Settings,
    tree: Tree,
    scratch: Scratch,
    out: np.ndarray,
) -> int:
    """Add to `out` each row's class proportions, from a tree built without its fold.

    Rows in fold -1 always train. The last tree stays in `tree`; return its size, or FULL.
    """
    n_folds, size = 1, 0
    for fold in folds:
        n_folds = max(n_folds, fold + 1)
    rows = scratch.order
    for fold in range(n_folds):
        n_train, last = 0, len(folds)
        for row in range(len(folds)):
            if folds[row] == fold:
                last -= 1
                rows[last] = row
            else:
                rows[n_train] = row
                n_train += 1
        size = grow(table, rows[:n_train], settings.min_rows, tree, scratch)
        if size != FULL:
            _collapse(tree.nodes, size)
            size = prune(table, settings, tree, size)
        if size == FULL:
            break
        classify(tree.nodes, tree.counts, table.values, rows[n_train:], out)
    return size
