"""The learners that measure what some columns carry: a regression, then boosted trees.

The regression is on the columns' normal scores and on products of their ranks. It is exact for a
linear signal, where trees alone fall short, and it finds the pure interactions that a greedy
split can't see. The trees then fit what it leaves. For signals of random curves, the regression
is also told the signal's form. For signals from broad families, a small network takes its place.

They are written here because a published score must not move with a library's version. They always
start alike, and their sums are either exact or taken in a fixed order.
"""

from collections.abc import Callable

import numpy as np

from featforge._jit import inline, kernel, lean_kernel
from featforge.problems.planting.draws import GRID, Draws, cosines, normal_scores, on_grid

TRAIN_ROWS = 8192
SCORING_ROWS = TRAIN_ROWS + 4096
MOST_PAIRED = 20  # more columns have too many pairs to multiply
COSINES, MOST_COSINES = 12, 192  # for each column, and for all
BINS = 64
DEPTH = 6
LEAF_ROWS = 20
RATE = 0.25
ROUNDS = 120
PATIENCE = 6  # rounds that together gain less than LEAST_GAIN on the held-out rows
LEAST_GAIN = 0.001
SHALLOW_DEPTH, SHALLOW_RATE = 3, 0.5  # of the trees that have no regression to start from
UNITS, EPOCHS, BATCH, STEP = 64, 12, 16, 0.005  # of the network


def held_out_r2(values: np.ndarray, truth: np.ndarray) -> float:
    """Learn `truth` from the first `TRAIN_ROWS` rows of `values`, and return the rest's R2."""
    ranks = _ranks(values)
    design = _design(ranks)
    return _boosted_r2(ranks, design @ on_grid(np.linalg.solve(*_ridge(design, truth))), truth)


