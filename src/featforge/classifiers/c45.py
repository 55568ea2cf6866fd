"""Quinlan's C4.5, release 8, with the behaviour of WEKA's J48.

The kernels come first: how a tree is stored, how a node's test is chosen, and how the tree is grown
and pruned. `C45Classifier`, at the end, is scikit-learn's interface to them.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from numbers import Real
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers
from sklearn.utils.validation import check_is_fitted

from featforge._errors import InputError, whole_number
from featforge._jit import inline, int64, lean_kernel
from featforge.classifiers.table import MISSING, NUMERIC, Table, TableClassifier

# --- How a tree is stored, and how rows travel down it ---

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


# --- Choosing the test at a node ---
# Entropies are in bits and multiplied by the weight, which makes them sums of w log w.

trailing_zeros: Any = numbers.trailing_zeros

CLOSEST_CUT = 1e-5
MANY_VALUES = 0.3  # per training row: such a column has a high gain by chance

TEST = np.dtype(
    [
        ("valid", np.int64),
        ("gain", np.float64),
        ("ratio", np.float64),
        ("below", np.int64),  # the codes on either side of a cut
        ("above", np.int64),
    ]
)


class Scratch(NamedTuple):
    """Arrays that every node reuses."""

    cells: np.ndarray  # (rows, nominal columns): where in `tallies` a row counts
    tallies: np.ndarray  # per nominal column, (missing and each value, classes); zero between uses
    histogram: np.ndarray  # one numeric column's (missing and each level, classes); likewise
    occupied: np.ndarray  # a bit for each row of the histogram; likewise
    sides: np.ndarray  # (2, classes): the known weight below a cut, and in all
    tests: np.ndarray  # each column's best test
    trained: np.ndarray  # (columns, levels): whether a training row has the value
    logs: np.ndarray  # w log w of whole weights
    order: np.ndarray  # a fold's training rows, then its test rows


@lru_cache(maxsize=8)
def _whole_logs(n_rows: int) -> np.ndarray:
    whole = np.arange(n_rows + 2.0)
    return whole * np.log2(np.maximum(whole, 1))


def empty_scratch(table: Table) -> Scratch:
    """Return the scratch arrays for trees on any of this table's rows."""
    n_columns, n_levels = table.levels.shape
    nominal = table.arity != NUMERIC
    slots = table.arity[nominal] + 1
    first = slots.cumsum() - slots + 1
    cells = (table.codes[nominal] + first[:, None]) * table.n_classes + table.labels
    return Scratch(
        cells.T.astype(np.uint32, order="C"),
        np.zeros(slots.sum() * table.n_classes),
        np.zeros((n_levels + 1, table.n_classes)),
        np.zeros(n_levels // 64 + 1, np.int64),
        np.zeros((2, table.n_classes)),
        np.zeros(n_columns, TEST),
        np.zeros((n_columns, n_levels), np.bool_),
        _whole_logs(len(table.labels)),
        np.zeros(len(table.labels), np.int64),
    )


@inline
def _w_log_w(weight: float, logs: np.ndarray) -> float:
    whole = int(weight)
    if whole == weight:
        return logs[np.uint64(whole)]
    return weight * np.log2(weight) if weight > SMALL else 0.0


@inline
def _rate(
    test: Any, gain: float, spread: float, missing: float, total: float, logs: np.ndarray
) -> None:
    """Missing rows dilute the gain, and are one more branch of the split information."""
    information = _w_log_w(total, logs) - spread - _w_log_w(missing, logs)
    test.gain, test.ratio = gain / total, gain / information


@lean_kernel
def score_nominal(table: Table, tree: Tree, index: int, min_rows: float, scratch: Scratch) -> None:
    """Put each nominal column's test at a node in `scratch.tests`."""
    cells, tallies, logs, node = scratch.cells, scratch.tallies, scratch.logs, tree.nodes[index]
    for place in range(np.uint64(node.start), np.uint64(node.stop)):
        row, weight = tree.rows[place], tree.weights[place]
        for column in range(cells.shape[1]):
            tallies[cells[row, column]] += weight

    cell, one = np.uint64(0), np.uint64(1)
    for column in range(len(table.arity)):
        if table.arity[column] == NUMERIC:
            continue
        gain = spread = missing = 0.0
        for label in range(table.n_classes):
            missing += tallies[cell]
            gain -= _w_log_w(tree.counts[index, label] - tallies[cell], logs)
            tallies[cell] = 0.0
            cell += one
        large = 0
        for _ in range(table.arity[column]):
            weight = 0.0
            for _ in range(table.n_classes):
                weight += tallies[cell]
                gain += _w_log_w(tallies[cell], logs)
                tallies[cell] = 0.0
                cell += one
            spread += _w_log_w(weight, logs)
            large += weight > min_rows - SMALL
        gain += _w_log_w(node.weight - missing, logs) - spread
        scratch.tests[column].valid = large >= 2
        _rate(scratch.tests[column], gain, spread, missing, node.weight, logs)


@lean_kernel
def score_numeric(table: Table, tree: Tree, index: int, min_rows: float, scratch: Scratch) -> None:
    """Put each numeric column's best cut at a node in `scratch.tests`."""
    histogram, occupied, sides = scratch.histogram, scratch.occupied, scratch.sides
    node, slots, logs, n_classes = tree.nodes[index], tree.gathered, scratch.logs, table.n_classes
    rows, weights = tree.rows[node.start : node.stop], tree.weights[node.start : node.stop]
    for column in range(len(table.arity)):
        if table.arity[column] != NUMERIC:
            continue
        codes, levels, test = table.codes[column], table.levels[column], scratch.tests[column]
        for place in range(len(rows)):
            slots[place] = codes[rows[place]] + 1
        for place in range(len(rows)):
            slot, own = slots[place], np.uint32(table.labels[rows[place]])
            word = np.uint32(slot >> 6)
            bits, weight = occupied[word], histogram[slot, own]
            occupied[word], histogram[slot, own] = bits | 1 << (slot & 63), weight + weights[place]

        known = before = 0.0
        for label in range(n_classes):
            sides[0, label], sides[1, label] = 0.0, tree.counts[index, label] - histogram[0, label]
            histogram[0, label] = 0.0
            known += sides[1, label]
            before -= _w_log_w(sides[1, label], logs)
        before += _w_log_w(known, logs)
        least = min_rows
        if 0.1 * known / n_classes > min_rows:
            least = min(0.1 * known / n_classes, 25.0)

        gain = spread = left = 0.0
        cuts, previous = 0, 0
        # Without the bit for missing, the set bits are the node's values in rising order.
        occupied[0] &= ~1
        for block in range(len(occupied)):
            bits, occupied[block] = occupied[block], 0
            while bits:
                slot = np.uint32(64 * block + trailing_zeros(bits))
                bits &= bits - 1
                apart = levels[np.uint32(previous)] + CLOSEST_CUT < levels[np.uint32(slot - 1)]
                if apart and min(left, known - left) > least - SMALL:
                    cuts += 1
                    sizes = after = _w_log_w(left, logs) + _w_log_w(known - left, logs)
                    for label in range(n_classes):
                        after -= _w_log_w(sides[0, label], logs)
                        after -= _w_log_w(sides[1, label] - sides[0, label], logs)
                    if before - after > gain + SMALL * node.weight:
                        gain, spread = before - after, sizes
                        test.below, test.above = previous, slot - 1
                for label in range(n_classes):
                    left += histogram[slot, label]
                    sides[0, label] += histogram[slot, label]
                    histogram[slot, label] = 0.0
                previous = int(slot - 1)
        if gain > 0:
            gain -= np.log2(cuts)
        test.valid = gain > SMALL * node.weight
        _rate(test, gain, spread, node.weight - known, node.weight, logs)


@lean_kernel
def choose_test(table: Table, nodes: np.ndarray, index: int, scratch: Scratch) -> None:
    """Give a node the scored test with the best gain ratio, of those with an average gain."""
    tests, arity, levels, trained = scratch.tests, table.arity, table.levels, scratch.trained
    many = MANY_VALUES * nodes[0].weight - SMALL
    all_many = True
    for column in range(len(tests)):
        all_many &= arity[column] > many
    gains, counted = 0.0, 0
    for column in range(len(tests)):
        if tests[column].valid and (all_many or arity[column] <= many):
            gains += tests[column].gain
            counted += 1

    best, ratio = LEAF, 0.0
    for column in range(len(tests) if counted else 0):
        test = tests[column]
        if test.valid and test.gain >= gains / counted - 1e-3 and test.ratio > ratio + SMALL:
            best, ratio = column, test.ratio
    node = nodes[index]
    node.column, node.threshold = best, np.nan
    if best != LEAF and arity[best] == NUMERIC:
        # The threshold is the largest training value at or below the midpoint.
        code = tests[best].above - 1
        midpoint = levels[best, tests[best].below] / 2 + levels[best, code + 1] / 2
        while code > tests[best].below and not (
            trained[best, code] and levels[best, code] <= midpoint + SMALL
        ):
            code -= 1
        node.threshold = levels[best, code]


# --- Growing, collapsing and pruning, without recursion ---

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


# --- The classifier ---

Model = tuple[np.ndarray, np.ndarray]  # nodes, and their weight per class


class C45Classifier(TableClassifier):
    """A pruned C4.5 decision tree. Printing a fitted one shows the tree.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence level of pruning, above 0 and at most 0.5. Lower prunes more.
    min_samples_leaf : int, default=2
        The rows that at least two branches of a test must get.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    n_leaves_, tree_size_ : int
        The number of leaves, and of all nodes.

    References
    ----------
    J. R. Quinlan, "C4.5: Programs for Machine Learning", 1993.
    """

    _tie = SMALL

    def __init__(self, *, confidence: float = 0.25, min_samples_leaf: int = 2) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf

    @property
    def tree_size_(self) -> int:
        """The number of nodes, leaves included."""
        return sum(1 for _ in self._walk())

    @property
    def n_leaves_(self) -> int:
        """The number of leaves."""
        return sum(int(self._model[0][index]["column"] == LEAF) for index, _ in self._walk())

    def export_text(self) -> str:
        """Return the tree, a branch to a line. A leaf shows (training weight/weight in error)."""
        lines = []
        for index, depth in self._walk():
            line = "|   " * (depth - 1) + self._condition(index) if depth else ""
            if self._model[0][index]["column"] == LEAF:
                line += self._outcome(index)
            lines.append(line)
        return "\n".join(filter(None, lines))

    def __str__(self) -> str:
        return self.export_text() if hasattr(self, "classes_") else repr(self)

    def _walk(self) -> Iterator[tuple[int, int]]:
        """Yield each node of the pruned tree with its depth, parents first."""
        check_is_fitted(self, "classes_")
        waiting = [(0, 0)]
        while waiting:
            index, depth = waiting.pop()
            yield index, depth
            node = self._model[0][index]
            if node["column"] != LEAF:
                children = range(node["child"], node["child"] + node["branches"])
                waiting.extend((child, depth + 1) for child in reversed(children))

    def _condition(self, index: int) -> str:
        nodes = self._model[0]
        parent = nodes[nodes[index]["parent"]]
        branch, name = index - parent["child"], self._schema.names[parent["column"]]
        categories = self._schema.categories[parent["column"]]
        if categories is not None:
            return f"{name} = {categories[branch]}"
        threshold = np.format_float_positional(parent["threshold"], 6, trim="-")
        return f"{name} {'>' if branch else '<='} {threshold}"

    def _outcome(self, index: int) -> str:
        nodes, counts = self._model
        node = nodes[index]
        deciding = node["parent"] if node["weight"] < SMALL else index
        label = self._schema.classes[self._decide(counts[[deciding]])[0]]
        wrong = f"/{node['wrong'].round(2)}" if node["wrong"] > SMALL else ""
        return f": {label} ({node['weight'].round(2)}{wrong})"

    def _learn(self, table: Table) -> Model:
        [(tree, size, _)] = self._build(table, [np.full(len(table.labels), -1, np.int64)])
        nodes = tree.nodes[:size].copy()
        # Clear the fields that were never set, so that equal trees are stored as equal bytes.
        for field in ("threshold", "child", "branches"):
            nodes[field][nodes["column"] == LEAF] = 0
        nodes[["errors", "model", "reach"]] = 0
        return nodes, tree.counts[:size].copy()

    def _probabilities(self, model: Model, values: np.ndarray) -> np.ndarray:
        nodes, counts = (np.require(part, requirements=["C", "W"]) for part in model)
        out = np.zeros((values.shape[1], counts.shape[1]))
        classify(nodes, counts, values, np.arange(len(out), dtype=np.int64), out)
        return out

    def _out_of_fold(self, table: Table, repeats: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return (out for _, _, out in self._build(table, repeats))

    def _build(
        self, table: Table, repeats: Iterable[np.ndarray]
    ) -> Iterator[tuple[Tree, int, np.ndarray]]:
        """Yield for each assignment of folds the last tree, its size, and the probabilities."""
        if not isinstance(self.confidence, Real) or not 0 < float(self.confidence) <= 0.5:
            raise InputError(f"confidence must be in (0, 0.5], not {self.confidence!r}.")
        settings = Settings(
            float(whole_number("min_samples_leaf", self.min_samples_leaf)),
            float(self.confidence),
            NormalDist().inv_cdf(1 - float(self.confidence)),
        )
        tree, scratch = empty_tree(table, 2 * len(table.labels)), empty_scratch(table)
        for folds in repeats:
            out = np.zeros((len(folds), table.n_classes))
            # Missing values copy rows into every branch, so no size is sure to be enough.
            while (size := cross_validate(table, folds, settings, tree, scratch, out)) == FULL:
                tree, out = empty_tree(table, 2 * len(tree.nodes)), np.zeros_like(out)
            yield tree, size, out
