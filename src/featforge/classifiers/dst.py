"""A reconstruction of DST: three classifiers' evidence, combined by Dempster's rule."""

from typing import Any

import numpy as np
from scipy.special import entr

from featforge._errors import whole_number
from featforge.classifiers.c45 import C45Classifier
from featforge.classifiers.naive_bayes import NaiveBayes
from featforge.classifiers.table import NUMERIC, Table, TableClassifier

LEAST_DOUBT = 0.01  # the rule is undefined for two certain witnesses who disagree
BLOCK = 2**18  # distances held at once


class DSTClassifier(TableClassifier):
    """Nearest neighbours, naive Bayes and C4.5, combined by Dempster's rule.

    This reconstructs the method that Bratu and Potolea cite, from their description of it.
    Each classifier puts its prediction's entropy, as a share of the greatest possible, on the
    set of all classes, and the rest of its mass on single classes.

    Parameters
    ----------
    n_neighbors : int, default=3
        The neighbours that vote.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    """

    def __init__(self, *, n_neighbors: int = 3) -> None:
        self.n_neighbors = n_neighbors

    def _learn(self, table: Table) -> tuple[Table, Any, Any]:
        whole_number("n_neighbors", self.n_neighbors)
        return table, NaiveBayes()._learn(table), C45Classifier()._learn(table)

    def _probabilities(self, model: tuple[Table, Any, Any], values: np.ndarray) -> np.ndarray:
        table, bayes, tree = model
        witnesses = [
            neighbours_votes(table, values, self.n_neighbors),
            NaiveBayes()._probabilities(bayes, values),
            C45Classifier()._probabilities(tree, values),
        ]
        return combine_evidence(np.array(witnesses))


def combine_evidence(probabilities: np.ndarray) -> np.ndarray:
    """Combine (witnesses, rows, classes); the mass left on all classes is shared equally."""
    n_classes = probabilities.shape[2]
    entropy = entr(probabilities).sum(axis=2, keepdims=True) / np.log(max(n_classes, 2))
    doubt = np.clip(entropy, LEAST_DOUBT, 1)
    on_all = doubt.prod(axis=0)
    on_each = ((1 - doubt) * probabilities + doubt).prod(axis=0) - on_all
    mass = on_each + on_all / n_classes
    return mass / mass.sum(axis=1, keepdims=True)


def neighbours_votes(table: Table, values: np.ndarray, k: int) -> np.ndarray:
    """Return the class shares of each row's k nearest training rows, and any that tie with them.

    A column's distance is a share of its range, or 1 for another category or a missing value.
    """
    spans = np.fmax.reduce(table.values, axis=1) - np.fmin.reduce(table.values, axis=1)
    members = np.eye(table.n_classes)[table.labels]
    last, step = min(k, len(members)) - 1, max(BLOCK // len(members), 1)
    votes = np.empty((values.shape[1], table.n_classes))
    for start in range(0, len(votes), step):
        block = values[:, start : start + step]
        squares = np.zeros((block.shape[1], len(members)))
        for new, known, arity, span in zip(block, table.values, table.arity, spans, strict=True):
            if arity != NUMERIC:
                squares += new[:, None] != known
            elif span > 0:
                squares += np.fmin(((new[:, None] - known) / span) ** 2, 1)
        reach = np.partition(squares, last, axis=1)[:, [last]]
        votes[start : start + step] = (squares <= reach + 1e-12) @ members
    return votes / votes.sum(axis=1, keepdims=True)
