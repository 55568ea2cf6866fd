"""How C4.5 chooses the test at a node.

Entropies are in bits and multiplied by the weight, which makes them sums of w log w.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from featforge._jit import inline, lean_kernel
from featforge.classifiers.c45_nodes import LEAF, SMALL, Tree
from featforge.classifiers.table import NUMERIC, Table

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
