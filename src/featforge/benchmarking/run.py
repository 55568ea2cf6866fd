"""`benchmark`, which runs selectors in this process, and `Isolated`, which the command uses."""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from featforge._cache import Cache, package_versions
from featforge._errors import InputError
from featforge.benchmarking.result import BenchmarkResult
from featforge.benchmarking.stored import stored_rows
from featforge.evaluation.entries import Entry, baselines, beside
from featforge.evaluation.needs import Needs, changed, joined
from featforge.evaluation.scoring import Row, evaluate
from featforge.evaluation.selecting import Selection, select
from featforge.evaluation.worker import Worker
from featforge.problems.designs import suite
from featforge.problems.problem import Problem
from featforge.selection.catalogue import BUILT_IN

#: Given selectors and batches of problems, it yields what `rows_of` gives for each batch.
Execute = Callable[[list[Entry], Iterable[list[Problem]]], Iterable[list[Row]]]
_THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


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
        By name: the name of a built-in or a rival, a class, an instance, or a function of
        ``(X, y)`` or ``(X, y, k)`` that returns positions or a mask. In a list, each goes by its
        own name.
    problems : sequence, optional
        From `problems.suite`, `problems.planted` or `problems.real`. By default, the suite's
        classification track. On a suite, its stored results are added.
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
    problems = suite() if problems is None else problems
    problems = problems if isinstance(problems, Sequence) else list(problems)
    entries = _entries(selectors, _kind(problems))

    def execute(entries: list[Entry], batches: Iterable[list[Problem]]) -> Iterator[list[Row]]:
        jobs = (delayed(_on_one_thread)(entries, batch) for batch in batches)
        return Parallel(n_jobs, return_as="generator")(jobs)

    return run(entries, problems, execute, verbose)


def run(
    entries: Sequence[Entry], problems: Sequence[Problem], execute: Execute, verbose: bool = True
) -> BenchmarkResult:
    """Return the rows of some selectors, beside the baselines and whatever is stored."""
    kind = _kind(problems)
    for entry in entries:
        entry.check_installed()
        if entry.target in BUILT_IN and kind not in BUILT_IN[entry.target].problems:
            planted = "planted" in BUILT_IN[entry.target].problems
            needs = "planted problems" if planted else "real labels, outside the suites"
            raise InputError(f"{entry.target} runs only on {needs}")
    keys, notes = _survey(problems)
    stored = stored_rows(problems)
    running = [*entries, *baselines(entries, kind, set(stored["selector"]))]
    stored = stored[~stored["selector"].isin([e.name for e in entries if e.is_as_shipped])]
    stored["selector"] = stored["selector"].map(lambda name: beside(name, entries))

    batches = _batches(keys, kind) if running else []
    done = execute(running, ([problems[place] for place in batch] for batch in batches))
    bar = {"unit": "problem", "smoothing": 0.02, "mininterval": 0.5, "disable": not verbose}
    rows = pd.DataFrame(
        [row for own in tqdm(done, "Selecting", len(batches), **bar) for row in own]
    )
    record = {
        "date": date.today().isoformat(),
        "versions": package_versions(),
        "limits": {e.name: e.time_limit for e in entries if e.time_limit},
        "stored": list(stored["selector"].unique()),
        "notes": notes,
    }
    scores = pd.concat([part for part in (rows, stored) if not part.empty], ignore_index=True)
    return BenchmarkResult(scores, record=record)


def rows_of(
    entries: Sequence[Entry],
    batch: Sequence[Problem],
    choose: Callable[[Entry, Problem], Selection] = select,
    cache: Cache | None = None,
) -> list[Row]:
    """Select and score. All selectors share a batch, so those that agree are scored once."""
    return [scored.row for entry in entries for scored in evaluate(entry, batch, choose, cache)]


def _on_one_thread(entries: Sequence[Entry], batch: Sequence[Problem]) -> list[Row]:
    # BLAS rounds differently on more threads, and `n_jobs` must not change a selection.
    with threadpool_limits(1):
        return rows_of(entries, batch)


def _batches(keys: Sequence[Row], kind: str) -> list[list[int]]:
    """Put the variants of one split together, since each is compared with the original."""
    splits = [n if kind != "real" else key | {"variant": ""} for n, key in enumerate(keys)]
    return [list(places) for _, places in groupby(range(len(keys)), splits.__getitem__)]


def _entries(selectors: Any, kind: str) -> list[Entry]:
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
            # Planted problems are independent, so another is worth more than another repeat.
            repeats = 1 if kind != "real" else None
            entries[name] = Entry.from_config(name, {"class": selector, "repeats": repeats})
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


