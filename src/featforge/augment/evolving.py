"""Evolving the created columns: one GP run for each group of a table's sources."""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from featforge._errors import InputError, list_names
from featforge._seeds import derive_seed, integer_seed
from featforge.augment.catalogue import OBJECTIVES, VARIANTS, Objective, Variant, suggest_sampling
from featforge.augment.objectives import Function, PlainFunction, SearchSetup
from featforge.augment.parameters import (
    ENGINES,
    MIN_ROWS,
    can_sample,
    check_parameters,
    defaults,
    search_settings,
    without_unset,
)
from featforge.augment.recipe import Recipe, with_checksums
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
from featforge.data.sheet import check_names
from featforge.gp.settings import Evolved, Generation, SearchSettings

# --- A whole table, to its recipe ---

# These change no created value, or are recorded elsewhere in a recipe.
_UNRECORDED = ("exclude", "n_jobs", "random_state", "verbose")
# Columns that are in no group for these reasons still compete in a ranking.
_STILL_RANKED = ("left over", "not chosen")


def evolve_recipe(method: str, X: pd.DataFrame, y: Any, parameters: Mapping[str, Any]) -> Recipe:
    """Group a table's columns and evolve each group, given every parameter of the transformer."""
    check_parameters(parameters, method)
    objective = find_objective(method, parameters["objective"], parameters["engine"])
    record = {name: _plain(v) for name, v in sorted(parameters.items()) if name not in _UNRECORDED}
    record = without_unset(record)
    seed = integer_seed(parameters["random_state"])

    size = parameters.get("group_size", 1)
    sources, unused, dropped = group_columns(
        X, size, parameters["leftover"], parameters["exclude"], parameters["max_groups"], seed
    )
    scaling: type[Scaling]
    if objective.reads_ranks:
        # No jitter: only mutual information needs ties broken, and a tree could amplify the
        # jitter into a column that passes for a function of the sources.
        scaling, jitter = Ranks, (0.0, 0.0)
    else:
        scaling, jitter = MinMax, parameters["jitter"]
    prepared = fit_groups(X, sources, scaling, parameters["offset"], jitter, seed)
    labels, aims = _labels(y, len(X)), None
    if objective.aims:
        others = [n for n, why in unused.items() if why in _STILL_RANKED and n not in dropped]
        aims = aim_groups(objective, X, sources, others, labels, parameters["max_rows"], seed)
    search = partial(
        evolve_group,
        method=method,
        objective=parameters["objective"],
        engine=parameters["engine"],
        settings=search_settings(record, method),
        sample_rows=record.get("sample_rows"),
    )
    if parameters["verbose"] and can_sample(record, method):
        _suggest_sampling(len(X), sources, record)
    with progress_bar(len(sources) * parameters["generations"], parameters["verbose"]) as advance:
        groups = evolve_groups(
            prepared,
            created_names(X.columns, method, len(sources), parameters["n_trees"]),
            search,
            labels=labels,
            aims=aims,
            max_rows=parameters["max_rows"],
            seed=seed,
            threads=effective_n_jobs(parameters["n_jobs"]),
            advance=advance,
        )
    recipe = Recipe(method, seed, record, tuple(X.columns), groups, unused, dropped)
    return with_checksums(recipe, X)


def evolve_variant(
    variant: Variant, X: pd.DataFrame, labels: np.ndarray | None, *, seed: int, **settings: Any
) -> Recipe:
    """Do as the transformer would, without the time that importing scikit-learn takes."""
    parameters = {
        name: value
        for name, value in defaults(variant.method).items()
        if variant.method == "gpmvrfc" or name not in ("group_size", "sample_rows")
    }
    parameters |= {"leftover": "keep", "exclude": None, "n_jobs": None, "verbose": False}
    if unknown := [name for name in settings if name not in parameters]:
        raise InputError(f"{variant.title} has no setting {list_names(unknown)}")
    check_names(list(X.columns))
    return evolve_recipe(variant.method, X, labels, parameters | settings | {"random_state": seed})


def _suggest_sampling(rows: int, groups: Sequence[Sized], settings: dict[str, Any]) -> None:
    variant, columns = VARIANTS["gpmvrfc"], sum(map(len, groups))
    settings = settings | {"group_size": len(groups[0])}
    saved = variant.saved_by_sampling(rows, columns, settings)
    total = variant.seconds(rows, columns, settings)
    for line in suggest_sampling("sample_rows={0} (or --sample-rows {0})", saved, total):
        print(line, file=sys.stderr)


def _labels(y: Any, rows: int) -> np.ndarray | None:
    """Number the classes, if `y` is one class per row. A pipeline may pass anything."""
    if y is None or np.asarray(y).shape != (rows,):
        return None
    return pd.factorize(np.asarray(y))[0].astype(np.int64)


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
    progress: Callable[[], object] | None = None,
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
        generations = resolve_name(declared.forms[method].sampled)(inputs, setup, sample_rows)
    else:
        forms = declared.forms[method]
        scorer = resolve_name(forms.compiled if engine == "compiled" else forms.plain)(setup)
        generations = run(inputs, scorer, settings, seed)
    return _best(generations, settings, declared.perfect, progress or (lambda: None))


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
    ungrouped: Sequence[str],
    labels: np.ndarray | None,
    max_rows: int | None,
    seed: int,
) -> list[Any]:
    """Give each group its aim. `ungrouped` columns are ranked too. A label of -1 is missing."""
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
    *groups, others = (source_values(X, names)[sample] for names in (*sources, ungrouped))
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
        usable = rows.complete
        if aims is not None and labels is not None:
            usable = usable & (labels >= 0)
        sample = draw_rows(usable, max_rows, seed)
        inputs = rows.inputs[sample]
        with _naming_group(group.sources):
            if len(sample) < MIN_ROWS:
                raise InputError(
                    f"too few rows: {len(sample)} have these sources and a class, "
                    f"and {MIN_ROWS} must"
                )
            best = search(
                # Fitness always reads min-max scaled sources, even where the trees read ranks.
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
                if bar.n < generations:
                    bar.update()

        yield advance
        bar.update(generations - bar.n)


@contextmanager
def _naming_group(sources: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in the group {list_names(sources)}: {error}") from None
