"""The files that a run's report has, for a workflow that names them before they exist.

Paths are relative to the results folder. Nothing heavy is imported here.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

TABLE_FORMATS = ("csv", "md", "tex")
REAL_TABLES = (
    *("overview", "leaderboard", "verdicts", "summary", "ranks", "wins", "datasets", "failures"),
    *("grid", "audit", "audit_columns", "formulas", "settings"),
)
PLANTED_TABLES = ("leaderboard", "grid", "redundancy", "pairs", "own_verdicts", "failures")
PLANTED_FIGURES = ("leaderboard", "redundancy", "time")
# In a workflow run, the planted problems' tables and figures have this folder to themselves.
PLANTED = "planted/"
OVERVIEW = "figures/overview/leaderboard"
CRITICAL_DIFFERENCE = "figures/overview/critical_difference"
MAPPINGS = "figures/figure1_mappings"
REPORT = "report.html"


class DatasetStems(NamedTuple):
    """A dataset's figures, without their suffixes."""

    paper: str  # in the first paper's layout
    supplement: str
    curves: str  # of the metric against subset size
    columns: str  # the created ones


def dataset_stems(dataset: str) -> DatasetStems:
    """Return the stems of a dataset's figures."""
    names = dataset, f"{dataset}_supplement", f"curves/{dataset}", f"columns/{dataset}"
    return DatasetStems(*(f"figures/{name}" for name in names))


def dataset_files(dataset: str, formats: Iterable[str]) -> list[str]:
    """Return the files of a dataset's figures."""
    return files(dataset_stems(dataset), formats)


def overview_files(
    formats: Iterable[str], *, real: bool = True, planted: bool = False
) -> list[str]:
    """Return the figures that span a run with real labels, planted problems or both."""
    stems = [OVERVIEW, CRITICAL_DIFFERENCE, MAPPINGS] if real else []
    stems += [f"figures/{PLANTED}{name}" for name in PLANTED_FIGURES if planted]
    return files(stems, formats)


def table_files(*, real: bool = True, planted: bool = False) -> list[str]:
    """Return the tables of a run with real labels, planted problems or both."""
    names = ["claims", "table2", *REAL_TABLES] if real else ["claims"]
    names += [f"{PLANTED}{name}" for name in PLANTED_TABLES if planted]
    return files([f"tables/{name}" for name in names], TABLE_FORMATS)


def files(stems: Sequence[str], formats: Iterable[str]) -> list[str]:
    """Return each stem in each format."""
    return [f"{stem}.{suffix}" for suffix in formats for stem in stems]


def clashing_datasets(datasets: Iterable[str]) -> list[str]:
    """Return the datasets whose figure would overwrite another figure."""
    names = list(datasets)
    taken = {MAPPINGS, *(dataset_stems(name).supplement for name in names)}
    return [name for name in names if dataset_stems(name).paper in taken]
