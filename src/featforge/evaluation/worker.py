"""The process in which a selector runs, so that its crash or hang ends nothing else.

Each request is an entry to load, or a table and seeds for the entry that was loaded last.
"""

import math
import os
import re
import resource
import signal
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import psutil

import featforge
from featforge._errors import InputError
from featforge.evaluation.entries import Entry
from featforge.evaluation.needs import Needs, Watcher, WatchLog

LOADING_SECONDS = 300  # allowed beyond the time limit for imports and a first compilation
# It leads the worker's process group, and ends the group when its input closes. That happens
# however this process ends, and whatever the worker is stuck in.
_KEEPER = ("/bin/sh", "-c", "read never; kill -9 0")


class Failure(NamedTuple):
    """Why there is no answer."""

    status: str  # error, crashed or timeout
    message: str
    signal: int | None = None


def failure_of(error: BaseException) -> Failure:
    """Describe an error in one line, with the last place in the user's own code."""
    if isinstance(error, InputError):
        return Failure("error", str(error))
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    message = " ".join(f"{name}: {error}".split())[:500]
    libraries = (os.path.dirname(featforge.__file__), os.path.dirname(os.__file__), "<")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith(libraries) and "-packages" not in frame.filename:
            message += f" ({os.path.basename(frame.filename)}, line {frame.lineno})"
            break
    return Failure("error", message)


class Worker:
    """A child process for selectors, started when needed. Use it in a `with` block.

    Built-in selectors share one, which spares them their imports. A user's code gets its own,
    and `needs` has all that it had used by its last answer.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._loaded: Entry | None = None
        self.needs: Needs = {}
        self.peak_mb = 0.0

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def run(self, entry: Entry, work: Any, log: str) -> Any:
        """Return the answer to `work`, or a `Failure`. The selector prints to the file `log`."""
        if entry != self._loaded and (failure := self.load(entry, log)):
            return failure
        answer = self._request(entry, (log, work), entry.time_limit)
        if isinstance(answer, Failure) and answer.status != "error":
            self.stop()
        return answer

    def load(self, entry: Entry, log: str) -> Failure | None:
        """Import a selector, or say why that failed."""
        if self._loaded and (entry.targets() or self._loaded.targets()):
            self.stop()
        if self._process is None:
            self._start(log)
        limit = entry.time_limit and entry.time_limit + LOADING_SECONDS
        if failure := self._request(entry, (log, entry), limit):
            self.stop()
            return failure
        self._loaded = entry
        return None

    def stop(self) -> None:
        """End the process and every one that it started."""
        process, self._process, self._loaded = self._process, None, None
        if process is None:
            return
        self.peak_mb = max(self.peak_mb, peak_mb(process.pid))
        with suppress(psutil.Error):  # Some may have left the group.
            for child in (
                psutil.Process(process.pid).children(True) if process.poll() is None else ()
            ):
                with suppress(psutil.Error):
                    child.kill()
        self._keeper.communicate()
        process.kill()
        process.wait()
        self._connection.close()
        self._watched.file.close()

    def _start(self, log: str) -> None:
        self._connection, theirs = Pipe()
        self._watched = WatchLog()
        self._keeper = subprocess.Popen(_KEEPER, stdin=subprocess.PIPE, process_group=0)
        descriptors = [theirs.fileno(), self._watched.file.fileno()]
        # -P: a user's selectors.py or random.py in the working folder must not replace Python's.
        python = [sys.executable, "-P", "-u", "-X", "faulthandler"]
        with theirs, open(log, "ab") as output:
            self._process = subprocess.Popen(
                [*python, "-c", f"from {__name__} import serve; serve()", *map(str, descriptors)],
                pass_fds=descriptors,
                process_group=self._keeper.pid,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )

    def _request(self, entry: Entry, request: Any, time_limit: float | None) -> Any:
        answer = self._wait_for(request, time_limit)
        self.needs = self._watched.needs() if entry.targets() else {}
        return answer

    def _wait_for(self, request: Any, time_limit: float | None) -> Any:
        process = self._process
        assert process is not None
        with suppress(EOFError, ConnectionError):
            self._connection.send(request)
            deadline = time.monotonic() + (time_limit or math.inf)
            # Its own children can hold the pipe open after it has died, so watch it too.
            while not self._connection.poll(0.05) and process.poll() is None:
                if time.monotonic() > deadline:
                    return Failure("timeout", f"passed its time limit of {time_limit:g} s")
            if self._connection.poll():
                return self._connection.recv()
        code = process.wait()
        if code >= 0:
            return Failure("crashed", f"its process ended with exit code {code}")
        return Failure("crashed", f"killed by signal {-code} ({signal.strsignal(-code)})", -code)


def serve() -> None:
    """In the worker: answer the parent's requests until it hangs up."""
    from featforge.evaluation.calling import runner

    requests, watched = map(int, sys.argv[1:])
    del sys.argv[1:]
    os.set_inheritable(requests, False)
    connection, watcher = Connection(requests), None
    while True:
        try:
            log, request = connection.recv()
        except EOFError:
            return
        answer: Any = None
        if watcher:
            watcher.begin()
        try:
            with open(log, "ab") as stream:  # Compiled code and child processes print here too.
                os.dup2(stream.fileno(), 1)
                os.dup2(stream.fileno(), 2)
            if isinstance(request, Entry):
                watcher = Watcher(watched) if request.targets() else None
                run = runner(request)
            else:
                answer = run(*request)
        except BaseException as error:  # a selector may even call sys.exit
            traceback.print_exception(error)
            answer = failure_of(error)
        if watcher:
            watcher.end()
        connection.send(answer)


def peak_mb(pid: int) -> float:
    """Return the most memory that this process or a running child of it has held."""
    if sys.platform == "darwin":
        who = resource.RUSAGE_SELF if pid == os.getpid() else resource.RUSAGE_CHILDREN
        return resource.getrusage(who).ru_maxrss / 1e6
    # On Linux, getrusage starts a process's peak at its parent's.
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024 / 1e6
    return 0
