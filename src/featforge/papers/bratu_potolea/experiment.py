"""The second paper's experiment on one dataset, as tidy rows.

The paper selects on all rows and cross-validates on the same rows, which flatters selection. The
nested protocol selects anew on each training set of one split, and tests on the rest.
"""

from functools import cache

import numpy as np
import pandas as pd

from featforge import classifiers
from featforge._seeds import derive_seed
from featforge.classifiers.table import Table, encode, take_columns
from featforge.papers.bratu_potolea import FOLDS, LEARNERS, SEARCHES
from featforge.selection.combined import (
    COMBINED,
    CombinedSelector,
    JavaRandom,
    above_average,
    stratified_folds,
)

Rows = list[tuple[object, ...]]


def select(X: pd.DataFrame, y: pd.Series, protocol: str, seed: int) -> pd.DataFrame:
    """Return protocol, fold, subset, column, worth and selected, for "paper" or "nested".

    The fold is the one left out, counted from 1, and 0 under the paper's protocol.
    """
    folds = _folds(encode(classifiers.C45Classifier(), X, y)[0], repeat=1)
    rows: Rows = []
    for fold in range(1, FOLDS + 1) if protocol == "nested" else [0]:
        selector = CombinedSelector(searches=SEARCHES, random_state=seed)
        chosen = selector.fit(X[folds != fold], y[folds != fold]).selections_
        chosen["combination"] = np.concatenate([chosen[search] for search in COMBINED])
        for subset, votes in chosen.items():
            verdicts = zip(X.columns, votes.mean(axis=0), above_average(votes), strict=True)
            rows += [(protocol, fold, subset, *verdict) for verdict in verdicts]
    return pd.DataFrame(rows, columns=["protocol", "fold", "subset", "column", "worth", "selected"])


def validate(
    X: pd.DataFrame, y: pd.Series, selections: pd.DataFrame, learner: str, repeats: int, seed: int
) -> pd.DataFrame:
    """Return protocol, learner, subset, trial and accuracy, with all columns as "initial".

    A trial is a repeat of the 10 folds under the paper's protocol, and a fold when nested.
    """
    classifier = getattr(classifiers, LEARNERS[learner].class_name)()
    if "random_state" in classifier.get_params():
        classifier.set_params(random_state=derive_seed(seed, "combined", learner))
    table, _ = encode(classifier, X, y)
    folds = {repeat: _folds(table, repeat) for repeat in range(1, repeats + 1)}

    @cache
    def accuracy(columns: tuple[int, ...], repeat: int, fold: int) -> float:
        narrow, test = take_columns(table, columns), folds[repeat] == fold
        winners = classifier._decide(classifier._held_out(narrow, test))
        return float(np.mean(winners == table.labels[test]))

    rows: Rows = []
    for (protocol, fold), choices in selections.groupby(["protocol", "fold"], sort=False):
        subsets = {"initial": tuple(range(X.shape[1]))}
        for subset, choice in choices.groupby("subset", sort=False):
            subsets[subset] = tuple(np.flatnonzero(choice["selected"]))
        for subset, columns in subsets.items():
            if protocol == "nested":
                trials = {fold: accuracy(columns, 1, fold)}
            else:
                trials = {
                    repeat: sum(accuracy(columns, repeat, k + 1) for k in range(FOLDS)) / FOLDS
                    for repeat in folds
                }
            rows += [(protocol, learner, subset, *trial) for trial in trials.items()]
    return pd.DataFrame(rows, columns=["protocol", "learner", "subset", "trial", "accuracy"])


def _folds(table: Table, repeat: int) -> np.ndarray:
    return stratified_folds(table.labels, FOLDS, JavaRandom(repeat)) + 1
