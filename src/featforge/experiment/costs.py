"""What jobs are expected to cost, from measurements on the seven datasets.

These figures order the jobs, size the requests to a scheduler and feed `featforge plan`. No
result depends on them.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from featforge.evaluation.runner.entries import Entry

START_SECONDS = 3  # importing the libraries and loading the kernels
UNKNOWN_SECONDS = 20  # a guess for a selector that is not built in, on one table


class Cost(NamedTuple):
    """One job's CPU time on one thread, peak memory and files."""

    seconds: float
    memory_mb: float
    disk_mb: float


def augmentation(shape: tuple[int, int], variant: str, search: Mapping[str, Any]) -> Cost:
    """Estimate making one variant."""
    rows, columns = shape
    seconds = 0.0
    if "generations" in search:
        individuals = search["population_size"] * search["generations"]
        runs = columns if variant == "gprfc" else _groups(columns)
        per_row = 3.5e-8 if variant == "gprfc" else 7e-8
        slowdown = 100 if search["engine"] == "gplearn" else 1
        seconds = runs * individuals * rows * per_row * slowdown
    cells = rows * _width(columns, variant)
    return Cost(START_SECONDS + seconds, 400 + rows * 0.1 + cells * 1e-4, cells * 8e-6)


def evaluation(shape: tuple[int, int], variants: Sequence[str], entries: Sequence[Entry]) -> Cost:
    """Estimate running and scoring some selectors on the original and its variants."""
    rows, columns = shape
    widths = [_width(columns, variant) for variant in ("original", *variants)]
    seconds = sum(_selection(entry, rows, width) for entry in entries for width in widths)
    memory = 600 + rows**2 * 2e-5 + rows * sum(widths) * 1e-4
    disk = sum(entry.repeats for entry in entries) * sum(widths) * 4e-5
    return Cost(2 * START_SECONDS + seconds, memory, disk)


def audit(shape: tuple[int, int], variants: Sequence[str]) -> Cost:
    """Estimate auditing the created columns of some variants."""
    rows, columns = shape
    cells = rows * sum(_width(columns, variant) - columns for variant in variants)
    return Cost(START_SECONDS + cells * 1e-4, 400 + cells * 1e-4, 0)


def storage(shape: tuple[int, int], variants: Sequence[str], seeds: int) -> Cost:
    """Estimate a dataset's store and its share of the merged files."""
    disk = seeds * sum(_width(shape[1], variant) for variant in ("original", *variants)) * 2e-3
    return Cost(1 + disk / 5, 200 + 4 * disk, disk)


def _groups(columns: int) -> int:
    return columns // min(5, max(2, columns // 4))


def _width(columns: int, variant: str) -> int:
    created = {"original": 0, "trimmed": 0, "gprfc": 5 * columns}
    return columns + created.get(variant, 10 * _groups(columns))


def _selection(entry: Entry, rows: int, width: float) -> float:
    pairs, cells = rows**2, rows * width
    per_repeat = {
        "ranking": cells * width * 2e-7 + pairs * width * 1e-8,
        "sfs": pairs * width**2 * 7e-11,
        "sbs": pairs * width**2 * 5e-11,
        "sffs": pairs * width**2 * 2e-10,
        "sfbs": pairs * width**2 * 2e-10,
        "jmi": cells * width * 2e-8,
        "l1svc": cells * 1e-5,
        "tree": cells * 5e-7,
        "all_columns": 0,
        "true_sources": 0,
    }
    return entry.repeats * per_repeat.get(entry.target, UNKNOWN_SECONDS)
