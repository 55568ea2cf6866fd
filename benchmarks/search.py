"""One GP run on a dataset's first group: its cost and its best fitness, beside the authors'."""

import json
import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.yardstick import yardstick
from featforge import GPMVRFC, GPRFC, load_dataset

AUTHORS = json.loads((Path(__file__).parents[1] / "tests/oracles/authors_runs.json").read_text())
METHODS = {"gpmvrfc": GPMVRFC, "gprfc": GPRFC}
DATASETS = tuple(AUTHORS["cost_in_yardsticks"]["gpmvrfc"])
_OBJECTIVES = {"gpmvrfc": ("paper", "release"), "gprfc": ("paper",)}
# The gplearn engine is timed on a small population, once most of it is valid.
_SMALL, _SETTLED, _TIMED = 32, 6, 3


def first_group(dataset: str, method: str) -> tuple[pd.DataFrame, int]:
    """Return the first group's columns, and the number of groups."""
    X, _ = load_dataset(dataset)
    X = X.loc[:, X.nunique() > 1]
    size = 1 if method == "gprfc" else max(2, min(X.shape[1] // 4, 5))
    return X.iloc[:, :size], X.shape[1] // size


def fit(method: str, X: pd.DataFrame, **settings) -> tuple[float, float]:
    """Evolve one group, and return the CPU seconds and the fitness."""
    whole = {"group_size": X.shape[1]} if method == "gpmvrfc" else {}
    started = time.process_time()
    fitted = METHODS[method](**whole, **settings).fit(X)
    return time.process_time() - started, float(fitted.fitness_[0])


def warm_up(method: str) -> None:
    """Compile or load the kernels."""
    fit(method, first_group("iris", method)[0], population_size=64, generations=2)


def gplearn_seconds(method: str, X: pd.DataFrame) -> float:
    """Extrapolate a full run on the gplearn engine from its cost per individual."""
    small = {"engine": "gplearn", "population_size": _SMALL, "elites": 1}
    short, long = (fit(method, X, **small, generations=g)[0] for g in (_SETTLED, _SETTLED + _TIMED))
    full = METHODS[method]()
    return (long - short) / (_TIMED * _SMALL) * full.population_size * full.generations


def speed(datasets: Sequence[str], methods: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Time the full budget on one thread."""
    for method in methods:
        warm_up(method)
        rows = []
        for dataset in datasets:
            X, n_groups = first_group(dataset, method)
            unit = yardstick()
            row = {"method": method, "dataset": dataset, "groups": n_groups, "yardstick s": unit}
            row["authors s"] = AUTHORS["cost_in_yardsticks"][method][dataset] * unit
            row["gplearn s (extrapolated)"] = gplearn_seconds(method, X)
            rows.append(
                row | {f"{o} s": fit(method, X, objective=o)[0] for o in _OBJECTIVES[method]}
            )
        table = pd.DataFrame(rows).set_index(["method", "dataset"])
        weights = table["groups"] / table["yardstick s"]
        for objective in _OBJECTIVES[method]:
            ours, theirs = table[f"{objective} s"].dropna(), table["authors s"].dropna()
            table[f"{objective}: times the authors"] = theirs / ours
            overall = (theirs * weights).sum() / (ours * weights).sum()
            table.loc[(method, "overall"), f"{objective}: times the authors"] = overall
        yield table


def quality(
    datasets: Sequence[str], methods: Sequence[str], seeds: int = 9
) -> Iterator[pd.DataFrame]:
    """Compare the median best fitness under the authors' objective, where they recorded one."""
    rows = []
    for method, dataset in product(methods, datasets):
        if theirs := AUTHORS["best_fitness"][method].get(dataset):
            X, _ = first_group(dataset, method)
            ours = [fit(method, X, objective="release", random_state=s)[1] for s in range(seeds)]
            rows.append(
                {"method": method, "dataset": dataset, "seeds": seeds, "median": median(ours)}
                | {"authors' median": median(theirs), "ratio": median(ours) / median(theirs)}
                | {"lowest": np.min(ours), "highest": np.max(ours)}
            )
    if rows:
        yield pd.DataFrame(rows).set_index(["method", "dataset"])
