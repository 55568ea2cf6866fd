"""l1SVC's solver against liblinear, on the reference run's evolved tables."""

import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import minmax_scale
from sklearn.svm import LinearSVC

from featforge import Recipe, load_dataset
from featforge.selection.linear import fit_sparse_svm

AUGMENTED = Path(__file__).parents[1] / "results/reference/augmented"


def measure(datasets: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Fit both on all rows of each dataset's GPMVRFC table of seed 0."""
    rows = {}
    for dataset in datasets:
        X, y = load_dataset(dataset)
        table = Recipe.load(AUGMENTED / dataset / "gpmvrfc/seed-0.recipe.json").apply(X)
        scaled = minmax_scale(table.fillna(table.median()))
        rows[dataset] = against_liblinear(scaled, pd.factorize(y)[0])
    yield pd.DataFrame.from_dict(rows, orient="index")


def against_liblinear(X: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """Compare the objective, columns and CPU seconds of l1SVC's solver and `LinearSVC`."""
    targets = 2 * np.eye(labels.max() + 1)[labels].T - 1
    targets = targets[1:] if len(targets) == 2 else targets
    start = time.process_time()
    ours, converged = fit_sparse_svm(X, targets, 1.0)
    middle = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        peer = LinearSVC("l1", random_state=0, max_iter=5000).fit(X, labels)
    end = time.process_time()
    theirs = np.column_stack([peer.coef_, peer.intercept_])

    def objective(weights: np.ndarray) -> float:
        gaps = 1 - targets * (weights[:, :-1] @ X.T + weights[:, -1:])
        return np.abs(weights).sum() + (np.maximum(gaps, 0) ** 2).sum()

    return {
        "converged": converged,
        "liblinear_converged": peer.n_iter_ < peer.max_iter,
        "liblinear_excess": objective(theirs) / objective(ours) - 1,
        "differing_columns": (ours.any(axis=0) != theirs.any(axis=0))[:-1].sum(),
        "seconds": middle - start,
        "liblinear_seconds": end - middle,
    }
