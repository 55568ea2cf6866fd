"""Starting the process that selectors run in, waiting for its answers, and ending it."""

import math
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from multiprocessing import Pipe
from typing import Any

import psutil

from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.needs import Needs
from featforge.evaluation.runner.runs import Failure
from featforge.evaluation.runner.watching import Findings

LOADING_SECONDS = 300  # allowed beyond the time limit for imports and a first compilation
# It leads the worker's process group, and ends the group when its input closes. That happens
# however this process ends, and whatever the worker is stuck in.
_KEEPER = ("/bin/sh", "-c", "read never; kill -9 0")


class Worker:
    """A child process for selectors, started when needed. Use it in a `with` block.

    Built-in selectors share one, which spares them their imports. A user's code gets its own,
    and `needs` has all that it had used by its last answer.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._loaded: Entry | None = None
        self.needs: Needs = {}

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def run(self, entry: Entry, work: Any, log: str | None) -> Any:
        """Return the answer to `work`, or a `Failure`. The selector prints to the file `log`."""
        if entry != self._loaded and (failure := self.load(entry, log)):
            return failure
        answer = self._ask(entry, (log, work), entry.time_limit)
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
        if failure := self._ask(entry, (log, entry), limit):
            self.stop()
            return failure
        self._loaded = entry
        return None

    def stop(self) -> None:
        """End the process and every one that it started."""
        process, self._process, self._loaded = self._process, None, None
        if process is None:
            return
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
        self._findings.file.close()

    def _start(self, log: str | None) -> None:
        self._connection, theirs = Pipe()
        self._findings = Findings()
        self._keeper = subprocess.Popen(_KEEPER, stdin=subprocess.PIPE, process_group=0)
        descriptors = [theirs.fileno(), self._findings.file.fileno()]
        # -P: a user's selectors.py or random.py in the working folder must not replace Python's.
        python = [sys.executable, "-P", "-u", "-X", "faulthandler"]
        with theirs, ExitStack() as stack:
            self._process = subprocess.Popen(
                [*python, "-m", f"{__package__}.worker", *map(str, descriptors)],
                pass_fds=descriptors,
                process_group=self._keeper.pid,
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context(open(log, "ab")) if log else 2,
                stderr=subprocess.STDOUT,
            )

    def _ask(self, entry: Entry, request: Any, time_limit: float | None) -> Any:
        answer = self._wait_for(request, time_limit)
        self.needs = self._findings.needs() if entry.targets() else {}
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
