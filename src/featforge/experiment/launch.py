"""Start a rule's script: `python -m featforge.experiment.launch SCRIPT THREADS ARGUMENTS`.

Importing the libraries takes longer than most jobs. So a local run has a fork server, which has
imported them once, and this process asks it to run the script. It then stands in for the script:
it ends as the script does, and killing it kills the script. With no server, it runs the script.
"""

import atexit
import gc
import io
import json
import os
import runpy
import signal
import socket
import sys
import time
from contextlib import suppress

SERVER = "FEATFORGE_FORK_SERVER"
STARTED = "FEATFORGE_JOB_STARTED"
THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"),
)
_succeeded = False


def trim_overheads() -> None:
    """Shorten this process's imports and its exit. Call it before any library is loaded."""
    gc.set_threshold(50_000)  # or the collector goes through the libraries again and again
    atexit.register(_skip_teardown)  # Those registered later run first.


def _skip_teardown() -> None:
    """Exit without freeing every object, once the files that are still open have been written."""
    if not _succeeded:
        return
    for each in (*gc.get_objects(), sys.stdout, sys.stderr):
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()
    os._exit(0)


def run_here(arguments: list[str]) -> None:
    """Run a script in this process."""
    global _succeeded
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")
    _succeeded = True


def run_in_server(address: str, arguments: list[str]) -> int | None:
    """Return the script's exit code, or None if the server is gone and has not started it."""
    request = {"arguments": arguments, "folder": os.getcwd(), "environment": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as server, server.makefile("rb") as answers:
        try:
            server.connect(address)
            socket.send_fds(server, [b"\n"], [0, 1, 2])
            server.sendall(json.dumps(request).encode() + b"\n")
            if not answers.readline():
                return None
        except OSError:
            return None
        # Ctrl-C reaches the script too, and the job isn't over until that has tidied up.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return int(answers.readline() or -signal.SIGKILL)


def main(arguments: list[str]) -> None:
    """Run a script, in the server if it can."""
    threads = arguments[1]
    os.environ[STARTED] = str(time.time() - time.process_time())
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, threads))
    address = os.environ.pop(SERVER, None)
    # Libraries fix their number of threads as they load, and the server's have one.
    code = run_in_server(address, arguments) if address and threads == "1" else None
    if code is not None:
        sys.exit(code if code >= 0 else 128 - code)  # as a shell reports a signal
    trim_overheads()
    run_here(arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
