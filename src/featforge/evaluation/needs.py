"""What a user's selection depended on, as a compiler's dependency file lists it.

Its **needs** are the files that its process opened, the folders that it listed and the packages
that it imported. It is used again only while each is in the state that it was in then. An audit
hook finds them, so it misses what compiled code and other programs open.
"""

import ast
import hashlib
import json
import os
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import source_from_cache
from itertools import chain
from pathlib import Path
from typing import Any

from featforge._cache import digest

#: The state of each "file PATH", "listing PATH" and "package NAME", which is "" if it is missing.
Needs = dict[str, str]
CHANGED = "changed during the run"

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/", "/usr/bin/", "/lib/")
_PYTHON = (*(f"{sysconfig.get_path(name)}/" for name in ("stdlib", "scripts")), sys.executable)
_NOT_THE_USERS = (*_SYSTEM, *_PYTHON, f"{Path(__file__).parents[1]}/")
_KERNEL_CACHE = (".nbi", ".nbc")
# Audit events. Those that open a file have the place of the argument that names it.
_OPENING = {"open": 0, "import": 1, "ctypes.dlopen": 0, "sqlite3.connect": 0}
_LISTING = ("os.listdir", "os.scandir")
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC


def state(need: str) -> str:
    """Return the state that a need is in now."""
    kind, _, name = need.partition(" ")
    try:
        if kind == "package":
            return _version(name, installed())
        if kind == "listing":
            return digest(sorted(os.listdir(name)))
        if os.path.isdir(name):
            return digest({each: state(f"file {name}/{each}") for each in os.listdir(name)})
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
    # A selector may well add files to a folder that it lists.
    differing = (need.partition(" ") for need, was in needs.items() if was == CHANGED)
    return [name for kind, _, name in differing if kind != "listing"]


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


def package_of(path: str) -> str:
    """Return the top-level module that a file is part of, if it is in an installed package."""
    _, installed, rest = path.replace("/dist-packages/", "/site-packages/").rpartition(
        "/site-packages/"
    )
    return rest.partition("/")[0].partition(".")[0] if installed else ""


def is_the_users(path: str) -> bool:
    """Say whether a file is part of neither Python, the system nor an installed package."""
    is_system = path.startswith(_NOT_THE_USERS) and not path.startswith("/dev/shm/")
    return not (is_system or package_of(path))


class Watcher:
    """In the worker: logs each need as soon as it is seen, so that a crash or a hang loses none."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._folder = descriptor, os.getcwd()
        self._told: dict[tuple[str, str], str] = {}
        self._updatable: set[str] = set()
        self._thread = threading.local()
        self.begin()
        sys.dont_write_bytecode = True  # It goes by the second, so a quick edit could run stale.
        for module in list(sys.modules.values()):
            if package := package_of(getattr(module, "__dict__", {}).get("__file__") or ""):
                self._tell("imported", package)
        sys.addaudithook(self._hear)

    def begin(self) -> None:
        """Mark the start of a request. A data file that changes during one is its output."""
        self._since = time.time() - 0.02  # Files are dated by a coarser clock.

    def end(self) -> None:
        """Tell which of the files that were opened for both were written, and not only read."""
        for path in filter(self._is_fresh, self._updatable):
            self._tell("wrote", self._need(path))

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if (event in _OPENING or event in _LISTING) and not hasattr(self._thread, "busy"):
            self._thread.busy = True  # A checksum opens its file too.
            try:
                with suppress(OSError, TypeError, ValueError):  # as for a descriptor
                    if event in _OPENING:
                        flags = arguments[2] if event == "open" else os.O_RDONLY
                        self._opened(os.fsdecode(arguments[_OPENING[event]]), flags)
                    # Python's own search for modules lists every folder on its path.
                    elif "importlib" not in sys._getframe(1).f_code.co_filename:
                        self._listed(os.path.abspath(os.fsdecode(arguments[0] or ".")))
            finally:
                del self._thread.busy

    def _listed(self, folder: str) -> None:
        if is_the_users(f"{folder}/"):
            self._tell("listed", f"listing {os.path.relpath(folder, self._folder)}")

    def _opened(self, path: str, flags: int) -> None:
        path = os.path.abspath(source_from_cache(path) if "__pycache__" in path else path)
        if package := package_of(path):
            self._tell("imported", package)
        elif is_the_users(path) and not path.endswith(_KERNEL_CACHE):
            need = self._need(path)
            if flags & _WRITING or (("read", need) not in self._told and self._is_fresh(path)):
                self._tell("wrote", need)
            elif ("wrote", need) not in self._told and not _is_special(path):
                self._tell("read", need, state(f"file {path}"))
                if flags & os.O_RDWR:  # as np.memmap does by default
                    self._updatable.add(path)

    def _is_fresh(self, path: str) -> bool:
        is_data = os.path.isfile(path) and not path.endswith(".py")
        return is_data and self._since <= os.stat(path).st_ctime <= time.time()

    def _need(self, path: str) -> str:
        return f"file {os.path.relpath(path, self._folder)}"

    def _tell(self, verb: str, name: str, found: str = "") -> None:
        if self._told.get((verb, name)) != found:
            self._told[verb, name] = found
            os.write(self._descriptor, f"{json.dumps([verb, name, found])}\n".encode())


class WatchLog:
    """In the parent: reads what one worker's `Watcher` has told."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (it lives as long as the worker)
        self._packages: Needs = {}

    def needs(self) -> Needs:
        """Return all that the worker has read and imported, less the files that it wrote."""
        size = os.fstat(self.file.fileno()).st_size
        lines = os.pread(self.file.fileno(), size, 0).split(b"\n")[:-1]
        told = json.loads(b"[" + b",".join(lines) + b"]")
        written = {name for verb, name, _ in told if verb == "wrote"}
        files = {name: found for verb, name, found in told if verb == "read"}
        # As they are now, with whatever the selector has put there.
        files |= {name: state(name) for verb, name, _ in told if verb == "listed"}
        providers = _providers(installed())
        names = (providers.get(name, []) for verb, name, _ in told if verb == "imported")
        for need in (f"package {name}" for name in chain(["featforge"], *names)):
            # An upgrade doesn't reach a worker that has imported the package.
            if need not in self._packages:
                self._packages[need] = state(need)
        return self._packages | {name: files[name] for name in files.keys() - written}


def _is_special(path: str) -> bool:
    """Reading a pipe would take its content away. A missing file is a need like any other."""
    return os.path.exists(path) and not os.path.isfile(path)


@cache
def _providers(unless_it_changes: object) -> Mapping[str, list[str]]:
    return metadata.packages_distributions()
