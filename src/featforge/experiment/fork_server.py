"""A process that imports the libraries once, and forks for each local job that `launch.py` sends.

It stays in the run's process group, so Ctrl-C and a kill of the whole run reach every script. If it
can't start or dies, jobs run their scripts themselves.
"""

import gc
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any

from featforge.experiment import launch

# None of these runs a user's code, so each job still imports that afresh.
_IMPORTED = (
    *("seaborn", "sklearn.ensemble", "sklearn.neighbors", "featforge.augment.estimators"),
    *("featforge.augment.variants", "featforge.experiment.running", "featforge.experiment.stages"),
)


@contextmanager
def fork_server() -> Iterator[None]:
    """Serve the jobs that are started within the block, unless another server already does."""
    with ExitStack() as stack:
        # Only Linux's libraries survive a fork.
        if sys.platform == "linux" and not os.environ.get(launch.SERVER):
            with suppress(OSError):  # such as a temporary folder too deep for a socket's name
                _start(stack)
        yield


def _start(stack: ExitStack) -> None:
    # Only this user can enter the folder.
    address = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "jobs")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            pass_fds=[listener.fileno()],
            env=os.environ | dict.fromkeys(launch.THREAD_VARIABLES, "1"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    stack.enter_context(server)
    os.environ[launch.SERVER] = address
    stack.callback(os.environ.pop, launch.SERVER, None)


def _import_libraries() -> None:
    from numba.core.registry import cpu_target

    for name in _IMPORTED:
        import_module(name)
    cpu_target.target_context.refresh()  # what Numba imports before it loads its first kernel
    gc.freeze()


def _accept(listener: socket.socket) -> socket.socket:
    """Return each connection in a process of its own. The server ends when its input closes."""
    with listener:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            connection, _ = listener.accept()
            if os.fork() == 0:
                return connection
            connection.close()
            _reap(os.WNOHANG)
    _reap(0)
    os._exit(0)


def _reap(options: int) -> None:
    """Collect the children that have ended, so that their CPU time counts as the run's."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _attend(connection: socket.socket) -> dict[str, Any]:
    """Return the request in yet another process, while this one waits to report how that ends."""
    with connection:
        streams = socket.recv_fds(connection, 1, 3)[1]
        with connection.makefile("rb") as lines:
            request = json.loads(lines.readline())
        connection.sendall(b"started\n")
        if script := os.fork():
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            threading.Thread(target=_kill_on_hang_up, args=(connection, script)).start()
            code = os.waitstatus_to_exitcode(os.waitpid(script, 0)[1])
            with suppress(OSError):
                connection.sendall(b"%d\n" % code)
            os._exit(0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    return request


def _kill_on_hang_up(connection: socket.socket, script: int) -> None:
    with suppress(OSError):
        connection.recv(1)
    os.kill(script, signal.SIGKILL)


def main(descriptor: str) -> None:
    """Serve. All that follows `_attend` happens in a job's own process."""
    launch.trim_overheads()
    _import_libraries()
    request = _attend(_accept(socket.socket(fileno=int(descriptor))))
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    tempfile.tempdir = None
    import_module("numpy.random").seed()  # or a user's unseeded code would draw alike in each job
    launch.run_here(request["arguments"])


if __name__ == "__main__":
    main(*sys.argv[1:])
