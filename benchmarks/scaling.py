"""How a run scales with rows and threads, and what compiling costs."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.search import METHODS, fit, sample_group, warm_up
from featforge import load_dataset

# Memory is allocated before the first generation, so a few show the peak.
_LONG_GENERATIONS = 5

_START = """
import time, numba, pandas, sklearn.base
started = time.process_time()
import featforge
X, _ = featforge.load_dataset("iris")
for method in {methods}:
    getattr(featforge, method.upper())(population_size=64, generations=2).fit_transform(X)
print(time.process_time() - started)
"""


def _long_group(method: str, n_rows: int) -> dict:
    """Evolve Segmentation's first group, resampled with noise of 1% of each column's sd."""
    X, _ = sample_group("segmentation", method)
    rng = np.random.default_rng(0)
    long = X.iloc[rng.integers(len(X), size=n_rows)].reset_index(drop=True)
    long = long + rng.normal(0, 0.01, long.shape) * X.std().to_numpy()
    warm_up(method)
    seconds, _ = fit(method, long, max_rows=None, generations=_LONG_GENERATIONS)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return {"method": method, "rows": n_rows, "CPU s": seconds, "peak MB": peak / 1e6}


def rows(
    methods: Sequence[str], sizes: Sequence[int] = (2_300, 7_300, 23_000)
) -> Iterator[pd.DataFrame]:
    """Run the full population on longer and longer tables, each in a process of its own."""
    for method in methods:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            table = pd.DataFrame(pool.map(_long_group, [method] * len(sizes), sizes))
        table["power of rows"] = np.log(table["CPU s"]).diff() / np.log(table["rows"]).diff()
        yield table.set_index(["method", "rows"])


def threads(methods: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Compare the clock time of one job and of two, on all of Vehicle."""
    X, _ = load_dataset("vehicle")
    results = {}
    for method in methods:
        warm_up(method)
        seconds, tables = [], []
        for n_jobs in (1, 2):
            started = time.perf_counter()
            tables.append(METHODS[method](n_jobs=n_jobs).fit_transform(X).to_csv())
            seconds.append(time.perf_counter() - started)
        results[method] = {"1 job s": seconds[0], "2 jobs s": seconds[1]}
        results[method] |= {
            "speed-up": seconds[0] / seconds[1],
            "same bytes": len(set(tables)) == 1,
        }
    yield pd.DataFrame.from_dict(results, orient="index")


def compilation(methods: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Time a toy fit in a new process, after importing scikit-learn, pandas and numba."""
    with tempfile.TemporaryDirectory() as cache:

        def start(chosen: Sequence[str]) -> float:
            command = [sys.executable, "-c", _START.format(methods=list(chosen))]
            return float(
                subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache})
            )

        seconds = {f"cold, {' and '.join(methods)}": start(methods)}
        seconds |= {f"warm, {method}": min(start([method]) for _ in range(3)) for method in methods}
    yield pd.Series(seconds, name="CPU s").to_frame()
