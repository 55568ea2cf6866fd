"""Where caches go, also for a user who has no name or no writable home."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str, root: str | None = None) -> Path:
    """Make the folder `name` in `root` or the user's cache, or else among the temporary files."""
    try:
        return _writable(Path(root or user_cache_path("featforge"), name))
    except (OSError, RuntimeError):
        # Compute nodes often mount the home folder read-only, and a container may have none.
        return _writable(private_folder() / name)


def private_folder() -> Path:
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
