"""Running selectors in processes of their own, and keeping each row as soon as it is made."""

import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from threadpoolctl import threadpool_limits

from featforge._errors import InputError
from featforge.benchmarking.result import BenchmarkResult
from featforge.benchmarking.run import gather, rivals, with_progress
from featforge.evaluation.evaluate import Row, evaluate
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.isolation import Worker
from featforge.problems.planting.problem import PlantedProblem
from featforge.problems.planting.sequence import PLANTED_VERSION

_THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


def run_resumably(
    entries: Sequence[Entry], problems: Sequence[PlantedProblem], folder: Path, jobs: int
) -> BenchmarkResult:
    """Do as `benchmark` does, skipping what an earlier call finished in `folder`."""
    stored, baselines = rivals(entries, problems)
    journal = _Journal([*entries, *baselines], folder)
    waiting = [index for index, problem in enumerate(problems) if journal.missing(problem)]
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in _THREADS})
    pool = ThreadPoolExecutor(jobs)
    try:
        with threadpool_limits(1):
            done = pool.map(lambda index: journal.finish(problems[index]), waiting)
            for _ in with_progress(done, len(problems), initial=len(problems) - len(waiting)):
                pass
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        journal.close()
    return gather(map(journal.finish, problems), stored)


def check_loads(entries: Sequence[Entry]) -> None:
    """Refuse a user's selector that can't even be imported, before anything costly starts."""
    for entry in entries:
        if entry.role == "user":
            with Worker() as worker:
                if failure := worker.load(entry, os.devnull):
                    raise InputError(f"{entry.target}: {failure.message}")


class _Journal:
    """The rows made so far, one a line, under a key that changes with the selector's code."""

    def __init__(self, entries: Sequence[Entry], folder: Path) -> None:
        self._entries = [(entry, entry.fingerprint()) for entry in entries]
        self._path, self._log = folder / "progress.jsonl", str(folder.resolve() / "selectors.log")
        self._workers: dict[tuple[int, str], Worker] = {}
        self._lock, self._closed = threading.Lock(), False
        self._rows: dict[str, Row] = {}
        folder.mkdir(parents=True, exist_ok=True)
        self._path.touch()
        for line in self._path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # a kill can cut the last line short
                key, row = json.loads(line)
                if row["status"] == "ok":  # a failure is tried again
                    self._rows[key] = row

    def missing(self, problem: PlantedProblem) -> dict[str, Entry]:
        """Return the selectors that have no row for this problem yet, by key."""
        return {key: entry for key, entry in self._keys(problem).items() if key not in self._rows}

    def finish(self, problem: PlantedProblem) -> list[Row]:
        """Return a problem's rows, making those that are missing."""
        for key, entry in self.missing(problem).items():
            # The built-ins share a process, which spares them their imports.
            owner = (threading.get_ident(), entry.name if entry.role == "user" else "")
            row = evaluate(entry, problem, self._workers.setdefault(owner, Worker()), self._log)
            with self._lock, self._path.open("a", encoding="utf-8") as stream:
                if self._closed:
                    raise InterruptedError("the benchmark was stopped")
                stream.write(f"\n{json.dumps([key, row])}")
                self._rows[key] = row
        return [self._rows[key] for key in self._keys(problem)]

    def close(self) -> None:
        """End the selectors' processes, and keep no row of a selector that this interrupts."""
        with self._lock:
            self._closed = True
        for worker in list(self._workers.values()):
            worker.stop()

    def _keys(self, problem: PlantedProblem) -> dict[str, Entry]:
        place = [problem.name, problem.twin, PLANTED_VERSION]
        return {json.dumps([entry.name, code, *place]): entry for entry, code in self._entries}
