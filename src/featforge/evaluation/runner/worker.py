"""The process in which a selector runs, so that its crash or hang ends nothing else.

Each request is an entry to load, or a task and seeds for the entry that was loaded last.
"""

import os
import random
import sys
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

import featforge
from featforge._errors import InputError
from featforge.evaluation.runner.chooser import chooser
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.isolation import Failure
from featforge.selection.contract import Choice, Given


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
                task, seeds = request
                answer = [_timed(choose, task, seed) for seed in seeds]
        except BaseException as error:  # a selector may even call sys.exit
            answer = _failure(error)
        connection.send(answer)


def _print_to(log: str | None) -> None:
    """Redirect the descriptors, which compiled code and child processes write to as well."""
    if log is not None:
        with open(log, "ab") as stream:
            os.dup2(stream.fileno(), 1)
            os.dup2(stream.fileno(), 2)


def _timed(choose: Callable[[Given, int], Choice], task: Given, seed: int) -> tuple[Choice, float]:
    # For selectors that draw from the global generators.
    random.seed(seed)
    np.random.seed(seed)
    start = time.process_time()
    choice = choose(task, seed)
    return choice, time.process_time() - start


def _failure(error: BaseException) -> Failure:
    traceback.print_exception(error)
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
