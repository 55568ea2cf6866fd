"""Naive Bayes over nominal and numeric columns, with the behaviour of WEKA's."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from featforge.classifiers.table import NUMERIC, Table, TableClassifier

LEAST_LIKELIHOOD = 1e-75
DEFAULT_GAP = 0.01  # for a column with fewer than two distinct values


class Frequencies(NamedTuple):
    """A nominal column's distribution in each class."""

    shares: np.ndarray  # (values, classes)

    def likelihood(self, values: np.ndarray) -> np.ndarray:
        return self.shares[values.astype(np.intp)]


class Normals(NamedTuple):
    """A numeric column's distribution in each class, measured in gaps."""

    gap: float
    mean: np.ndarray
    sd: np.ndarray

    def likelihood(self, values: np.ndarray) -> np.ndarray:
        offset = np.rint(values / self.gap)[:, None] - self.mean
        mass = ndtr((offset + 0.5) / self.sd) - ndtr((offset - 0.5) / self.sd)
        return np.maximum(mass, LEAST_LIKELIHOOD)


Model = tuple[np.ndarray, list[Frequencies | Normals]]


class NaiveBayes(TableClassifier):
    """Naive Bayes that skips missing values.

    Priors and nominal values get Laplace's correction. A number is rounded to the mean gap
    between the column's distinct training values, and its likelihood is a normal
    distribution's mass over that bin.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    """

    def _learn(self, table: Table) -> Model:
        columns: list[Frequencies | Normals] = []
        for values, arity in zip(table.values, table.arity, strict=True):
            known = ~np.isnan(values)
            if arity == NUMERIC:
                columns.append(_normals(values[known], table.labels[known], table.n_classes))
            else:
                counts = np.ones((arity, table.n_classes))
                np.add.at(counts, (values[known].astype(np.intp), table.labels[known]), 1)
                columns.append(Frequencies(counts / counts.sum(axis=0)))
        return np.bincount(table.labels, minlength=table.n_classes) + 1.0, columns

    def _probabilities(self, model: Model, values: np.ndarray) -> np.ndarray:
        prior, columns = model
        evidence = np.tile(np.log(prior), (values.shape[1], 1))
        for distribution, column in zip(columns, values, strict=True):
            known = ~np.isnan(column)
            evidence[known] += np.log(distribution.likelihood(column[known]))
        return softmax(evidence, axis=1)


def _normals(values: np.ndarray, labels: np.ndarray, n_classes: int) -> Normals:
    gaps = np.diff(np.unique(values))
    # Summed in order, since the last bit decides the bin of a value that lies half way.
    gap = np.cumsum(gaps)[-1] / len(gaps) if len(gaps) else DEFAULT_GAP
    bins = np.rint(values / gap)
    rows = np.maximum(np.bincount(labels, minlength=n_classes), 1)
    mean = np.bincount(labels, bins, n_classes) / rows
    variance = np.bincount(labels, (bins - mean[labels]) ** 2, n_classes) / rows
    return Normals(gap, mean, np.maximum(np.sqrt(variance), 1 / 6))
