"""The process in which a selector runs, so that its crash or hang ends nothing else.

Each request is an entry to load, or a table and seeds for the entry that was loaded last.
"""

import os
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection
from typing import Any

from featforge.evaluation.runner.chooser import chooser
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.runs import failure_of, timed_runs


def serve(connection: Connection) -> None:
    """Answer the parent's requests until it hangs up."""
    while True:
        try:
            log, request = connection.recv()
        except EOFError:
            return
        answer: Any = None
        try:
            _print_to(log)
            if isinstance(request, Entry):
                choose = chooser(request)
            else:
                answer = timed_runs(choose, *request)
        except BaseException as error:  # a selector may even call sys.exit
            traceback.print_exception(error)
            answer = failure_of(error)
        connection.send(answer)


def _print_to(log: str | None) -> None:
    """Redirect the descriptors, which compiled code and child processes write to as well."""
    if log is not None:
        with open(log, "ab") as stream:
            os.dup2(stream.fileno(), 1)
            os.dup2(stream.fileno(), 2)


def _end_with(parent: int) -> None:
    """Don't outlive a parent that was killed outright."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    descriptor, parent = map(int, sys.argv[1:])
    del sys.argv[1:]
    os.set_inheritable(descriptor, False)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    serve(Connection(descriptor))
