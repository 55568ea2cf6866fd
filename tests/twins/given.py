"""Small tables with a known signal, and a way to run a built-in on them directly."""

from pkgutil import resolve_name

import numpy as np
from sklearn.model_selection import KFold

from featforge.selection.catalogue import BUILT_IN
from featforge.selection.contract import Given

TASKS = ["classification", "regression"]
SIGNAL = [2, 5]


def make_given(task, n_rows=120, n_columns=8, n_classes=3, seed=0, **fields):
    """The target is the sum of the columns in `SIGNAL`, with a little noise."""
    random = np.random.default_rng(seed)
    X = random.random((n_rows, n_columns))
    y = X[:, SIGNAL].sum(axis=1) + random.normal(scale=0.05, size=n_rows)
    if task == "classification":
        y = y.argsort().argsort() * n_classes // n_rows
    return Given(X, y, list(KFold(5).split(X)), task, **fields)


def choose(name, given, seed=0, **params):
    return resolve_name(BUILT_IN[name].choose)(given, seed, **params)
