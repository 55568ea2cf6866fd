"""The filters' CPU time on wide tables, and that of their peers.

Run it alone with `python benchmarks/filters.py [TABLE]`. TABLE, whose class comes last, replaces
the random table of 100 x 10,000. The peers, fast-select and skfeature-chappers, are timed if they
are installed.
"""

import statistics
import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from featforge.selection.estimators import (
    CFS,
    CMIM,
    FCBF,
    FOCI,
    JMI,
    MRMR,
    HSICLasso,
    InformationGain,
)
from featforge.selection.information import frequency_codes


def random_table(n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Return 100 rows of correlated columns, and two classes that depend on five of them."""
    random = np.random.default_rng(0)
    X = random.normal(size=(100, n_columns))
    X += random.normal(size=(100, 10)) @ random.normal(size=(10, n_columns)) / 3
    return X, (X[:, :5].sum(axis=1) > 0).astype(int)


def against_peers(size: int = 20) -> pd.DataFrame:
    """Time 20 columns of 100 x 2,000. Our time includes the binning, and the peer's doesn't."""
    X, y = random_table(2000)
    codes, peers, rows = frequency_codes(X, 5), _peers(size), {}
    for ours in (MRMR(size), CMIM(size), JMI(size)):
        name = type(ours).__name__
        row = rows[name] = {"seconds": _seconds(partial(ours.fit, X, y), 5)}
        if name in peers:
            peers[name](codes[:, : 2 * size], y)  # compiles
            row["peer's seconds"] = _seconds(partial(peers[name], codes, y), 1)
            row["times as fast"] = row["peer's seconds"] / row["seconds"]
    return pd.DataFrame.from_dict(rows, orient="index")


def very_wide(X: np.ndarray, y: np.ndarray, size: int = 50) -> pd.DataFrame:
    """Time every filter, and find the most memory that its arrays take at once."""
    rankers = [ranker(size) for ranker in (InformationGain, JMI, MRMR, CMIM, HSICLasso)]
    rows = {}
    for selector in (*rankers, CFS(), FCBF(), FOCI()):
        selector.fit(X[:, :size], y)  # loads the kernels
        seconds = _seconds(partial(selector.fit, X, y), 1)
        tracemalloc.start()
        kept = selector.fit(X, y).support_.sum()
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        rows[type(selector).__name__] = {"columns": kept, "seconds": seconds, "MB": megabytes}
    return pd.DataFrame.from_dict(rows, orient="index")


def measure(path: str | None = None) -> Iterator[pd.DataFrame]:
    yield against_peers()
    if path is None:
        yield very_wide(*random_table(10_000))
    else:
        table = pd.read_csv(path)
        yield very_wide(table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy())


def _peers(size: int) -> dict[str, Callable]:
    peers = {}
    with suppress(ImportError):
        from fast_select import mRMR

        peers["MRMR"] = mRMR(size, backend="cpu").fit
    with suppress(ImportError):
        from skfeature.function.information_theoretical_based.CMIM import cmim
        from skfeature.function.information_theoretical_based.JMI import jmi

        peers["CMIM"] = partial(cmim, mode="index", n_selected_features=size)
        peers["JMI"] = partial(jmi, mode="index", n_selected_features=size)
    return peers


def _seconds(work: Callable, repeats: int) -> float:
    return statistics.median(timeit.Timer(work, timer=time.process_time).repeat(repeats, number=1))


if __name__ == "__main__":
    with threadpool_limits(1):
        for found in measure(*sys.argv[1:]):
            print(found.round(3), end="\n\n")