def _kind(problems: Sequence[Problem]) -> str:
    if len(problems) == 0:
        raise InputError("there are no problems to run")
    if not hasattr(problems[0], "measure"):
        raise InputError(
            "`problems` must come from problems.suite, problems.planted or problems.real"
        )
    return problems[0].kind


def _survey(problems: Sequence[Problem]) -> tuple[list[Row], dict[str, list[str]]]:
    """Check the problems, and return their keys and what a reader should know of each table."""
    keys, kinds = [], set()
    notes: dict[str, list[str]] = {}
    for problem in problems:
        kinds.add(_kind([problem]))
        keys.append(key := problem.key())
        said = notes.setdefault(str(key.get("dataset") or key.get("table")), [])
        said += [note for note in problem.notes if note not in said]
    if len(kinds) > 1:
        raise InputError(
            "planted problems, a suite's real track and other real labels are each scored "
            "differently: run them apart"
        )
    if (twice := pd.DataFrame(keys).duplicated()).any():
        raise InputError(
            f"a problem is listed twice, and would count twice: {keys[twice.argmax()]}"
        )
    return keys, {table: said for table, said in notes.items() if said}


class Isolated:
    """An `Execute` that runs selectors in workers, and keeps each selection as soon as it is made.

    No watcher sees all that a user's code reads, so its selections serve only to finish a run that
    was stopped. Those of our own selectors are kept for good.

    `counts` then has how many selections were "reused" and how many were "made".
    """

    def __init__(self, folder: Path, jobs: int, force: bool = False) -> None:
        self.counts: Counter[str] = Counter()
        self._folder, self._jobs, self._force, self._cache = folder, jobs, force, Cache(folder)
        self._workers: dict[tuple[int, str], Worker] = defaultdict(Worker)
        self._needs: dict[str, Needs] = defaultdict(dict)
        self._lock, self._stopped = threading.Lock(), False

    def __call__(
        self, entries: list[Entry], batches: Iterable[list[Problem]]
    ) -> Iterator[list[Row]]:
        self._folder.mkdir(parents=True, exist_ok=True)
        for entry in entries if self._force else ():
            self._cache.drop(f"{_kept_in(entry)}/*.json")
        os.environ.update({f"{library}_NUM_THREADS": "1" for library in _THREADS})
        pool = ThreadPoolExecutor(self._jobs)
        try:
            with threadpool_limits(1):
                yield from pool.map(
                    lambda b: rows_of(entries, b, self._select, self._cache), batches
                )
            for entry in filter(_is_the_users, entries):
                self._cache.drop(f"{_kept_in(entry)}/*.json")
        finally:
            self._stopped = True
            pool.shutdown(wait=False, cancel_futures=True)
            for worker in list(self._workers.values()):
                worker.stop()

    def _select(self, entry: Entry, problem: Problem) -> Selection:
        if self._stopped:
            raise InterruptedError("the benchmark was stopped")
        # The built-ins share a process, which spares them their imports.
        worker = self._workers[threading.get_ident(), entry.name if entry.targets() else ""]
        log = str(self._folder.resolve() / "selectors.log")
        name = f"{_kept_in(entry)}/{problem.id}.json"
        selection = select(entry, problem, self._cache, name=name, worker=worker, log=log)
        with self._lock:
            self.counts["reused" if selection.get("reused") else "made"] += 1
            needs = self._needs[entry.name] = joined([self._needs[entry.name], selection["needs"]])
        if edited := changed(needs):
            raise InputError(
                f"{edited[0]} changed during the run, so {entry.name}'s rows would mix two "
                "versions. Run the command again: it keeps what still holds"
            )
        return selection


def _is_the_users(entry: Entry) -> bool:
    """A built-in selector or a rival counts as the user's if its parameters name any code."""
    return entry.role == "user" or bool(set(entry.targets()) - {entry.target})


def _kept_in(entry: Entry) -> str:
    return f"{'unfinished' if _is_the_users(entry) else 'selections'}/{entry.fingerprint()}"


def check_loads(entries: Sequence[Entry]) -> None:
    """Refuse a selector that can't even be imported, before anything costly starts."""
    for entry in {entry.target: entry for entry in entries if entry.targets()}.values():
        entry.check_installed()
        with Worker() as worker:
            if failure := worker.load(entry, os.devnull):
                raise InputError(f"{entry.target}: {failure.message}")
