"""What scoring with real labels costs on long tables: `python -m benchmarks.scoring 10000`."""

import resource
import sys
import time

import numpy as np
import pandas as pd

from featforge import problems
from featforge.problems.splits.problem import Before
from featforge.selection.contract import Choice


def measure(n_rows: int) -> dict[str, float]:
    """Score 10 columns, and a whole ranking's KNN curve, on 16 columns and their linear variant."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(n_rows, 16))).add_prefix("x")
    y = X.iloc[:, :4].sum(axis=1) + random.normal(size=n_rows) > 0
    seconds = {"measures": 0.0, "curves": 0.0}
    for problem in problems.real(X, y, seeds=1, variants=["linear"]):
        ranking = random.permutation(len(problem.names)).tolist()
        started = time.process_time()
        problem.measure(Choice(ranking[:10]), Before(list(X)[:10], 0.0))
        measured = time.process_time()
        problem.performance.curve("knn", ranking)
        seconds["measures"] += measured - started
        seconds["curves"] += time.process_time() - measured
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds | {"peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6}


if __name__ == "__main__":
    measure(100)  # compiles
    for rows in map(int, sys.argv[1:]):
        print(rows, {name: round(value, 2) for name, value in measure(rows).items()})