def guided_r2(
    values: np.ndarray,
    truth: np.ndarray,
    parts: np.ndarray,
    terms: Callable[[np.ndarray], np.ndarray],
) -> float:
    """Do as `held_out_r2` does, for a signal that is a weighted sum of `parts` and their `terms`.

    Each part is estimated from `values`, which is easy where finding a term unaided is not. The
    terms of those estimates then join the regression. No held-out row's part is read.
    """
    ranks = _ranks(values)
    rows, columns = ranks.shape
    waves = cosines(min(COSINES, MOST_COSINES // columns))[ranks * GRID // rows].reshape(rows, -1)
    guesses = _fitted(np.hstack([_design(ranks), waves]), np.column_stack([truth, parts]))
    design = np.hstack([np.ones((rows, 1)), guesses, terms(guesses[:, 1:])])
    return _boosted_r2(ranks, _fitted(design, truth[:, None])[:, 0], truth)


def unguided_r2(values: np.ndarray, truth: np.ndarray) -> float:
    """Do as `held_out_r2` does, for a signal of any form and any number of columns.

    It is the better of a network, which suits smooth signals, and boosted trees, which suit steps.
    """
    ranks = _ranks(values)
    inputs = np.column_stack([normal_scores(len(truth))[ranks], np.ones(len(truth))])
    start = Draws(0, "network").normal(inputs.shape[1], UNITS)
    start[:-1] /= 2 * np.sqrt(inputs.shape[1])
    error = _network_error(*(a.astype(np.float32) for a in (inputs, truth, start)))
    trees = _boosted_r2(ranks, np.zeros(len(truth)), truth, SHALLOW_DEPTH, SHALLOW_RATE)
    return max(trees, round(1 - error / float(truth[TRAIN_ROWS:].var()), 9))


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.column_stack([_middle_ranks(column) for column in values.T])


def _boosted_r2(
    ranks: np.ndarray, fitted: np.ndarray, truth: np.ndarray, depth: int = DEPTH, rate: float = RATE
) -> float:
    bins = np.column_stack([ranks, _middle_ranks(fitted)]) * BINS // len(truth)
    error = _boost(np.ascontiguousarray(bins, dtype=np.uint8), truth - fitted, depth, rate)
    return round(1 - error / float(truth[TRAIN_ROWS:].var()), 9)


def _middle_ranks(column: np.ndarray) -> np.ndarray:
    _, which, counts = np.unique(column, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts + 1) // 2)[which]


def _design(ranks: np.ndarray) -> np.ndarray:
    rows, columns = ranks.shape
    terms = [np.ones((rows, 1)), normal_scores(rows)[ranks]]
    if columns <= MOST_PAIRED:
        uniform = on_grid(2 * ranks / rows - 1, 128)
        terms += [uniform[:, [first]] * uniform[:, first:] for first in range(columns)]
    return np.hstack(terms)


def _ridge(design: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return both sides of the normal equations. On a grid, their sums are exact."""
    train = design[:TRAIN_ROWS]
    return train.T @ train + np.eye(design.shape[1]), train.T @ targets[:TRAIN_ROWS]


def _fitted(design: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return on_grid(design @ on_grid(_solve(np.hstack(_ridge(design, targets)))))


@kernel
def _solve(system: np.ndarray) -> np.ndarray:
    """Solve [A B], for a positive definite A, by elimination. LAPACK's rounding varies by CPU."""
    size, width = system.shape
    for pivot in range(size):
        known = system[pivot, pivot + 1 :]
        for row in range(size):
            if row != pivot:
                factor, rest = system[row, pivot] / system[pivot, pivot], system[row, pivot + 1 :]
                for column in range(len(rest)):
                    rest[column] -= factor * known[column]
    for row in range(size):
        for column in range(size, width):
            system[row, column] /= system[row, row]
    return system[:, size:]


@kernel
def _boost(bins: np.ndarray, residuals: np.ndarray, depth: int, rate: float) -> float:
    """Fit trees to the residuals in turn, and return the least held-out mean squared error."""
    rows, columns = bins.shape
    nodes = np.zeros(rows, dtype=np.int64)
    # For each node, column and bin: the training rows' summed residuals, and their number.
    totals = np.zeros((2**depth, columns, BINS, 2))
    splits = np.zeros((2**depth, 2), dtype=np.int64)
    least = mark = np.mean(residuals[TRAIN_ROWS:] ** 2)
    idle = 0
    for _ in range(ROUNDS):
        nodes[:] = 0
        for level in range(depth):
            totals[: 2**level] = 0.0
            _deepen(bins, residuals, nodes, totals[: 2**level], splits)
        leaves = np.zeros((2**depth, 2))
        for row in range(TRAIN_ROWS):
            leaves[nodes[row], 0] += residuals[row]
            leaves[nodes[row], 1] += 1
        error = 0.0
        for row in range(rows):
            residuals[row] -= rate * leaves[nodes[row], 0] / leaves[nodes[row], 1]
            if row >= TRAIN_ROWS:
                error += residuals[row] ** 2 / (rows - TRAIN_ROWS)
        least = min(least, error)
        mark, idle = (error, 0) if error < mark - LEAST_GAIN else (mark, idle + 1)
        if idle == PATIENCE:
            break
    return least


@lean_kernel
def _deepen(
    bins: np.ndarray,
    residuals: np.ndarray,
    nodes: np.ndarray,
    totals: np.ndarray,
    splits: np.ndarray,
) -> None:
    """Split each node of one level where that lowers the squared error most, and move its rows."""
    for row in range(TRAIN_ROWS):
        node, residual = nodes[row], residuals[row]
        for column in range(bins.shape[1]):
            totals[node, column, bins[row, column], 0] += residual
            totals[node, column, bins[row, column], 1] += 1
    for node in range(len(totals)):
        whole = count = 0.0
        for cut in range(BINS):
            whole += totals[node, 0, cut, 0]
            count += totals[node, 0, cut, 1]
        best, splits[node, 0], splits[node, 1] = 0.0, 0, BINS  # too small a node stays whole
        for column in range(bins.shape[1]):
            left = size = 0.0
            for cut in range(BINS):
                left += totals[node, column, cut, 0]
                size += totals[node, column, cut, 1]
                if LEAF_ROWS <= size <= count - LEAF_ROWS:
                    gain = left**2 / size + (whole - left) ** 2 / (count - size)
                    if gain > best:
                        best, splits[node, 0], splits[node, 1] = gain, column, cut
    for row in range(len(bins)):
        node = nodes[row]
        nodes[row] = 2 * node + (1 if bins[row, splits[node, 0]] > splits[node, 1] else 0)


@kernel
def _network_error(inputs: np.ndarray, truth: np.ndarray, start: np.ndarray) -> float:
    """Train one hidden layer by Adam, and return the held-out mean squared error.

    Every loop over the units is element by element, so vectors of any width round alike.
    """
    rows, columns = inputs.shape
    # A row of weights from each column to the units, and a last one from the units to the output.
    weights = np.vstack((start, np.zeros_like(start[:1])))
    gradient, moments = np.zeros_like(weights), np.zeros((2, weights.size), np.float32)
    units, slopes = np.zeros_like(start[0]), np.zeros_like(start[0])
    steps = EPOCHS * TRAIN_ROWS
    for step in range(steps):
        row = step % TRAIN_ROWS
        miss = _forward(inputs[row], weights, units, slopes) - truth[row]
        for unit in range(len(units)):
            gradient[columns, unit] += miss * units[unit]
        for column in range(columns):
            share = miss * inputs[row, column]
            for unit in range(len(units)):
                gradient[column, unit] += share * slopes[unit]
        if (step + 1) % BATCH == 0:
            _adam(weights.ravel(), gradient.ravel(), moments, np.float32(STEP * (1 - step / steps)))
    error = 0.0
    for row in range(TRAIN_ROWS, rows):
        miss = _forward(inputs[row], weights, units, slopes) - truth[row]
        error += miss * miss
    return error / (rows - TRAIN_ROWS)


@inline
def _forward(
    row: np.ndarray, weights: np.ndarray, units: np.ndarray, slopes: np.ndarray
) -> np.float32:
    """Return the output. `units` gets their values, and `slopes` the output's slope in each."""
    units[:] = 0
    for column in range(len(row)):
        value = row[column]
        for unit in range(len(units)):
            units[unit] += value * weights[column, unit]
    one, last, output = np.float32(1), weights[len(row)], np.float32(0)
    for unit in range(len(units)):
        # x / sqrt(1 + x^2) is a sigmoid that every CPU rounds alike, which tanh is not.
        shrink = one / np.sqrt(one + units[unit] * units[unit])
        units[unit] *= shrink
        slopes[unit] = shrink * shrink * shrink * last[unit]
    for unit in range(len(units)):
        output += units[unit] * last[unit]
    return output


@inline
def _adam(weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, size: np.float32) -> None:
    """Take a step of Adam (Kingma and Ba, 2015), and clear the gradient."""
    mean, square = moments[0], moments[1]
    for place in range(len(weights)):
        slope, gradient[place] = gradient[place], 0
        mean[place] += np.float32(0.1) * (slope - mean[place])
        square[place] += np.float32(0.01) * (slope * slope - square[place])
        weights[place] -= size * mean[place] / (np.sqrt(square[place]) + np.float32(1e-6))
