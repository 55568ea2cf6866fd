"""Running selectors in processes of their own, and keeping each selection as soon as it is made."""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

from featforge._cache import Cache
from featforge._errors import InputError
from featforge.benchmarking.run import rows_of
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.isolation import Worker
from featforge.evaluation.runner.needs import Needs, changed, joined
from featforge.evaluation.scoring import Row
from featforge.evaluation.selecting import Selection, forget, select
from featforge.problems.problem import Problem

_THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


class Isolated:
    """An `Execute` that does only what earlier ones in the same folder have not.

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
            forget(self._cache, entry)
        os.environ.update({f"{library}_NUM_THREADS": "1" for library in _THREADS})
        pool = ThreadPoolExecutor(self._jobs)
        try:
            with threadpool_limits(1):
                yield from pool.map(
                    lambda b: rows_of(entries, b, self._select, self._cache), batches
                )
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
        selection = select(entry, problem, self._cache, worker=worker, log=log)
        with self._lock:
            self.counts["reused" if selection.get("reused") else "made"] += 1
            needs = self._needs[entry.name] = joined([self._needs[entry.name], selection["needs"]])
        if edited := changed(needs):
            raise InputError(
                f"{edited[0]} changed during the run, so {entry.name}'s rows would mix two "
                "versions. Run the command again: it keeps what still holds"
            )
        return selection


def check_loads(entries: Sequence[Entry]) -> None:
    """Refuse a selector that can't even be imported, before anything costly starts."""
    for entry in {entry.target: entry for entry in entries if entry.targets()}.values():
        entry.check_installed()
        with Worker() as worker:
            if failure := worker.load(entry, os.devnull):
                raise InputError(f"{entry.target}: {failure.message}")
