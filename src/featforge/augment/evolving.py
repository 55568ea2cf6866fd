"""Evolving the created columns: one GP run for each group of a table's sources."""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from featforge._errors import InputError, list_names
from featforge._seeds import derive_seed, integer_seed
from featforge.augment.catalogue import OBJECTIVES, VARIANTS, Objective, suggest_sampling
from featforge.augment.objectives import Function, PlainFunction, SearchSetup
from featforge.augment.parameters import (
    ENGINES,
    MIN_ROWS,
    can_sample,
    check_parameters,
    search_settings,
    without_unset,
)
from featforge.augment.recipe import Recipe
from featforge.augment.recipe.groups import (
    Group,
    Jitter,
    MinMax,
    Ranks,
    Rows,
    Scaling,
    TreeColumn,
    prepare_rows,
    row_keys,
    uniform,
)
from featforge.augment.sources import created_names, group_columns
from featforge.data.roles import source_values
from featforge.data.sheet import naming_file
from featforge.gp.settings import Evolved, Generation, SearchSettings

# --- A whole table, to its recipe ---

# These change no created value, or are recorded elsewhere in a recipe.
_UNRECORDED = ("exclude", "n_jobs", "random_state", "verbose")
# Columns that are in no group for these reasons still compete in a ranking.
_STILL_RANKED = ("left over", "not chosen")


def evolve_recipe(method: str, X: pd.DataFrame, y: Any, parameters: Mapping[str, Any]) -> Recipe:
    """Group a table's columns and evolve each group, given every parameter of the transformer.

    The recipe has no checksums yet.
    """
    check_parameters(parameters, method)
    objective = find_objective(method, parameters["objective"], parameters["engine"])
    record = {name: _plain(v) for name, v in sorted(parameters.items()) if name not in _UNRECORDED}
    seed, max_rows = integer_seed(parameters["random_state"]), parameters["max_rows"]

    size = parameters.get("group_size", 1)
    sources, unused, dropped = group_columns(
        X, size, parameters["leftover"], parameters["exclude"], parameters["max_groups"], seed
    )
    names = created_names(X.columns, method, len(sources), parameters["n_trees"])
    # Ranks get no jitter: only mutual information needs ties broken, and a tree could amplify the
    # jitter into a column that passes for a function of the sources.
    scaling, jitter = (Ranks, (0, 0)) if objective.reads_ranks else (MinMax, parameters["jitter"])
    prepared = fit_groups(X, sources, scaling, parameters["offset"], jitter, seed)
    # To an objective that reads no labels, all rows are of one class.
    labels, aims = np.zeros(len(X), np.int64), [None] * len(sources)
    if objective.aims:
        labels = _labels(objective, y, len(X))
        others = [n for n, why in unused.items() if why in _STILL_RANKED and n not in dropped]
        seen = draw_rows(labels >= 0, max_rows, seed)
        *grouped, ungrouped = (source_values(X, own)[seen] for own in (*sources, others))
        aims = resolve_name(objective.aims)(grouped, ungrouped, labels[seen])

    def evolve(index: int, progress: Callable[[], object]) -> Group:
        group, rows = prepared[index]
        sample = draw_rows(rows.complete & (labels >= 0), max_rows, seed)
        inputs = rows.inputs[sample]
        with naming_file(f"in the group {list_names(group.sources)}"):
            if len(sample) < MIN_ROWS:
                raise InputError(
                    f"too few rows: {len(sample)} have these sources and a class, "
                    f"and {MIN_ROWS} must"
                )
            best = evolve_group(
                # Fitness always reads min-max scaled sources, even where the trees read ranks.
                MinMax(group.scaling.low, group.scaling.high).scale(rows.held[sample]),
                inputs,
                method=method,
                objective=parameters["objective"],
                engine=parameters["engine"],
                settings=search_settings(record, method),
                seed=derive_seed(seed, "search", index),
                sample_rows=record.get("sample_rows"),
                labels=labels[sample],
                aim=aims[index],
                progress=progress,
            )
        created = tuple(
            TreeColumn.fit(name, group.sources, tuple(map(int, tree)), inputs)
            for name, tree in zip(names[index], best.trees, strict=True)
        )
        return replace(group, created=created, fitness=float(best.fitness))

    if parameters["verbose"] and can_sample(record, method):
        _suggest_sampling(len(X), sources, record)
    groups = evolve_groups(evolve, len(sources), parameters)
    return Recipe(method, seed, without_unset(record), tuple(X.columns), groups, unused, dropped)


def _suggest_sampling(rows: int, groups: Sequence[Sized], settings: dict[str, Any]) -> None:
    variant, columns = VARIANTS["gpmvrfc"], sum(map(len, groups))
    settings = settings | {"group_size": len(groups[0])}
    saved = variant.saved_by_sampling(rows, columns, settings)
    total = variant.seconds(rows, columns, settings)
    for line in suggest_sampling("sample_rows={0} (or --sample-rows {0})", saved, total):
        print(line, file=sys.stderr)


def _labels(objective: Objective, y: Any, rows: int) -> np.ndarray:
    """Number the classes for an objective that reads them. A label of -1 is missing."""
    needs = f"the {objective.name} objective needs"
    if np.shape(y) != (rows,):
        raise InputError(f"{needs} a class for each row: pass y, or name the --target")
    labels = pd.factorize(np.asarray(y))[0].astype(np.int64)
    n_classes, n_rows = labels.max() + 1, np.count_nonzero(labels >= 0)
    if n_classes < 2 or 2 * n_classes > n_rows:
        raise InputError(
            f"{needs} two or more classes that recur, and the target has "
            f"{n_classes} different value(s) in {n_rows} rows"
        )
    return labels


