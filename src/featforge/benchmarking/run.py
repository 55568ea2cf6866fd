"""Running selectors on problems, without files or Snakemake."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from featforge._errors import InputError
from featforge.benchmarking.result import BenchmarkResult
from featforge.benchmarking.stored import beside, stored_rows
from featforge.evaluation.evaluate import Row, evaluate
from featforge.evaluation.runner.entries import Entry
from featforge.problems.frozen.suite import suite
from featforge.problems.problem import Problem
from featforge.selection.catalogue import BUILT_IN


def benchmark(
    selectors: Mapping[str, Any] | Iterable[Any],
    problems: Iterable[Problem] | None = None,
    *,
    n_jobs: int | None = 1,
    verbose: bool = True,
) -> BenchmarkResult:
    """Measure selectors on problems, and say which are better.

    Parameters
    ----------
    selectors : dict, or list
        By name: a built-in's name, a class, an instance, or a function of ``(X, y)`` or
        ``(X, y, k)`` that returns positions or a mask. In a list, each goes by its own name.
    problems : sequence, optional
        From `problems.suite`, `problems.planted` or `problems.real`. By default, the suite's
        classification track. On the suite, the built-ins' stored results are added.
    n_jobs : int, default=1
        Processes; -1 is one for each core. The results don't depend on it.
    verbose : bool, default=True
        Show a progress bar.

    Returns
    -------
    BenchmarkResult
        The baselines are always among its rows. A selector that raises has a row with its
        message, which on a planted problem scores 0.
    """
    entries = _entries(selectors)
    problems = suite() if problems is None else problems
    problems = problems if isinstance(problems, Sequence) else list(problems)
    stored, baselines = rivals(entries, problems)
    jobs = (delayed(_evaluate_all)([*entries, *baselines], problem) for problem in problems)
    done = Parallel(n_jobs, return_as="generator")(jobs)
    return gather(with_progress(done, len(problems), verbose), stored)


def rivals(
    entries: Sequence[Entry], problems: Sequence[Problem]
) -> tuple[pd.DataFrame, list[Entry]]:
    """Return the stored rows to stand beside these selectors, or else the baselines to run."""
    _checked_keys(problems)
    kind = problems[0].kind
    for entry in entries:
        if entry.target in BUILT_IN and kind not in BUILT_IN[entry.target].problems:
            needs = "real labels" if kind == "planted" else "planted problems"
            raise InputError(f"{entry.target} runs only on {needs}")
    stored = stored_rows(problems)
    if not stored.empty:
        stored = stored[~stored["selector"].isin([e.name for e in entries if e.name == e.target])]
        return stored.assign(selector=[beside(name, entries) for name in stored["selector"]]), []
    listed = {entry.target for entry in entries}
    return stored, [
        Entry(beside(each.name, entries), each.name)
        for each in BUILT_IN.values()
        if each.baseline and kind in each.problems and each.name not in listed
    ]


def with_progress(
    done: Iterable[list[Row]], total: int, verbose: bool = True, initial: int = 0
) -> Iterator[list[Row]]:
    """Show the problems done and the time left."""
    options = {"unit": "problem", "smoothing": 0.02, "mininterval": 0.5, "disable": not verbose}
    yield from tqdm(done, "Selecting", total, initial=initial, **options)


def gather(done: Iterable[list[Row]], stored: pd.DataFrame) -> BenchmarkResult:
    """Join each problem's new rows to the stored ones."""
    rows = pd.DataFrame([row for own in done for row in own])
    return BenchmarkResult(pd.concat([f for f in (rows, stored) if not f.empty], ignore_index=True))


def _evaluate_all(entries: Sequence[Entry], problem: Problem) -> list[Row]:
    """One problem is one job, so that selectors which agree are scored once."""
    # BLAS rounds differently on more threads, and `n_jobs` must not change a selection.
    with threadpool_limits(1):
        return [evaluate(entry, problem) for entry in entries]


def _entries(selectors: Any) -> list[Entry]:
    if not isinstance(selectors, Mapping):
        listed = selectors if isinstance(selectors, list | tuple) else [selectors]
        named = [(_own_name(selector), selector) for selector in listed]
    else:
        named = [(str(name), selector) for name, selector in selectors.items()]
    entries: dict[str, Entry] = {}
    for name, selector in named:
        if name in entries:
            raise InputError(f"two selectors are called {name!r}: pass a dict that names each")
        if isinstance(selector, str):
            entries[name] = Entry.from_config(name, {"class": selector})
        elif callable(selector) or hasattr(selector, "fit"):
            entries[name] = Entry(name, "", selector=selector)
        else:
            raise InputError(
                f"selector {name!r}: expected a built-in's name, a class, an instance with "
                f"fit(X, y) or a function, not {selector!r:.60}"
            )
    return list(entries.values())


def _own_name(selector: Any) -> str:
    if isinstance(selector, str):
        return selector
    return getattr(selector, "__name__", type(selector).__name__)


def _checked_keys(problems: Sequence[Problem]) -> pd.DataFrame:
    if len(problems) == 0:
        raise InputError("there are no problems to run")
    kinds = {getattr(problem, "kind", None) for problem in problems}
    if not kinds <= {"planted", "real"}:
        raise InputError(
            "`problems` must come from problems.suite, problems.planted or problems.real"
        )
    if len(kinds) > 1:
        raise InputError("planted problems and real labels are scored differently: run them apart")
    keys = pd.DataFrame([problem.key() for problem in problems])
    if keys.duplicated().any():
        twice = keys[keys.duplicated()].iloc[0].to_dict()
        raise InputError(f"a problem is listed twice, and would count twice: {twice}")
    return keys
