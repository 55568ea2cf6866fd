"""How C4.5 chooses the test at a node.

Entropies are in bits and multiplied by the weight, which makes them sums of w log w.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from featforge._jit import inline, lean_kernel
from featforge.classifiers.c45_nodes import LEAF, SMALL, Tree
from featforge.classifiers.table import MISSING, NUMERIC, Table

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

    histogram: np.ndarray  # (levels, classes): all zero between uses
    occupied: np.ndarray  # a bit for each level of the histogram: all zero between uses
    sides: np.ndarray  # (2, classes): the known weight below a cut, and in all
    tests: np.ndarray  # each column's best test
    trained: np.ndarray  # (columns, levels): whether a training row has the value
    logs: np.ndarray  # w log w of whole weights
    order: np.ndarray  # a fold's training rows, then its test rows


def empty_scratch(table: Table) -> Scratch:
    """Return the scratch arrays for trees on any of this table's rows."""
    n_columns, n_levels = table.levels.shape
    whole = np.arange(len(table.labels) + 2.0)
    return Scratch(
        np.zeros((n_levels, table.n_classes)),
        np.zeros(n_levels // 64 + 1, np.int64),
        np.zeros((2, table.n_classes)),
        np.zeros(n_columns, TEST),
        np.zeros((n_columns, n_levels), np.bool_),
        whole * np.log2(np.maximum(whole, 1)),
        np.zeros(len(table.labels), np.int64),
    )


@inline
def _w_log_w(weight: float, logs: np.ndarray) -> float:
    whole = int(weight)
    if whole == weight:
        return logs[np.uint64(whole)]
    return weight * np.log2(weight) if weight > SMALL else 0.0


@lean_kernel
def score_tests(table: Table, tree: Tree, index: int, min_rows: float, scratch: Scratch) -> None:
    """Put each column's best test at a node in `scratch.tests`."""
    codes, levels, labels, n_classes = table.codes, table.levels, table.labels, table.n_classes
    rows, weights, counts = tree.rows, tree.weights, tree.counts
    histogram, occupied, sides, tests, _, logs, _ = scratch
    node = tree.nodes[index]
    start, stop, total = np.uint64(node.start), np.uint64(node.stop), node.weight

    for column in range(len(codes)):
        numeric = table.arity[column] == NUMERIC
        for label in range(n_classes):
            sides[0, label], sides[1, label] = 0.0, counts[index, label]
        # Unsigned indices spare the test for negative ones, in the loop where the time goes.
        for place in range(start, stop):
            row = np.uint32(rows[place])
            code, own = codes[column, row], np.uint32(labels[row])
            if code == MISSING:
                sides[1, own] -= weights[place]
            else:
                histogram[np.uint32(code), own] += weights[place]
                if numeric:
                    occupied[np.uint32(code >> 6)] |= 1 << (code & 63)
        known = before = 0.0
        for label in range(n_classes):
            known += sides[1, label]
            before -= _w_log_w(sides[1, label], logs)
        before += _w_log_w(known, logs)

        test = tests[column]
        gain = spread = 0.0
        if numeric:
            least = min_rows
            if 0.1 * known / n_classes > min_rows:
                least = min(0.1 * known / n_classes, 25.0)
            cuts, previous, left = 0, 0, 0.0
            # The set bits are the node's values in rising order.
            for word in range(len(occupied)):
                bits, occupied[word] = occupied[word], 0
                while bits:
                    code = 64 * word + trailing_zeros(bits)
                    bits &= bits - 1
                    apart = levels[column, previous] + CLOSEST_CUT < levels[column, code]
                    if apart and min(left, known - left) > least - SMALL:
                        cuts += 1
                        sizes = after = _w_log_w(left, logs) + _w_log_w(known - left, logs)
                        for label in range(n_classes):
                            after -= _w_log_w(sides[0, label], logs)
                            after -= _w_log_w(sides[1, label] - sides[0, label], logs)
                        if before - after > gain + SMALL * total:
                            gain, spread = before - after, sizes
                            test.below, test.above = previous, code
                    for label in range(n_classes):
                        left += histogram[code, label]
                        sides[0, label] += histogram[code, label]
                        histogram[code, label] = 0.0
                    previous = code
            if gain > 0:
                gain -= np.log2(cuts)
            test.valid = gain > SMALL * total
        else:
            large, gain = 0, before
            for code in range(table.arity[column]):
                weight = 0.0
                for label in range(n_classes):
                    weight += histogram[code, label]
                    gain += _w_log_w(histogram[code, label], logs)
                    histogram[code, label] = 0.0
                spread += _w_log_w(weight, logs)
                large += weight > min_rows - SMALL
            gain -= spread
            test.valid = large >= 2
        if test.valid:
            # Missing rows are one more branch of the split information, and dilute the gain.
            information = _w_log_w(total, logs) - spread - _w_log_w(total - known, logs)
            test.gain, test.ratio = gain / total, gain / information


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
