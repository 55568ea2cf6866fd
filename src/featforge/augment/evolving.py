"""Evolving the created columns of every group of a table."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.augment.catalogue import Objective
from featforge.augment.parameters import MIN_ROWS
from featforge.augment.recipe.created import Rows, TreeColumn
from featforge.augment.recipe.group import Group, Jitter, prepare_rows
from featforge.augment.recipe.hashing import row_keys, uniform
from featforge.augment.recipe.scaling import MinMax, Scaling
from featforge.data.roles import source_values
from featforge.data.sheet import list_names
from featforge.gp.settings import Evolved


def fit_groups(
    X: pd.DataFrame,
    sources: Sequence[tuple[str, ...]],
    scaling: type[Scaling],
    offset: float,
    jitter: tuple[float, float],
    seed: int,
) -> list[tuple[Group, Rows]]:
    """Fit each group's scaling and jitter on every row, and prepare those rows."""
    parts = [source_values(X, names) for names in sources]
    values = np.hstack(parts)
    distinct_rows = len(np.unique(row_keys(values)))
    groups = []
    for index, (names, part) in enumerate(zip(sources, parts, strict=True)):
        complete = int((~np.isnan(part).any(axis=1)).sum())
        with _naming_group(names):
            if complete < MIN_ROWS:
                raise InputError(
                    f"too few rows: {complete} have all of these sources, and {MIN_ROWS} must; "
                    "exclude a column that is mostly missing"
                )
            fitted = scaling.fit(part)
        tells_rows_apart = len(np.unique(row_keys(part))) == distinct_rows
        added = Jitter(
            offset=float(offset),
            low=float(jitter[0]),
            high=float(jitter[1]),
            seed=derive_seed(seed, "jitter", index),
            key="group" if tells_rows_apart else "row",
        )
        groups.append(Group(names, fitted, added))
    return list(zip(groups, prepare_rows(groups, values), strict=True))


def draw_rows(complete: np.ndarray, max_rows: int | None, seed: int) -> np.ndarray:
    """Return the positions, in order, of at most `max_rows` of the complete rows."""
    positions = np.flatnonzero(complete)
    draws = uniform(derive_seed(seed, "sample"), positions.astype(np.uint64), 1)[:, 0]
    return np.sort(positions[np.argsort(draws, kind="stable")[:max_rows]])


def aim_groups(
    objective: Objective,
    X: pd.DataFrame,
    sources: Sequence[tuple[str, ...]],
    rivals: Sequence[str],
    labels: np.ndarray | None,
    max_rows: int | None,
    seed: int,
) -> list[Any]:
    """Give each group its aim. `rivals` are in no group, and a label of -1 is missing."""
    needs = f"the {objective.name} objective needs"
    if labels is None:
        raise InputError(f"{needs} a class for each row: pass y, or name the --target")
    n_classes, n_rows = labels.max() + 1, np.count_nonzero(labels >= 0)
    if n_classes < 2 or 2 * n_classes > n_rows:
        raise InputError(
            f"{needs} two or more classes that recur, and the target has "
            f"{n_classes} different value(s) in {n_rows} rows"
        )
    sample = draw_rows(labels >= 0, max_rows, seed)
    *groups, others = (source_values(X, names)[sample] for names in (*sources, rivals))
    return resolve_name(objective.aims)(groups, others, labels[sample])


def evolve_groups(
    prepared: Sequence[tuple[Group, Rows]],
    names: Sequence[Sequence[str]],
    search: Callable[..., Evolved],
    *,
    labels: np.ndarray | None,
    aims: Sequence[Any] | None = None,
    max_rows: int | None,
    seed: int,
    threads: int,
    advance: Callable[[], object],
) -> tuple[Group, ...]:
    """Run `search` on each group. A group's seed is its own, so threads change nothing."""
    stopped = threading.Event()

    def progress() -> None:
        if stopped.is_set():
            raise CancelledError
        advance()

    def evolve(index: int) -> Group:
        group, rows = prepared[index]
        labelled = True if aims is None or labels is None else labels >= 0
        sample = draw_rows(rows.complete & labelled, max_rows, seed)
        inputs = rows.inputs[sample]
        with _naming_group(group.sources):
            if len(sample) < MIN_ROWS:
                raise InputError(
                    f"too few rows: {len(sample)} have these sources and a class, "
                    f"and {MIN_ROWS} must"
                )
            best = search(
                # Whatever the trees read, fitness sees the sources' own shapes.
                MinMax(group.scaling.low, group.scaling.high).scale(rows.held[sample]),
                inputs,
                seed=derive_seed(seed, "search", index),
                labels=None if labels is None else labels[sample],
                aim=None if aims is None else aims[index],
                progress=progress,
            )
        created = tuple(
            TreeColumn.fit(name, group.sources, tuple(map(int, tree)), inputs)
            for name, tree in zip(names[index], best.trees, strict=True)
        )
        return replace(group, created=created, fitness=float(best.fitness))

    if threads == 1:
        return tuple(map(evolve, range(len(prepared))))
    pool = ThreadPoolExecutor(threads)
    try:
        runs = [pool.submit(evolve, index) for index in range(len(prepared))]
        for run in as_completed(runs):
            run.result()
        return tuple(run.result() for run in runs)
    finally:
        # After an error or Ctrl-C, the other threads stop at their next generation.
        stopped.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def progress_bar(generations: int, shown: bool) -> Iterator[Callable[[], object]]:
    """Yield a function that any thread calls after each generation."""
    if not shown:
        yield lambda: None
        return
    from tqdm import tqdm

    lock = threading.Lock()
    layout = "Evolving {percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left"
    # A log file gets a line now and then, not ten a second.
    interval = 0.1 if sys.stderr.isatty() else 5.0
    with tqdm(total=generations, bar_format=layout, mininterval=interval, smoothing=0.02) as bar:

        def advance() -> None:
            with lock:
                # A search with no valid individual yet runs past its budget.
                bar.update(int(bar.n < generations))

        yield advance
        bar.update(generations - bar.n)


@contextmanager
def _naming_group(sources: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in the group {list_names(sources)}: {error}") from None
