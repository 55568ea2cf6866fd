"""The KNN wrappers against mlxtend's, on about 600 rows and 36 columns.

Run it alone with `python benchmarks/wrappers.py [SEARCH ...]`.
"""

import json
import statistics
import sys
import time
from collections.abc import Sequence
from itertools import combinations
from unittest import mock

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from featforge import load_dataset
from featforge.problems.splits.protocol import split_rows
from featforge.selection import SequentialSelector

SEARCHES = {
    "sfs": ("forward", False),
    "sbs": ("backward", False),
    "sffs": ("forward", True),
    "sfbs": ("backward", True),
}


def table(task: str = "classification") -> tuple[np.ndarray, np.ndarray]:
    """Vehicle's 592 training rows: each column, and a sine of it.

    A little noise keeps distances from tying, since scikit-learn has no rule for such ties. In
    regression the target is a noisy sum of four columns.
    """
    X, y = load_dataset("vehicle")
    train, _ = split_rows(y, seed=0)
    sources = minmax_scale(X.iloc[train])
    wide = np.hstack([sources, np.sin(5 * sources)])
    noise = np.random.default_rng(0).normal(scale=1e-3, size=wide.shape)
    if task == "regression":
        errors = np.random.default_rng(1).normal(scale=0.1, size=len(wide))
        return minmax_scale(wide + noise), wide[:, [0, 5, 21, 32]].sum(axis=1) + errors
    return minmax_scale(wide + noise), np.unique(y.iloc[train], return_inverse=True)[1]


def measure(searches: Sequence[str] = ("sfs", "sbs"), task: str = "classification") -> dict:
    """Return CPU seconds on one thread for each search and in all, and whether subsets agree."""
    X, y = table(task)
    knn = KNeighborsRegressor(3) if task == "regression" else KNeighborsClassifier(3)
    with threadpool_limits(1):
        results = {name: _compare(knn, X, y, *SEARCHES[name]) for name in searches}
    ours, theirs = (sum(r[key] for r in results.values()) for key in ("seconds", "mlxtend_seconds"))
    return {
        "rows": X.shape[0],
        "columns": X.shape[1],
        "seconds": ours,
        "mlxtend_seconds": theirs,
        "speedup": theirs / ours,
        "same_subset": all(result["same_subset"] for result in results.values()),
        "searches": results,
    }


def _compare(knn, X: np.ndarray, y: np.ndarray, direction: str, floating: bool) -> dict:
    ours = SequentialSelector(knn, direction, floating)
    ours.fit(X, y)  # loads the kernels
    seconds = statistics.median(_fit_seconds(ours, X, y) for _ in range(5))

    theirs = SequentialFeatureSelector(knn, "best", direction == "forward", floating)
    # mlxtend meets tied candidates in the order of a Python set; sorting makes that our order.
    in_order = "mlxtend.feature_selection.sequential_feature_selector.combinations"
    with mock.patch(in_order, lambda columns, r: combinations(sorted(columns), r)):
        their_seconds = _fit_seconds(theirs, X, y)
    their_path = {size: tuple(sorted(s["feature_idx"])) for size, s in theirs.subsets_.items()}
    return {
        "seconds": seconds,
        "mlxtend_seconds": their_seconds,
        "speedup": their_seconds / seconds,
        "same_subset": their_path == {size: step.subset for size, step in ours.path_.items()},
    }


def _fit_seconds(selector, X: np.ndarray, y: np.ndarray) -> float:
    start = time.process_time()
    selector.fit(X, y)
    return time.process_time() - start


if __name__ == "__main__":
    for task in ("classification", "regression"):
        print(task, json.dumps(measure(sys.argv[1:] or list(SEARCHES), task), indent=2))
