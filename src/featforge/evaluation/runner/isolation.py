"""Starting the process that selectors run in, waiting for its answers, and ending it."""

import math
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from multiprocessing import Pipe
from typing import Any

import psutil

from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.runs import Failure

LOADING_SECONDS = 300  # allowed beyond the time limit for imports and a first compilation


class Worker:
    """A child process for selectors, started when needed. Use it in a `with` block.

    Built-in selectors share one, which spares them their imports. A user's code gets its own.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._loaded: Entry | None = None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def run(self, entry: Entry, work: Any, log: str | None) -> Any:
        """Return the answer to `work`, or a `Failure`. The selector prints to the file `log`."""
        if entry != self._loaded and (failure := self.load(entry, log)):
            return failure
        answer = self._ask((log, work), entry.time_limit)
        if isinstance(answer, Failure) and answer.status != "error":
            self.stop()
        return answer

    def load(self, entry: Entry, log: str | None) -> Failure | None:
        """Import a selector, or say why that failed."""
        if self._loaded and (entry.targets() or self._loaded.targets()):
            self.stop()
        if self._process is None:
            self._start(log)
        limit = entry.time_limit and entry.time_limit + LOADING_SECONDS
        if failure := self._ask((log, entry), limit):
            self.stop()
            return failure
        self._loaded = entry
        return None

    def stop(self) -> None:
        """End the process and every one that it started."""
        if self._process is None:
            return
        if self._process.poll() is None:
            children = psutil.Process(self._process.pid).children(recursive=True)
            self._process.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        self._process.wait()
        self._connection.close()
        self._process = self._loaded = None

    def _start(self, log: str | None) -> None:
        self._connection, theirs = Pipe()
        # -P: a user's selectors.py or random.py in the working folder must not replace Python's.
        python = [sys.executable, "-P", "-u", "-X", "faulthandler"]
        with theirs, ExitStack() as stack:
            self._process = subprocess.Popen(
                [*python, "-m", f"{__package__}.worker", str(theirs.fileno()), str(os.getpid())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context(open(log, "ab")) if log else 2,
                stderr=subprocess.STDOUT,
            )

    def _ask(self, request: Any, time_limit: float | None) -> Any:
        assert self._process is not None
        with suppress(EOFError, ConnectionError):
            self._connection.send(request)
            deadline = time.monotonic() + (time_limit or math.inf)
            # Its own children can hold the pipe open after it has died, so watch it too.
            while not self._connection.poll(0.05) and self._process.poll() is None:
                if time.monotonic() > deadline:
                    return Failure("timeout", f"passed its time limit of {time_limit:g} s")
            if self._connection.poll():
                return self._connection.recv()
        code = self._process.wait()
        if code >= 0:
            return Failure("crashed", f"its process ended with exit code {code}")
        return Failure("crashed", f"killed by signal {-code} ({signal.strsignal(-code)})", -code)
