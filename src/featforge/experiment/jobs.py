"""One step of an experiment, and how to tell that it is done.

A finished job leaves a stamp in the results folder: a digest of everything that its result
depends on, and a list of the files that it wrote. Modification times play no part, so results can
be touched, copied or cloned without becoming stale or being made again.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from featforge._files import write_text

FORMAT = 1

Stamp = dict[str, Any]


def digest(value: Any) -> str:
    """Return a short digest of settings that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def checksum(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_json(path: Path) -> Any:
    """Return a JSON file's content, or None if it isn't there."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    """Write a JSON file, whole or not at all."""
    write_text(path, json.dumps(content, indent=indent, ensure_ascii=False) + "\n")


@dataclass(eq=False)
class Job:
    """One run of a rule's script.

    Parameters
    ----------
    results : Path
        The results folder.
    rule : str
        The rule, which is also its script's name.
    name : str
        Tells the job from the rule's others. It is used as a relative path.
    spec : dict
        The settings and algorithm versions that the result depends on.
    needs : sequence of Job
        The jobs whose files this one reads.
    seconds, memory_mb, disk_mb : float
        What it is expected to cost.
    time_limit : float
        Seconds that the config allows it, where that is more than can be predicted.
    """

    results: Path
    rule: str
    name: str
    spec: dict[str, Any]
    needs: Sequence["Job"] = ()
    seconds: float = 10
    memory_mb: float = 500
    disk_mb: float = 0
    time_limit: float = 0
    attempt: int = field(default=1, init=False)
    threads: int = field(default=1, init=False)
    _written: list[Path] = field(default_factory=list, init=False, repr=False)

    # Rules that write gigabytes have their files checked by size alone.
    bulky: ClassVar[bool] = False

    @cached_property
    def key(self) -> str:
        """A digest of the job's settings and of all that comes before it."""
        return digest([self.rule, self.spec, [need.key for need in self.needs]])

    @property
    def log(self) -> Path:
        """Where the script's output goes."""
        return self.results / "logs" / self.rule / f"{self.name}.{self.key}.log"

    @property
    def stamp_path(self) -> Path:
        """Where the stamp is kept."""
        return self.results / "jobs" / self.rule / f"{self.name}.json"

    @property
    def error_path(self) -> Path:
        """Where the message of a failed attempt is kept."""
        return self.log.with_suffix(".error")

    def stamp(self) -> Stamp | None:
        """Return the stamp, provided that it was made with these settings."""
        stamp = read_json(self.stamp_path)
        return stamp if stamp and stamp["key"] == self.key else None

    def is_done(self) -> bool:
        """Say whether the job's files are all there and up to date."""
        stamp = self.stamp()
        if stamp is None or not self._follows_needs(stamp):
            return False
        return all(self._mark(self.results / name) == mark for name, mark in stamp["files"].items())

    def is_intact(self, name: Path) -> bool:
        """Say whether one of the job's files is there and up to date."""
        mark = (self.stamp() or {}).get("files", {}).get(name.as_posix())
        return mark is not None and mark == self._mark(self.results / name)

    def files(self) -> list[Path]:
        """Return the files that the job wrote."""
        return [self.results / name for name in (self.stamp() or {}).get("files", ())]

    def notes(self) -> dict[str, Any]:
        """Return what the job's script handed back."""
        return (self.stamp() or {}).get("notes", {})

    def failures(self) -> list[dict[str, Any]]:
        """Return the selectors' failures that the job turned into status rows."""
        return self.notes().get("failures", [])

    def output(self, name: str | Path) -> Path:
        """Declare a file that is about to be written, relative to the results folder."""
        # The stamp stands until now, so that a job that is stopped early spoils nothing.
        self.stamp_path.unlink(missing_ok=True)
        self._written.append(self.results / name)
        return self.results / name

    def finish(self, notes: dict[str, Any], usage: dict[str, Any]) -> None:
        """Write the stamp."""
        stamp = {
            "format": FORMAT,
            "rule": self.rule,
            "name": self.name,
            "key": self.key,
            "finished": datetime.now(UTC).isoformat(),
            "after": [(need.stamp() or {}).get("finished") for need in self.needs],
            "files": {
                path.relative_to(self.results).as_posix(): self._mark(path)
                for path in self._written
            },
            "usage": usage,
            "notes": notes,
        }
        write_json(self.stamp_path, stamp, indent=1)

    def forget(self, *, failures_only: bool = False) -> None:
        """Make the job run again. Its files stay until new ones replace them."""
        self.stamp_path.unlink(missing_ok=True)

    def _mark(self, path: Path) -> int | str | None:
        if not path.is_file():
            return None
        return path.stat().st_size if self.bulky else checksum(path)

    def _follows_needs(self, stamp: Stamp | None) -> bool:
        """Say whether nothing upstream has been redone since. It may have been deleted."""
        for place, need in enumerate(self.needs):
            theirs = read_json(need.stamp_path)
            if theirs and theirs["key"] != need.key:
                return False
            if theirs and stamp and theirs["finished"] != stamp["after"][place]:
                return False
            if not need._follows_needs(theirs):
                return False
        return True


def with_needs(jobs: Iterable[Job]) -> list[Job]:
    """Return the jobs and all that come before them, once each, earliest first."""
    return list(_walk(jobs, set(), skip_done=False))


def pending(jobs: Iterable[Job]) -> list[Job]:
    """Return what would have to run to finish the jobs, earliest first."""
    return list(_walk(jobs, set(), skip_done=True))


def _walk(jobs: Iterable[Job], seen: set[Job], *, skip_done: bool) -> Iterator[Job]:
    for job in jobs:
        if job not in seen:
            seen.add(job)
            if not (skip_done and job.is_done()):
                yield from _walk(job.needs, seen, skip_done=skip_done)
                yield job
