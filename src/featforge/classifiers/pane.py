"""A reconstruction of PANE: C4.5 on rows labelled by an ensemble of neural networks."""

from typing import Any

import numpy as np
from scipy.special import softmax

from featforge._seeds import derive_seed
from featforge.classifiers.base import TableClassifier, check_count, integer_seed
from featforge.classifiers.c45 import C45Classifier, Model
from featforge.classifiers.networks import Inputs, Network, respond, train
from featforge.classifiers.table import NUMERIC, Table, make_table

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
        for _ in range(check_count("n_estimators", self.n_estimators)):
            network = self._bagged_network(table, inputs, n_units, random)
            votes += softmax(respond(network, inputs), axis=1)
        taught = make_table(values, table.arity, votes.argmax(axis=1), table.n_classes)
        return C45Classifier()._learn(taught)

    def _probabilities(self, model: Model, values: np.ndarray) -> np.ndarray:
        return C45Classifier()._probabilities(model, values)

    def _bagged_network(
        self, table: Table, inputs: Inputs, n_units: int, random: np.random.Generator
    ) -> Network:
        n_rows, n_hidden = len(table.labels), check_count("hidden_units", self.hidden_units)
        epochs = max(check_count("epochs", self.epochs), -(-FEWEST_STEPS // n_rows))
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
