"""Selecting in a job, so that nothing finished is lost or made twice."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featforge._cache import digest
from featforge._files import write_text
from featforge.evaluation.entries import Entry
from featforge.evaluation.needs import joined
from featforge.evaluation.worker import Worker
from featforge.experiment.datasets import slug
from featforge.experiment.rows import Piece, failed_rows, needs_of
from featforge.experiment.running import Call

if TYPE_CHECKING:
    from featforge.evaluation.selecting import Selection
    from featforge.problems.problem import Problem


class Attempts:
    """Keeps each selection or failure in the cache, and gives a killed selector another try."""

    def __init__(self, call: Call, worker: Worker, attempts: int) -> None:
        self.call, self.worker, self.attempts = call, worker, attempts
        self._made = 0

    def select(self, entry: Entry, problem: "Problem", name: str) -> "Selection":
        """Return the selection that is kept under a name, or else make it."""
        from featforge.evaluation.selecting import kept_selection

        cache = self.call.cache
        # A failure stands only until the time limit changes.
        done, failed = f"{name}.json", f"{name}.{digest(entry.time_limit)}.failed.json"
        selection = kept_selection(cache, done) or kept_selection(cache, failed)
        if selection is None:
            print(f"Selecting: {name}", flush=True)
            self._made += 1
            selection = self._attempt(entry, problem, done, cache.folder / f"{name}.last-attempt")
            if selection["status"] != "ok":
                cache.put(failed, [selection])
        return selection

    def notes(self, entries: Sequence[Entry], pieces: Sequence[Piece]) -> dict[str, Any]:
        """Return what the job's stamp keeps of each selector's rows."""
        failures = [
            {"selector": entry.name, "log": self._log(entry).as_posix()}
            | {"dataset": row.get("dataset") or f"problems planted in {row['table']}"}
            | {"status": row["status"], "message": row["message"]}
            for entry, piece in zip(entries, pieces, strict=True)
            for row in failed_rows(piece)
        ]
        needs = joined(map(needs_of, pieces))
        if "FEATFORGE_CONDA" in os.environ:  # Snakemake would check its own environment's packages.
            needs = {need: was for need, was in needs.items() if need.startswith("file ")}
        return {"failures": failures, "needs": list(needs.items()), "made": [self._made]}

    def _log(self, entry: Entry) -> Path:
        """Return where a selector's own output and tracebacks go, within the results folder."""
        return Path("logs", "selectors", self.call.job.folder, f"{slug(entry.name)}.log")

    def _attempt(self, entry: Entry, problem: "Problem", name: str, mark: Path) -> "Selection":
        from featforge.evaluation.selecting import select, unfinished, was_killed

        attempt, log = self.call.attempt, (self.call.results / self._log(entry)).absolute()
        log.parent.mkdir(parents=True, exist_ok=True)
        # A scheduler kills the whole job, which leaves nobody to write the status row. So the
        # last attempt leaves a mark, and the job is started once more to find it.
        if attempt > self.attempts and mark.exists():
            message = f"the job was killed in each of {self.attempts} attempts, for time or memory"
            write_text(log, f"{message}\n")
            return unfinished("crashed", message) | {"needs": entry.named_files()}
        mark.unlink(missing_ok=True)
        if attempt >= self.attempts:
            write_text(mark, "")
        # Our own selectors are spared a second process and its imports, until one has failed.
        trusted = attempt == 1 < self.attempts and not (entry.targets() or entry.time_limit)
        worker = None if trusted else self.worker
        selection = select(entry, problem, self.call.cache, name=name, worker=worker, log=str(log))
        mark.unlink(missing_ok=True)
        if was_killed(selection) and attempt < self.attempts:
            raise ChildProcessError(
                f"{entry.name}: {selection['message']} (attempt {attempt} of {self.attempts})"
            )
        return selection
