"""What a rule's script does around its own work: its log, its cost, the cache and its attempts."""

import errno
import gc
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featforge._cache import Cache, digest, write_json
from featforge._errors import InputError
from featforge._files import write_text
from featforge.evaluation.entries import Entry
from featforge.evaluation.needs import joined
from featforge.evaluation.worker import Worker, peak_mb
from featforge.experiment.datasets import slug
from featforge.experiment.store import (
    TidyRows,
    cost_of,
    cost_rows,
    failed_rows,
    kept_rows,
    needs_of,
)

if TYPE_CHECKING:
    from featforge.evaluation.selecting import Selection
    from featforge.problems.problem import Problem

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def record_path(log: str) -> Path:
    """Return the file beside a job's log that has its cost, or its error. It decides nothing."""
    return Path(log).with_suffix(".json")


@contextmanager
def running(snakemake: Any) -> Iterator["Job"]:
    """Print to the job's log, and record how it ends. Enter this before importing any library."""
    os.environ["NUMBA_NUM_THREADS"] = os.environ["LOKY_MAX_CPU_COUNT"] = str(snakemake.threads)
    gc.set_threshold(50_000)  # or the collector goes through the libraries again and again
    job, log, terminal = Job(snakemake), snakemake.log[0], os.dup(2)
    try:
        with open(log, "ab") as stream:
            os.dup2(stream.fileno(), 1)
            os.dup2(stream.fileno(), 2)
        write_json(record_path(log), {})
        print(f"{snakemake.rule}, attempt {job.attempt}", flush=True)
        with job.worker:
            yield job
        write_json(record_path(log), job.record())
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _DISK_FULL:
            error.filename = error.filename or log
            os.write(terminal, f"Error: {error}\n".encode())  # A full disk leaves the log empty.
        with suppress(OSError):
            write_json(record_path(log), {"error": str(error)})
        if isinstance(error, InputError | OSError):
            sys.exit(f"Error: {error}")
        raise
    gc.freeze()  # which spares the exit a last collection


class Job:
    """One run of a script."""

    def __init__(self, snakemake: Any) -> None:
        self.results = Path("results", snakemake.config["run"])
        self.cache, self.worker = Cache(self.results), Worker()
        self.attempt = int(snakemake.resources.get("attempt", "#1").lstrip("#"))
        self._attempts = snakemake.config["attempts"]
        self._began = time.time() - time.process_time()
        self._spared, self._cost_is_known = 0.0, True
        self._warnings: list[str] = []

    def recipe(self, name: str, evolve: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Return the cache's entry for a recipe, having evolved it if there was none."""
        if kept := self.cache.get(name):
            self._spare(kept["notes"].get("seconds"))
            return kept
        print("Evolving", flush=True)
        return self.cache.fetch(name, evolve)

    def text(self, name: str, make: Callable[[], str]) -> str:
        """Return a table that the cache keeps as text, having made it if there was none."""
        if name in self.cache:
            self._spare(None)
        return self.cache.fetch(name, make)

    def rows(self, name: str, make: Callable[[], TidyRows]) -> TidyRows:
        """Return the cache's rows, having made them if there were none whose needs hold."""
        if rows := kept_rows(self.cache, name):
            self._spare(cost_of(rows))
            return rows
        before = self._cpu_seconds()
        rows = make()
        self.worker.stop()  # A process's time is known once it has ended.
        self.cache.put(name, rows := rows | cost_rows(self._cpu_seconds() - before))
        return rows

    def select(self, entry: Entry, problem: "Problem", name: str, folder: str) -> "Selection":
        """Return the selection or the failure that the cache has, or else select.

        A selector that is killed fails the job, so that it is tried again with more memory.
        """
        from featforge.evaluation.selecting import kept_selection

        # A failure stands only until the time limit changes.
        failed = f"{name}.{digest(entry.time_limit)}.failed.json"
        kept = kept_selection(self.cache, f"{name}.json") or kept_selection(self.cache, failed)
        if kept:
            runs = kept["repeats"]
            runs = runs[:1] if runs and runs[0].get("certain") else runs
            self._spare(sum(run["seconds"] for run in runs))
            return kept
        print(f"Selecting: {name}", flush=True)
        selection = self._select(entry, problem, name, self.results / _log(entry, folder))
        if selection["status"] != "ok":
            self.cache.put(failed, [selection])
        return selection

    def outcome(
        self, entries: Sequence[Entry], rows: Sequence[TidyRows], folder: str
    ) -> dict[str, Any]:
        """Return what is known of some selectors only once they have run: needs and failures."""
        failures = [
            {"selector": entry.name, "log": _log(entry, folder)}
            | {"dataset": row.get("dataset") or f"problems planted in {row['table']}"}
            | {"status": row["status"], "message": row["message"]}
            for entry, own in zip(entries, rows, strict=True)
            for row in failed_rows(own)
        ]
        return {"needs": joined(map(needs_of, rows)), "failures": failures}

    @contextmanager
    def passing_on_warnings(self) -> Iterator[None]:
        """Have the warnings of the block, such as of a missing glyph, reach the console."""
        with warnings.catch_warnings(record=True) as caught:
            yield
        for each in caught:
            print(f"{each.category.__name__}: {each.message}")
        self._warnings += [str(w.message) for w in caught if issubclass(w.category, UserWarning)]

    def record(self) -> dict[str, Any]:
        """Return what its work cost, counting what it took from the cache as it was first made."""
        return {
            "finished": datetime.now(UTC).isoformat(),
            "seconds": round(time.time() - self._began + self._spared, 2),
            "cpu_seconds": round(self._cpu_seconds(), 2),
            "memory_mb": round(peak_mb(os.getpid()) + self.worker.peak_mb),
            "attempt": self.attempt,
            "reused": self._spared > 0 or not self._cost_is_known,
            "cost_is_known": self._cost_is_known,
            "warnings": list(dict.fromkeys(self._warnings)),
        }

    def _spare(self, seconds: float | None) -> None:
        self._spared += seconds or 0
        self._cost_is_known &= seconds is not None

    def _cpu_seconds(self) -> float:
        return time.process_time() + sum(os.times()[2:4]) + self._spared

    def _select(self, entry: Entry, problem: "Problem", name: str, log: Path) -> "Selection":
        from featforge.evaluation.selecting import select, unfinished, was_killed

        attempt, attempts = self.attempt, self._attempts
        log.parent.mkdir(parents=True, exist_ok=True)
        # A scheduler kills the whole job, which leaves nobody to write the status row. So the
        # last attempt leaves a mark, and the job is started once more to find it.
        mark = self.cache.folder / f"{name}.last-attempt"
        if attempt > attempts and mark.exists():
            message = f"the job was killed in each of {attempts} attempts, for time or memory"
            write_text(log, f"{message}\n")
            return unfinished("crashed", message) | {"needs": entry.named_files()}
        mark.unlink(missing_ok=True)
        if attempt >= attempts:
            write_text(mark, "")
        # Our own selectors are spared a second process and its imports, until one has failed.
        trusted = attempt == 1 < attempts and not (entry.targets() or entry.time_limit)
        worker, output = None if trusted else self.worker, str(log.absolute())
        selection = select(
            entry, problem, self.cache, name=f"{name}.json", worker=worker, log=output
        )
        mark.unlink(missing_ok=True)
        if was_killed(selection) and attempt < attempts:
            cause = f"{entry.name}: {selection['message']}"
            raise ChildProcessError(f"{cause} (attempt {attempt} of {attempts})")
        return selection


def texts(files: Mapping[str, str]) -> dict[str, str]:
    """Return the text of each variant's recipe, given its file."""
    return {variant: Path(path).read_bytes().decode() for variant, path in files.items()}


def _log(entry: Entry, folder: str) -> str:
    """Return where a selector's own output and tracebacks go, within the results folder."""
    return f"logs/selectors/{folder}/{slug(entry.name)}.log"
