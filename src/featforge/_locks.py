"""A lock between processes, on file systems with `flock` and without."""

import errno
import os
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, SoftFileLock, Timeout

# 524 is the kernel's own "not supported", which some Cray home folders give. NFS without its lock
# service gives ENOLCK.
_NO_FLOCK = (524, errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


def file_lock(
    path: str | os.PathLike[str], *, wait: bool = True, longest_hold: float | None = None
) -> AbstractContextManager[Any]:
    """Take a lock, for use in `with`. The thread that holds it may take it again.

    If another holds it and `wait` is false, this raises `filelock.Timeout`, whose `lock_file` names
    the file. Without `flock` the lock is a file, PATH.held, which a killed process leaves behind.
    That is taken over once it is `longest_hold` seconds old.
    """
    try:
        # filelock's own fallback waits for ever for a holder that died on another machine.
        native = FileLock(path, is_singleton=True, fallback_to_soft=False)
        return native.acquire(timeout=-1 if wait else 0)
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
    marker = Path(f"{os.fspath(path)}.held")
    lock = SoftFileLock(marker, is_singleton=True)
    while True:
        with suppress(FileNotFoundError):
            age = time.time() - marker.stat().st_mtime
            if longest_hold is not None and age > longest_hold and not lock.is_locked:
                marker.unlink()
        try:
            return lock.acquire(timeout=1 if wait else 0)
        except Timeout:
            if not wait:
                raise
