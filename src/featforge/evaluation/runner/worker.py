"""The process in which a selector runs, so that its crash or hang ends nothing else.

Each request is an entry to load, or a table and seeds for the entry that was loaded last.
"""

import os
import sys
import traceback
from multiprocessing.connection import Connection
from typing import Any

from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.runs import failure_of, runner
from featforge.evaluation.runner.watching import Watcher


def serve(connection: Connection, findings: int) -> None:
    """Answer the parent's requests until it hangs up."""
    watcher = None
    while True:
        try:
            log, request = connection.recv()
        except EOFError:
            return
        answer: Any = None
        if watcher:
            watcher.begin()
        try:
            _print_to(log)
            if isinstance(request, Entry):
                watcher = Watcher(findings) if request.targets() else None
                run = runner(request)
            else:
                answer = run(*request)
        except BaseException as error:  # a selector may even call sys.exit
            traceback.print_exception(error)
            answer = failure_of(error)
        if watcher:
            watcher.end()
        connection.send(answer)


def _print_to(log: str | None) -> None:
    """Redirect the descriptors, which compiled code and child processes write to as well."""
    if log is not None:
        with open(log, "ab") as stream:
            os.dup2(stream.fileno(), 1)
            os.dup2(stream.fileno(), 2)


if __name__ == "__main__":
    requests, findings = map(int, sys.argv[1:])
    del sys.argv[1:]
    os.set_inheritable(requests, False)
    serve(Connection(requests), findings)
