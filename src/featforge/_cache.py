"""The cache in a result's `work/` folder, which keeps what is costly under a digest of its causes.

Snakemake deletes a job's outputs before it runs, and runs it again on slight grounds. Each script
looks here first, so neither loses anything.
"""

import hashlib
import json
import platform
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from featforge import __version__
from featforge._files import write_text

#: Entries that can be read back from finished results, by their names in the cache.
Stored = dict[str, Callable[[], Any]]
_PACKAGES = (
    *("numpy", "scipy", "pandas", "scikit-learn", "lightgbm"),
    *("numba", "gplearn", "snakemake"),
)


class Cache:
    """JSON values by name. One that is damaged counts as missing.

    `stored` is looked in for what the folder lacks.
    """

    def __init__(
        self, results: Path, stored: Mapping[str, Callable[[], Any]] | None = None
    ) -> None:
        self.folder = results / "work"
        self.stored = stored or {}

    def __contains__(self, name: str) -> bool:
        return name in self.stored or (self.folder / name).is_file()

    def get(self, name: str) -> Any:
        """Return an entry, or None."""
        found = read_json(self.folder / name)
        return self.stored[name]() if found is None and name in self.stored else found

    def put(self, name: str, value: Any) -> None:
        """Keep an entry."""
        write_json(self.folder / name, value)

    def fetch(self, name: str, make: Callable[[], Any]) -> Any:
        """Return an entry, having made and kept it if it was missing."""
        if (value := self.get(name)) is None:
            self.put(name, value := make())
        return value

    def drop(self, pattern: str) -> None:
        """Delete the entries that match a glob."""
        for path in self.folder.glob(pattern):
            path.unlink()

    def refill(self) -> None:
        """Move the stored entries into the folder, before a job replaces the files they are in."""
        for name, load in self.stored.items():
            if read_json(self.folder / name) is None and (value := load()) is not None:
                self.put(name, value)
        self.stored = {}


def digest(value: Any) -> str:
    """Return a short digest of settings that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def checksum(content: Path | str) -> str:
    """Return the SHA-256 of a file, or of a text."""
    if isinstance(content, str):
        return hashlib.sha256(content.encode()).hexdigest()
    with content.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_json(path: Path) -> Any:
    """Return a JSON file's content, or None if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    """Write a JSON file, whole or not at all."""
    write_text(path, json.dumps(content, indent=indent, ensure_ascii=False) + "\n")


def package_versions() -> dict[str, Any]:
    """Return the versions of the software, for a run's record."""
    versions = {"featforge": __version__, "python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):  # A job's conda environment has no Snakemake.
            versions[package] = metadata.version(package)
    return versions
