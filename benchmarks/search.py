"""The search's cost and best fitness, beside the authors' or another version's."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.yardstick import yardstick
from featforge import GPMVRFC, GPRFC, Recipe, load_dataset

_ROOT = Path(__file__).parents[1]
AUTHORS = json.loads((_ROOT / "tests/oracles/authors_runs.json").read_text())
METHODS = {"gpmvrfc": GPMVRFC, "gprfc": GPRFC}
DATASETS = tuple(AUTHORS["cost_in_yardsticks"]["gpmvrfc"])
_OBJECTIVES = {"gpmvrfc": ("paper", "release"), "gprfc": ("paper",)}
# The gplearn engine is timed on a small population, once most of it is valid.
_SMALL, _SETTLED, _TIMED = 32, 6, 3


def sample_group(dataset: str, method: str) -> tuple[pd.DataFrame, int]:
    """Return the columns of the table's first group, and the number of groups."""
    X, _ = load_dataset(dataset)
    X = X.loc[:, X.nunique() > 1]
    size = 1 if method == "gprfc" else max(2, min(X.shape[1] // 4, 5))
    return X.iloc[:, :size], X.shape[1] // size


def fit_table(method: str, X: pd.DataFrame, **settings) -> tuple[float, Recipe]:
    """Evolve every group, and return the CPU seconds and the recipe."""
    started = time.process_time()
    fitted = METHODS[method](**settings).fit(X)
    return time.process_time() - started, fitted.recipe_


def fit(method: str, X: pd.DataFrame, **settings) -> tuple[float, Recipe]:
    """Like `fit_table`, with all the columns as one group."""
    whole = {"group_size": X.shape[1]} if method == "gpmvrfc" else {}
    return fit_table(method, X, **whole, **settings)


def warm_up(method: str) -> None:
    """Compile or load the kernels."""
    fit(method, sample_group("iris", method)[0], population_size=64, generations=2)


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
            X, n_groups = sample_group(dataset, method)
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
            X, _ = sample_group(dataset, method)
            recipes = (fit(method, X, objective="release", random_state=s)[1] for s in range(seeds))
            ours = [recipe.groups[0].fitness for recipe in recipes]
            rows.append(
                {"method": method, "dataset": dataset, "seeds": seeds, "median": median(ours)}
                | {"authors' median": median(theirs), "ratio": median(ours) / median(theirs)}
                | {"lowest": np.min(ours), "highest": np.max(ours)}
            )
    if rows:
        yield pd.DataFrame(rows).set_index(["method", "dataset"])


def versus(datasets: Sequence[str], methods: Sequence[str], python: str) -> Iterator[pd.DataFrame]:
    """Evolve seed 0 of each whole dataset here and under `python`, which has another version.

    The two take turns on one core, since a virtual machine's speed differs by moment and by core.
    """
    command = ["-c", "from benchmarks.search import serve; serve()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    rows = {}
    with ExitStack() as stack:
        sides = [
            stack.enter_context(subprocess.Popen([executable, *command], cwd=_ROOT, **pipes))
            for executable in (python, sys.executable)
        ]
        if sys.platform == "linux":
            for side in sides:
                os.sched_setaffinity(side.pid, [min(os.sched_getaffinity(0))])
        for method, dataset in product(methods, datasets):
            for side in sides:
                print(method, dataset, file=side.stdin)
            other, this = (json.loads(side.stdout.readline()) for side in sides)
            rows[method, dataset] = {"other s": other["seconds"], "this s": this["seconds"]}
            rows[method, dataset]["same recipe"] = other["digest"] == this["digest"]
    table = pd.DataFrame.from_dict(rows, orient="index")
    totals = table[["other s", "this s"]].groupby(level=0).sum()
    totals.loc["all"] = totals.sum()
    table = pd.concat([table, totals.set_index([totals.index, ["overall"] * len(totals)])])
    yield table.assign(ratio=table["other s"] / table["this s"])


def serve() -> None:
    """Answer each line from `versus` with the CPU seconds and a digest of the recipe's file."""
    for method, dataset in map(str.split, sys.stdin):
        warm_up(method)
        seconds, recipe = fit_table(method, load_dataset(dataset)[0], random_state=0)
        with tempfile.TemporaryDirectory() as folder:
            recipe.save(path := Path(folder, "recipe.json"))
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
        print(json.dumps({"seconds": seconds, "digest": digest}), flush=True)
