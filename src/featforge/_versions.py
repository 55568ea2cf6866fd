"""Which software made a result."""

import platform
from contextlib import suppress
from importlib import metadata
from typing import Any

from featforge import __version__

_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "gplearn", "snakemake")


def package_versions() -> dict[str, Any]:
    """Return the versions of the software, for a run's record."""
    versions = {"featforge": __version__, "python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):  # A job's conda environment has no Snakemake.
            versions[package] = metadata.version(package)
    return versions