def _plain(value: Any) -> Any:
    """Return a setting as JSON holds it."""
    if callable(value):
        return f"function {getattr(value, '__name__', type(value).__name__)}"
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


# --- One run, with any method, objective and engine ---

# Ranks are negative on half the rows, so hardly any deeper random tree of theirs is valid.
RANKS_INITIAL_DEPTH = 4
# A budget that ends with no valid individual is stretched by up to this many generations.
EXTRA_GENERATIONS = 200
_FUNCTION = Objective("function", "Function", "a user's own", {})


def find_objective(method: str, objective: str | Function, engine: str) -> Objective:
    """Return an objective's declaration, or raise an InputError unless the three go together."""
    if engine not in ENGINES:
        raise InputError(f"engine must be one of {', '.join(ENGINES)}, not {engine!r}")
    if callable(objective):
        if engine != "gplearn":
            raise InputError('a Python function as the objective needs engine="gplearn"')
        return _FUNCTION
    known = [name for name, declared in OBJECTIVES.items() if method in declared.forms]
    if objective not in known:
        names = ", ".join(known)
        raise InputError(f"{method}'s objective must be one of {names}, not {objective!r}")
    return OBJECTIVES[objective]


def evolve_group(
    sources: np.ndarray,
    inputs: np.ndarray,
    *,
    method: str,
    objective: str | Function,
    engine: str,
    settings: SearchSettings,
    seed: int,
    sample_rows: int | None = None,
    labels: np.ndarray | None = None,
    aim: Any = None,
    progress: Callable[[], object] = lambda: None,
) -> Evolved:
    """Return the best individual of a run. Trees read `inputs`; fitness reads `sources`.

    Only an objective with aims reads `labels` and `aim`. `progress` is called once for each
    generation of the budget, even if the search ends sooner.
    """
    declared = find_objective(method, objective, engine)
    if declared.reads_ranks:
        depth = min(settings.initial_depth, RANKS_INITIAL_DEPTH)
        least = min(settings.min_initial_depth, depth)
        settings = replace(settings, min_initial_depth=least, initial_depth=depth)
    X = np.ascontiguousarray(sources, dtype=np.float64)
    setup = SearchSetup(X, settings, seed, declared.name, labels, aim)
    # Each engine and objective is imported when it is used, so a job loads only its own kernels.
    run = resolve_name(f"featforge.gp.{engine}_engine:generations")
    if callable(objective):
        generations = run(inputs, PlainFunction(X, objective), settings, seed)
    elif sample_rows is not None and sample_rows < len(X):
        from featforge.augment.objectives.gpmvrfc import sampled_generations

        generations = sampled_generations(inputs, setup, sample_rows)
    else:
        forms = declared.forms[method]
        scorer = resolve_name(forms.compiled if engine == "compiled" else forms.plain)(setup)
        generations = run(inputs, scorer, settings, seed)
    return _best(generations, settings, declared.perfect, progress)


def _best(
    generations: Iterator[Generation],
    settings: SearchSettings,
    perfect: float,
    advance: Callable[[], object],
) -> Evolved:
    best = None
    for done, found in enumerate(generations, 1):
        if found is not None and (best is None or found.fitness > best.fitness):
            best = found
        if done <= settings.generations:
            advance()
        if best is not None and (done >= settings.generations or best.fitness >= perfect):
            for _ in range(done, settings.generations):
                advance()
            return best
        if done == settings.generations + EXTRA_GENERATIONS:
            break
    raise InputError(
        f"no valid individual was found in {settings.generations + EXTRA_GENERATIONS} generations "
        f"with a population of {settings.population_size}: use a larger population"
    )


# --- Every group of a table ---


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
        with naming_file(f"in the group {list_names(names)}"):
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


def evolve_groups(
    evolve: Callable[[int, Callable[[], object]], Group], count: int, parameters: Mapping[str, Any]
) -> tuple[Group, ...]:
    """Call `evolve` with each group's position, and a function to call after each generation.

    A group's seed is its own, so threads change nothing.
    """
    stopped, lock = threading.Event(), threading.Lock()
    threads = effective_n_jobs(parameters["n_jobs"])
    generations = count * parameters["generations"]

    def progress() -> None:
        if stopped.is_set():
            raise CancelledError
        with lock:
            advance()

    with _progress_bar(generations, parameters["verbose"]) as advance:
        if threads == 1:
            return tuple(evolve(index, progress) for index in range(count))
        pool = ThreadPoolExecutor(threads)
        try:
            runs = [pool.submit(evolve, index, progress) for index in range(count)]
            for run in as_completed(runs):
                run.result()
            return tuple(run.result() for run in runs)
        finally:
            # After an error or Ctrl-C, the other threads stop at their next generation.
            stopped.set()
            pool.shutdown(cancel_futures=True)


@contextmanager
def _progress_bar(generations: int, shown: bool) -> Iterator[Callable[[], object]]:
    """Yield a function to call after each generation."""
    if not shown:
        yield lambda: None
        return
    from tqdm import tqdm

    layout = "Evolving {percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left"
    # A log file gets a line now and then, not ten a second.
    interval = 0.1 if sys.stderr.isatty() else 5.0
    with tqdm(total=generations, bar_format=layout, mininterval=interval, smoothing=0.02) as bar:
        yield bar.update
