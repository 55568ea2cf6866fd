"""The files that reporting writes, for a workflow that must name them before they exist."""

from collections.abc import Iterable

FIGURE_FORMATS = ("pdf", "png", "svg")
TABLE_FORMATS = ("csv", "md", "tex")
TABLES = ("table2", "summary", "leaderboard", "verdicts", "ranks", "audit", "claims")
MAPPINGS = "figure1_mappings"
REPORT = "report.html"


def dataset_stems(dataset: str) -> tuple[str, str]:
    """Return the names of a dataset's figure and its supplement, without suffixes."""
    return dataset, f"{dataset}_supplement"


def dataset_files(dataset: str, formats: Iterable[str]) -> list[str]:
    """Return what `draw_dataset` writes, relative to the results folder."""
    return [f"figures/{stem}.{suffix}" for suffix in formats for stem in dataset_stems(dataset)]


def mappings_files(formats: Iterable[str]) -> list[str]:
    """Return what `draw_mappings` writes, relative to the results folder."""
    return [f"figures/{MAPPINGS}.{suffix}" for suffix in formats]


def table_files() -> list[str]:
    """Return what `write_tables` writes, relative to the results folder."""
    return [f"tables/{name}.{suffix}" for name in TABLES for suffix in TABLE_FORMATS]


def clashing_datasets(datasets: Iterable[str]) -> list[str]:
    """Return the datasets whose figure would overwrite another figure."""
    names = list(datasets)
    taken = {MAPPINGS, *(dataset_stems(name)[1] for name in names)}
    return [name for name in names if name in taken]
