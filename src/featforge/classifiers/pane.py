"""A reconstruction of PANE: C4.5 on rows labelled by an ensemble of neural networks."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from featforge._errors import whole_number
from featforge._jit import kernel
from featforge._seeds import derive_seed, integer_seed
from featforge.classifiers.c45 import C45Classifier, Model
from featforge.classifiers.table import NUMERIC, Table, TableClassifier, make_table

# --- Networks with one hidden layer, trained by stochastic gradient descent on cross-entropy ---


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


# --- The classifier ---

RATE = 0.1
FEWEST_STEPS = 3000  # a small table needs more epochs


class PANEClassifier(TableClassifier):
    """C4.5, taught by a bagged ensemble of small neural networks.

    The ensemble relabels the training rows and labels as many random ones, and the tree is
    fitted to them all. This reconstructs the method that Bratu and Potolea cite, after Zhou
    and Jiang's NeC4.5.

    Parameters
    ----------
    n_estimators : int, default=5
        The networks, each trained on a bootstrap sample.
    hidden_units : int, default=10
        The size of each network's hidden layer.
    epochs : int, default=30
        Passes over the sample; more on a small table, to make 3,000 steps.
    random_state : int, RandomState or None, default=0
        Seeds the samples, the first weights and the random rows.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    """

    _tie = C45Classifier._tie

    def __init__(
        self,
        *,
        n_estimators: int = 5,
        hidden_units: int = 10,
        epochs: int = 30,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.hidden_units = hidden_units
        self.epochs = epochs
        self.random_state = random_state

    def _learn(self, table: Table) -> Model:
        random = np.random.default_rng(derive_seed(integer_seed(self.random_state), "pane"))
        values = np.hstack([table.values, _random_rows(table, random)])
        inputs, n_units = _inputs(table, values)
        votes = np.zeros((values.shape[1], table.n_classes))
        for _ in range(whole_number("n_estimators", self.n_estimators)):
            network = self._bagged_network(table, inputs, n_units, random)
            votes += softmax(respond(network, inputs), axis=1)
        taught = make_table(values, table.arity, votes.argmax(axis=1), table.n_classes)
        return C45Classifier()._learn(taught)

    def _probabilities(self, model: Model, values: np.ndarray) -> np.ndarray:
        return C45Classifier()._probabilities(model, values)

    def _bagged_network(
        self, table: Table, inputs: Inputs, n_units: int, random: np.random.Generator
    ) -> Network:
        n_rows, n_hidden = len(table.labels), whole_number("hidden_units", self.hidden_units)
        epochs = max(whole_number("epochs", self.epochs), -(-FEWEST_STEPS // n_rows))
        sample = random.integers(n_rows, size=n_rows)
        order = random.permuted(np.tile(sample, (epochs, 1)), axis=1).ravel()
        network = Network(
            random.normal(0, inputs.units.shape[1] ** -0.5, (n_units, n_hidden)),
            random.normal(0, n_hidden**-0.5, (table.n_classes, n_hidden + 1)),
        )
        train(network, inputs, table.labels, order.astype(np.uint32), RATE)
        return network


def _random_rows(table: Table, random: np.random.Generator) -> np.ndarray:
    """Draw each column on its own, uniformly over its training range or values."""
    drawn = np.full(table.values.shape, np.nan)
    for column, values, arity in zip(drawn, table.values, table.arity, strict=True):
        seen = np.unique(values[~np.isnan(values)])
        if len(seen) and arity == NUMERIC:
            column[:] = random.uniform(seen[0], seen[-1], len(column))
        elif len(seen):
            column[:] = random.choice(seen, len(column))
    return drawn


def _inputs(table: Table, values: np.ndarray) -> tuple[Inputs, int]:
    """Standardise numbers and give each category a unit. A missing value sends no signal."""
    units = np.zeros((values.shape[1], len(values) + 1), np.uint32)
    signals = np.ones(units.shape)
    n_units = 1  # unit 0 is the bias
    for index, (column, arity) in enumerate(zip(values, table.arity, strict=True)):
        known = table.values[index][~np.isnan(table.values[index])]
        if arity == NUMERIC:
            units[:, index] = n_units
            varies = len(known) and np.ptp(known) > 0
            signals[:, index] = (column - known.mean()) / known.std() if varies else 0
        else:
            units[:, index] = n_units + np.nan_to_num(column)
        signals[np.isnan(column), index] = 0
        n_units += max(arity, 1)
    return Inputs(units, signals), n_units
