"""Files that several processes share: whole writes, locks, and where things are kept."""

import errno
import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

# 524 is the kernel's own "not supported", which some Cray home folders give. NFS without its lock
# service gives ENOLCK.
_NO_FLOCK = (524, errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` once the block has succeeded."""
    target = Path(path)
    # The suffix stays, for writers that choose their format by it.
    scratch = target.with_name(f".partial-{uuid.uuid4().hex}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        if error.filename not in (None, scratch, str(scratch)):
            raise
        raise OSError(error.errno, error.strerror or str(error), str(target)) from error
    finally:
        if scratch.exists():
            scratch.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text with its line ends as they are, whole or not at all."""
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def file_lock(
    path: str | os.PathLike[str], *, wait: bool = True, longest_hold: float | None = None
) -> AbstractContextManager[Any]:
    """Take a lock, for use in `with`. The thread that holds it may take it again.

    If another holds it and `wait` is false, this raises `filelock.Timeout`, whose `lock_file` names
    the file. Without `flock` the lock is a file, PATH.held, which a killed process leaves behind.
    That is taken over once it is `longest_hold` seconds old.
    """
    from filelock import FileLock, SoftFileLock, Timeout  # slow to import, and few jobs need it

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


def workflow_folder() -> Path:
    """Return the folder that holds the Snakefile: the installed copy, or the checkout."""
    package = Path(__file__).parent
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


def cache_folder(name: str, root: str | None = None) -> Path:
    """Make the folder `name` in `root` or the user's cache, or else among the temporary files."""
    try:
        return _writable(Path(root or user_cache_path("featforge"), name))
    except (OSError, RuntimeError):
        # Compute nodes often mount the home folder read-only, and a container may have none.
        return _writable(_private_folder() / name)


def _private_folder() -> Path:
    """Make a temporary folder that only this user can write to, the same one each time."""
    if not hasattr(os, "getuid"):  # Windows gives each user a temporary folder.
        return Path(tempfile.gettempdir())
    folder = _writable(Path(tempfile.gettempdir(), f"featforge-{os.getuid()}"))
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user: set TMPDIR to another folder")
    return folder


def _writable(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder
