"""The CPU time and memory of one fit of `PanelSelector`, told k = 5 and choosing its size.

Run it alone with `python -m benchmarks.panel`.
"""

import resource
import time
from collections.abc import Iterator, Sequence

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.costs import table
from featforge.selection import PanelSelector
from featforge.selection.panel.sampler import load_kernels

SHAPES = ((200, 20), (400, 130), (100, 10_000), (100_000, 50))


def measure(shapes: Sequence[tuple[int, int]] = SHAPES) -> Iterator[pd.DataFrame]:
    """Yield the seconds on tables of three classes, and the process's peak memory so far."""
    load_kernels()
    found: dict[str, dict[str, float]] = {}
    for rows, columns in shapes:
        given = table(rows, columns, "classification")
        own = found[f"{rows:,} x {columns:,}"] = {}
        for label, size in (("told k", 5), ("own size", None)):
            start = time.process_time()
            PanelSelector(size).fit(given.X, given.y)
            own[label] = time.process_time() - start
        own["peak MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    yield pd.DataFrame.from_dict(found, orient="index")


if __name__ == "__main__":
    with threadpool_limits(1):
        for frame in measure():
            print(frame.round(2).to_string())
