"""What a user's selection depended on, as a compiler's dependency file lists it.

A selection is used again only while each of its needs is in the state that it was in then.
"""

import ast
import hashlib
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata

#: The state of each "file PATH" and "package NAME": a checksum, a version, or "" if it is missing.
Needs = dict[str, str]
CHANGED = "changed during the run"


def state(need: str) -> str:
    """Return the state that a need is in now."""
    kind, _, name = need.partition(" ")
    try:
        if kind == "package":
            return _version(name, installed())
        found = os.stat(name)
        return _checksum(os.path.abspath(name), found.st_ctime_ns, found.st_size)
    except (OSError, ValueError, metadata.PackageNotFoundError):
        return ""


def hold(needs: Mapping[str, str]) -> bool:
    """Say whether nothing has changed."""
    return all(state(need) == was for need, was in needs.items())


def joined(each: Iterable[Mapping[str, str]]) -> Needs:
    """Return the needs of several selections. One that they disagree on is `CHANGED`."""
    every: Needs = {}
    for needs in each:
        every |= {
            need: was if every.get(need, was) == was else CHANGED for need, was in needs.items()
        }
    return dict(sorted(every.items()))


def changed(needs: Mapping[str, str]) -> list[str]:
    """Name the files and packages that joined needs disagree on."""
    return [need.partition(" ")[2] for need, was in needs.items() if was == CHANGED]


def installed() -> tuple[int, ...]:
    """Return something that changes when any package is installed or removed."""
    folders = (folder for folder in sys.path if folder.endswith("-packages"))
    return tuple(os.stat(folder).st_mtime_ns for folder in folders if os.path.isdir(folder))


@cache
def _version(package: str, unless_it_changes: object) -> str:
    return metadata.version(package)


@cache
def _checksum(path: str, *unless_it_changes: int) -> str:
    with open(path, "rb") as stream:
        if path.endswith(".py"):
            with suppress(SyntaxError, ValueError):  # Comments and layout don't count.
                code = ast.unparse(ast.parse(stream.read()))
                return hashlib.sha256(code.encode()).hexdigest()[:16]
            stream.seek(0)
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
