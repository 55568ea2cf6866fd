"""The stamp that each job leaves in `jobs/`: its settings' digest, its files, and what it cost.

Snakemake goes by modification times, which a copy loses and a truncated file passes. A stamp tells
it of the rest. No result is kept in one, so losing it costs only a job that reads the cache.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from featforge._cache import checksum, read_json, write_json
from featforge._files import write_text
from featforge.experiment.rows import as_csv

FORMAT = 1
_USAGE = ("seconds", "cpu_seconds", "memory_mb", "attempt")
_CHECKSUM_BYTES = 200_000  # A larger file is known by its size, since there are gigabytes of them.


class Stamp:
    """The stamp of one job, under the settings whose digest is `key`."""

    def __init__(self, results: Path, rule: str, name: str, key: str) -> None:
        self.results = results
        self.path = results / "jobs" / rule / f"{name}.json"
        self._head = {"format": FORMAT, "rule": rule, "name": name, "key": key}

    def read(self) -> dict[str, Any]:
        """Return its content, which is empty unless it was made with these settings."""
        stamp = read_json(self.path) or {}
        return stamp if stamp.get("key") == self._head["key"] else {}

    def holds(self) -> bool:
        """Say whether the job has finished, and the files that it read and wrote are unchanged."""
        stamp = self.read()
        files = stamp.get("files", {}).items()
        return "finished" in stamp and all(is_as(self.results / name, was) for name, was in files)

    def newest_time(self) -> float:
        """Return the latest modification time of the job's files, under whatever settings."""
        files = (self.results / name for name in (read_json(self.path) or {}).get("files", ()))
        return max((path.stat().st_mtime for path in files if path.is_file()), default=0)

    def is_since(self, moment: float) -> bool:
        """Say whether the job has started since then."""
        return self.path.is_file() and self.path.stat().st_mtime >= moment

    def notes(self, kind: str) -> list[Any]:
        """Return the "failures" or the "warnings" that the job's script handed back."""
        return self.read().get("notes", {}).get(kind, [])

    def write(self, **content: Any) -> None:
        """Replace it."""
        write_json(self.path, self._head | content, indent=1)

    def finish(self, files: Iterable[Path], /, **content: Any) -> None:
        """Record that the job is done, with those of its files that are in the results folder."""
        inside = [path for path in files if path.is_relative_to(self.results)]
        marks = {path.relative_to(self.results).as_posix(): _mark(path) for path in inside}
        self.write(**content | {"finished": datetime.now(UTC).isoformat(), "files": marks})


def is_as(path: Path, mark: int | str) -> bool:
    """Say whether a file has the size or the checksum that a stamp holds for it."""
    if not path.is_file():
        return False
    return mark == (path.stat().st_size if isinstance(mark, int) else checksum(path))


def write_usage(results: Path) -> None:
    """Write jobs.csv: the time and memory of every job that has finished."""
    stamps = map(read_json, sorted((results / "jobs").rglob("[!.]*.json")))
    rows = [
        [stamp["rule"], stamp["name"], stamp["finished"], *map(stamp["usage"].get, _USAGE)]
        for stamp in stamps
        if stamp and "usage" in stamp and stamp["rule"] != "record_run"
    ]
    write_text(results / "jobs.csv", as_csv([("rule", "job", "finished", *_USAGE), *rows]))


def _mark(path: Path) -> int | str:
    size = path.stat().st_size
    return size if size > _CHECKSUM_BYTES else checksum(path)
