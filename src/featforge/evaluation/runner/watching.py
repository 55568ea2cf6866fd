"""Finding a selector's needs, by watching what its process opens.

The worker appends each finding to a file at once, so that a crash or a hang loses none.
"""

import json
import os
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import source_from_cache
from itertools import chain
from pathlib import Path
from typing import Any

from featforge.evaluation.runner.needs import Needs, installed, state

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/", "/usr/bin/", "/lib/")
_PYTHON = (*(f"{sysconfig.get_path(name)}/" for name in ("stdlib", "scripts")), sys.executable)
_NOT_THE_USERS = (*_SYSTEM, *_PYTHON, f"{Path(__file__).parents[2]}/")
_KERNEL_CACHE = (".nbi", ".nbc")
_WRITING = os.O_WRONLY | os.O_RDWR
# Audit events, with the place of the argument that names a file, or a command.
_OPENING = {"open": 0, "import": 1, "ctypes.dlopen": 0, "sqlite3.connect": 0}
_STARTING = {"subprocess.Popen": 1, "os.system": 0}


def package_of(path: str) -> str:
    """Return the top-level module that a file is part of, if it is in an installed package."""
    _, installed, rest = path.replace("/dist-packages/", "/site-packages/").rpartition(
        "/site-packages/"
    )
    return rest.partition("/")[0].partition(".")[0] if installed else ""


def is_the_users(path: str) -> bool:
    """Say whether a file is part of neither Python, the system nor an installed package."""
    return not (path.startswith(_NOT_THE_USERS) or package_of(path))


class Watcher:
    """In the worker: tells of each file and package that is used from now on."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._folder = descriptor, os.getcwd()
        self._told: dict[tuple[str, str], str] = {}
        self._handed: set[str] = set()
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
        """Tell a program's outputs from its inputs, now that it has run."""
        for path in filter(self._is_fresh, self._handed):
            self._tell("wrote", self._need(path))
        self._handed.clear()

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if (event in _OPENING or event in _STARTING) and not hasattr(self._thread, "busy"):
            self._thread.busy = True  # A checksum opens its file too.
            try:
                with suppress(OSError, TypeError, ValueError):  # as for a descriptor
                    if event in _STARTING:
                        self._started(arguments[_STARTING[event]])
                    else:
                        writing = event == "open" and arguments[2] & _WRITING
                        self._opened(os.fsdecode(arguments[_OPENING[event]]), writing)
            finally:
                del self._thread.busy

    def _started(self, command: Any) -> None:
        listed = [command] if isinstance(command, str | bytes) else command
        whole = list(map(os.fsdecode, listed))
        for word in (*whole, *" ".join(whole).split()):
            if os.path.isfile(path := os.path.abspath(word)) and is_the_users(path):
                if ("read", self._need(path)) not in self._told:
                    self._handed.add(path)
                self._opened(path, writing=False)

    def _opened(self, path: str, writing: bool) -> None:
        path = os.path.abspath(source_from_cache(path) if "__pycache__" in path else path)
        if package := package_of(path):
            self._tell("imported", package)
        elif is_the_users(path) and not path.endswith(_KERNEL_CACHE):
            need = self._need(path)
            if writing or (("read", need) not in self._told and self._is_fresh(path)):
                self._tell("wrote", need)
            elif ("wrote", need) not in self._told and not _is_special(path):
                self._tell("read", need, state(f"file {path}"))

    def _is_fresh(self, path: str) -> bool:
        is_data = os.path.isfile(path) and not path.endswith(".py")
        return is_data and self._since <= os.stat(path).st_ctime <= time.time()

    def _need(self, path: str) -> str:
        return f"file {os.path.relpath(path, self._folder)}"

    def _tell(self, verb: str, name: str, found: str = "") -> None:
        if self._told.get((verb, name)) != found:
            self._told[verb, name] = found
            os.write(self._descriptor, f"{json.dumps([verb, name, found])}\n".encode())


class Findings:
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
        providers = _providers(installed())
        names = (providers.get(name, []) for verb, name, _ in told if verb == "imported")
        for need in (f"package {name}" for name in chain(["featforge"], *names)):
            if (
                need not in self._packages
            ):  # An upgrade doesn't reach a worker that has imported it.
                self._packages[need] = state(need)
        return self._packages | {name: files[name] for name in files.keys() - written}


def _is_special(path: str) -> bool:
    """Reading a pipe would take its content away. A missing file is a need like any other."""
    return os.path.exists(path) and not os.path.isfile(path)


@cache
def _providers(unless_it_changes: object) -> Mapping[str, list[str]]:
    return metadata.packages_distributions()
