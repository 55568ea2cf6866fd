"""Each built-in selector's declared cost against its CPU time.

Run it alone with `python -m benchmarks.costs`.
"""

import time
from collections.abc import Iterator, Sequence
from pkgutil import resolve_name

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from featforge.selection.catalogue import BUILT_IN
from featforge.selection.contract import Given

SHAPES = ((150, 4), (400, 80), (150, 2000), (3000, 12), (6000, 8), (100_000, 4))
MAX_FEATURES = 50


def table(rows: int, columns: int, task: str) -> Given:
    """Return correlated columns, noisy sines of them, and a target that four of them give."""
    random = np.random.default_rng(0)
    n_sources = max(4, columns // 3)
    Z = random.normal(size=(rows, n_sources)) + 0.5 * random.normal(size=(rows, 1))
    copies = Z[:, random.integers(n_sources, size=columns - n_sources)]
    copies = np.sin(copies * random.uniform(0.3, 2, copies.shape[1]))
    X = rankdata(np.hstack([Z, copies + 0.1 * random.normal(size=copies.shape)]), axis=0) / rows
    y = Z[:, 0] - Z[:, 1] + np.abs(Z[:, 2]) + Z[:, 3] + 0.7 * random.normal(size=rows)
    if task == "classification":
        y = y.argsort().argsort() * 3 // rows
    return Given(X, y, list(KFold(5).split(X)), task, max_features=MAX_FEATURES)


def declared(
    shapes: Sequence[tuple[int, int]] = SHAPES, longest: float = 60
) -> Iterator[pd.DataFrame]:
    """Yield measured over declared seconds, for every run declared to take `longest` or less."""
    for task in ("classification", "regression"):
        ratios: dict[str, dict[str, float]] = {}
        for rows, columns in shapes:
            given = table(rows, columns, task)
            for selector in BUILT_IN.values():
                expected = selector.seconds(rows, columns, min(columns, MAX_FEATURES))
                if task in selector.tasks and 0 < expected <= longest:
                    choose = resolve_name(selector.choose)
                    if selector.warm_up:
                        resolve_name(selector.warm_up)()
                    start = time.process_time()
                    choose(given, 0)
                    ratio = (time.process_time() - start) / expected
                    ratios.setdefault(f"{rows} x {columns}", {})[selector.name] = ratio
        yield pd.DataFrame(ratios).rename_axis(task)


if __name__ == "__main__":
    with threadpool_limits(1):
        for frame in declared():
            print(frame.round(2).to_string(na_rep=""))
