"""One run at a time in a folder. Snakemake's own lock lets in one that makes other files."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from filelock import Timeout

from featforge._errors import InputError
from featforge._files import file_lock


def lock(results: Path) -> AbstractContextManager[Any]:
    """Take the lock, for use in `with`, or refuse at once."""
    (results / "work").mkdir(parents=True, exist_ok=True)
    try:
        return file_lock(results / "work" / "run.lock", wait=False)
    except Timeout:
        raise InputError(
            f"another run is using {results}/. Wait for it, or choose another `run`. "
            "If it was killed, add --unlock to the command once"
        ) from None


def unlock(results: Path) -> None:
    """Remove what a killed run leaves on a file system without `flock`."""
    (results / "work" / "run.lock.held").unlink(missing_ok=True)
