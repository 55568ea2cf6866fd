"""What a rule's script does around its own work: its log, its cost, the cache and its attempts."""

import errno
import gc
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property, partial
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
    as_csv,
    failed_rows,
    kept_rows,
    needs_of,
    records_of,
)

if TYPE_CHECKING:
    from featforge.augment.recipe import Recipe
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
    """One run of a script. Its rule's param `cached` names its work in the cache."""

    def __init__(self, snakemake: Any) -> None:
        self.results = Path("results", snakemake.config["run"])
        self.cache, self.worker = Cache(self.results), Worker()
        self.attempt = int(snakemake.resources.get("attempt", "#1").lstrip("#"))
        self._snakemake, self._cached = snakemake, snakemake.params.get("cached")
        self._began = time.time() - time.process_time()
        self._spared, self._cost_is_known = 0.0, True
        self._warnings: list[str] = []

    @cached_property
    def recipes(self) -> dict[str, str]:
        """The text of each variant's recipe, from the rule's input."""
        files = zip(self._cached.recipes, self._snakemake.input.recipes, strict=True)
        return {variant: Path(file).read_bytes().decode() for variant, file in files}

    def write_recipe(self, evolve: Callable[[], tuple["Recipe", Any]], **row: Any) -> None:
        """Write a recipe, and a row with its notes. `evolve` gives both, if the cache doesn't."""
        if made := self.cache.get(self._cached):
            self._spare(made["notes"].get("seconds"))
        else:
            from featforge.augment.recipe.format import to_json

            print("Evolving", flush=True)
            recipe, notes = evolve()
            self.cache.put(self._cached, made := {"recipe": to_json(vars(recipe)), "notes": notes})
        output = self._snakemake.output
        write_text(output.recipe, made["recipe"])
        write_json(Path(output.row), {"cached": self._cached, **row, "notes": made["notes"]})

    def text(self, make: Callable[[], str]) -> str:
        """Return a table that the cache keeps as text, having made it if there was none."""
        if self._cached in self.cache:
            self._spare(None)
        return self.cache.fetch(self._cached, make)

    def rows(self, name: str, make: Callable[[], TidyRows]) -> TidyRows:
        """Return the cache's rows, having made them if there were none whose needs hold."""
        if rows := kept_rows(self.cache, name):
            costs = records_of(rows.get("costs", ""))  # Releases before 0.3 kept none.
            self._spare(next((float(row["seconds"]) for row in costs), None))
            return rows
        before = self._cpu_seconds()
        rows = make()
        self.worker.stop()  # A process's time is known once it has ended.
        rows["costs"] = as_csv([("seconds",), (round(self._cpu_seconds() - before, 3),)])
        self.cache.put(name, rows)
        return rows

    def evaluate(self, score: Callable[[Entry], TidyRows]) -> dict[str, TidyRows]:
        """Return each selector's rows by their name, and write the outcome: needs and failures."""
        params, rows, failures = self._snakemake.params, {}, []
        for entry in params.selectors:
            name = self._cached.scores(entry, self.recipes)
            rows[name] = self.rows(name, partial(score, entry))
            failures += [
                {"selector": entry.name, "log": self._log(entry)}
                | {"dataset": row.get("dataset") or f"problems planted in {row['table']}"}
                | {"status": row["status"], "message": row["message"]}
                for row in failed_rows(rows[name])
            ]
        outcome = {"needs": joined(map(needs_of, rows.values())), "failures": failures}
        write_json(Path(self._snakemake.output.outcome), outcome | {"key": params.needs})
        return rows

    def select(self, entry: Entry, problem: "Problem", which: str | int) -> "Selection":
        """Return the selection or the failure that the cache has, or else select.

        `which` is the problem's variant, or its place if it is planted. A selector that is killed
        fails the job, so that it is tried again with more memory.
        """
        from featforge.evaluation.selecting import kept_selection

        name = self._cached.selection(entry, which, self.recipes)
        # A failure stands only until the time limit changes.
        failed = f"{name}.{digest(entry.time_limit)}.failed.json"
        kept = kept_selection(self.cache, f"{name}.json") or kept_selection(self.cache, failed)
        if kept:
            runs = kept["repeats"]
            runs = runs[:1] if runs and runs[0].get("certain") else runs
            self._spare(sum(run["seconds"] for run in runs))
            return kept
        print(f"Selecting: {name}", flush=True)
        selection = self._select(entry, problem, name)
        if selection["status"] != "ok":
            self.cache.put(failed, [selection])
        return selection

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

    def _log(self, entry: Entry) -> str:
        """Return where a selector's own output and tracebacks go, within the results folder."""
        return f"logs/selectors/{self._cached.folder}/{slug(entry.name)}.log"

    def _select(self, entry: Entry, problem: "Problem", name: str) -> "Selection":
        from featforge.evaluation.selecting import select, unfinished, was_killed

        attempt, attempts = self.attempt, self._snakemake.config["attempts"]
        log = (self.results / self._log(entry)).absolute()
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
        worker = None if trusted else self.worker
        selection = select(entry, problem, self.cache, f"{name}.json", worker, str(log))
        mark.unlink(missing_ok=True)
        if was_killed(selection) and attempt < attempts:
            cause = f"{entry.name}: {selection['message']}"
            raise ChildProcessError(f"{cause} (attempt {attempt} of {attempts})")
        return selection
