"""Networks with one hidden layer, trained by stochastic gradient descent on cross-entropy."""

from typing import NamedTuple

import numpy as np

from featforge._jit import kernel


class Inputs(NamedTuple):
    """Sparse rows: each column feeds one input unit, so a category costs no more than a number."""

    units: np.ndarray  # (rows, columns + 1): the last is the bias
    signals: np.ndarray  # the same shape


class Network(NamedTuple):
    """The weights of a network with softsign hidden units and softmax outputs."""

    hidden: np.ndarray  # (input units, hidden units)
    output: np.ndarray  # (classes, hidden units + 1): the last is the bias


def respond(network: Network, inputs: Inputs) -> np.ndarray:
    """Return the outputs before the softmax, of shape (rows, classes)."""
    sums = np.einsum("rc,rch->rh", inputs.signals, network.hidden[inputs.units])
    active = sums / (1 + np.abs(sums))
    return np.einsum("rh,kh->rk", active, network.output[:, :-1]) + network.output[:, -1]


@kernel
def train(
    network: Network, inputs: Inputs, labels: np.ndarray, order: np.ndarray, rate: float
) -> None:
    """Take a step for each row in `order`, at a rate that falls in a straight line to 0."""
    hidden, output = network
    units, signals = inputs
    n_hidden, n_classes = hidden.shape[1], len(output)
    active, blame, odds = np.empty(n_hidden), np.empty(n_hidden), np.empty(n_classes)
    for step in range(len(order)):
        row, pace = order[step], rate * (1 - step / len(order))
        for unit in range(n_hidden):
            total = 0.0
            for column in range(units.shape[1]):
                total += signals[row, column] * hidden[units[row, column], unit]
            active[unit], blame[unit] = total / (1 + abs(total)), 0.0
        highest, all_odds = -np.inf, 0.0
        for label in range(n_classes):
            total = output[label, n_hidden]
            for unit in range(n_hidden):
                total += output[label, unit] * active[unit]
            odds[label], highest = total, max(highest, total)
        for label in range(n_classes):
            odds[label] = np.exp(odds[label] - highest)
            all_odds += odds[label]

        for label in range(n_classes):
            error = pace * (odds[label] / all_odds - (label == labels[row]))
            output[label, n_hidden] -= error
            for unit in range(n_hidden):
                blame[unit] += error * output[label, unit]
                output[label, unit] -= error * active[unit]
        for unit in range(n_hidden):
            change = blame[unit] * (1 - abs(active[unit])) ** 2
            for column in range(units.shape[1]):
                hidden[units[row, column], unit] -= change * signals[row, column]
