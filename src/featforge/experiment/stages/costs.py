"""What jobs are expected to cost, and what to ask a scheduler for.

Each variant and selector declares its own cost. This adds starting up, scoring and storing. The
figures order the jobs, size the requests and feed `featforge plan`. No result depends on them.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.entries import Entry
from featforge.experiment.datasets import Dataset
from featforge.selection.catalogue import BUILT_IN

CACHED_SECONDS = 0.4  # for a job that finds everything in the cache
START_SECONDS = 3  # importing the libraries and loading the kernels
UNKNOWN_SECONDS = 20  # a guess for a selector that is not built in, on one table
SHORT_SECONDS = 120  # A job expected to take less shares a submission with others.

_SNAKEMAKE_MB = 400  # A submission runs two Snakemake processes around the job.
_SLACK_SECONDS = 300  # for a cold kernel cache and a slow file system


class Cost(NamedTuple):
    """One job's CPU time on one thread, peak memory and files."""

    seconds: float
    memory_mb: float
    disk_mb: float
    #: Seconds that the config allows it, where that is more than can be predicted.
    allowed: float = 0
    #: The seconds that remain if its result is cached.
    overhead: float = CACHED_SECONDS

    @property
    def is_short(self) -> bool:
        """Whether the job is too short to be worth a submission of its own."""
        return max(self.seconds, self.allowed) < SHORT_SECONDS

    def request_mb(self, attempt: int, limits: Mapping[str, Any]) -> int:
        """Return half as much again as expected, doubled at each retry, up to the user's cap."""
        asked = math.ceil((1.5 * self.memory_mb + _SNAKEMAKE_MB) / 100) * 100 * 2 ** (attempt - 1)
        return math.ceil(min(asked, 1000 * (limits["memory_gb"] or math.inf)))

    def request_minutes(self, attempt: int, limits: Mapping[str, Any]) -> int:
        """Return twice as long as expected, tripled at each retry, up to the user's cap."""
        expected = (2 * self.seconds + _SLACK_SECONDS) * 3 ** (attempt - 1)
        asked = math.ceil(max(expected, self.allowed * attempt + _SLACK_SECONDS) / 60)
        return max(1, math.floor(min(asked, 60 * (limits["hours"] or math.inf))))

    def fitting(self, attempt: int, limits: Mapping[str, Any]) -> float:
        """Return how many such jobs can ask for their time together within the user's cap."""
        if not limits["hours"]:
            return math.inf
        return max(1, 60 * limits["hours"] // self.request_minutes(attempt, limits))


def augmentation(dataset: Dataset, variant: str) -> Cost:
    """Estimate making one variant, and writing its table."""
    declared, search = VARIANTS[variant], dataset.search(variant)
    seconds, memory = declared.cost(*dataset.shape, search)
    cells = dataset.shape[0] * _width(dataset, variant)
    writing = 1 + cells * 7e-6
    seconds += writing + (START_SECONDS if declared.evolves else 0)
    return Cost(seconds, max(memory, 200 + cells * 1e-4), cells * 8e-6, overhead=writing)


def evaluation(
    dataset: Dataset, entries: Sequence[Entry], chosen: Collection[tuple[str, str]] = ()
) -> Cost:
    """Estimate running and scoring selectors. `chosen` are the selector-variant pairs cached."""
    rows, limit = dataset.shape[0], dataset.settings["max_features"]
    widths = {variant: _width(dataset, variant) for variant in ("original", *dataset.variants)}
    seconds = sum(
        _scoring(entry, dataset, name)
        + (0 if (entry.name, name) in chosen else selection(entry, rows, width, limit))
        for entry in entries
        for name, width in widths.items()
    )
    cells = rows * sum(widths.values())
    memory = 350 + cells * 1e-4 + selection_mb(entries, rows, max(widths.values()))
    disk = sum(entry.repeats for entry in entries) * sum(widths.values()) * 8e-5
    allowed = stated_limits(entries, dataset.settings) * len(widths)
    return Cost(START_SECONDS + cells * 1e-6 + seconds, memory, disk, allowed)


def planted(
    entries: Sequence[Entry], shape: tuple[int, int], problems: int, settings: Mapping[str, Any]
) -> Cost:
    """Estimate running and scoring selectors on some planted problems."""
    each = sum(0.06 + selection(entry, *shape, 20) for entry in entries) + 0.25 * bool(entries)
    allowed = stated_limits(entries, settings) * problems
    return Cost(START_SECONDS + problems * each, 500 + selection_mb(entries, *shape), 0.1, allowed)


def selection(entry: Entry, rows: int, width: int, size: int | None) -> float:
    """Return the seconds for all of a selector's repeats on one table."""
    if entry.target not in BUILT_IN:
        return entry.repeats * UNKNOWN_SECONDS
    return _runs(entry) * BUILT_IN[entry.target].cost(rows, width, min(width, size or width))


def selection_mb(entries: Sequence[Entry], rows: int, width: int) -> float:
    """Return the memory that the hungriest selector needs beyond the table."""
    declared = [BUILT_IN[entry.target] for entry in entries if entry.target in BUILT_IN]
    return max((selector.memory(rows, width) for selector in declared), default=200)


def stated_limits(entries: Sequence[Entry], settings: Mapping[str, Any]) -> float:
    """Return the sum of the time limits that the selectors' own blocks give."""
    blocks = settings["selectors"]
    return sum(blocks.get(entry.name, {}).get("time_limit") or 0 for entry in entries)


def audit(dataset: Dataset, variants: Sequence[str]) -> Cost:
    """Estimate auditing the created columns of some variants."""
    rows, columns = dataset.shape
    created = sum(_width(dataset, variant) - columns for variant in variants)
    # Each created column takes about four forests, on at most 5,000 rows.
    return Cost(START_SECONDS + created * min(rows, 5000) * 3e-4, 300 + rows * created * 5e-5, 0)


def storage(dataset: Dataset) -> Cost:
    """Estimate a dataset's store and its share of the merged files."""
    columns = sum(_width(dataset, variant) for variant in ("original", *dataset.variants))
    disk = len(dataset.seeds) * (columns * 2e-3 + dataset.shape[0] * 2.5e-5)
    return Cost(0.5 + disk / 5, 100 + 4 * disk, disk)


def _width(dataset: Dataset, variant: str) -> int:
    columns = dataset.shape[1]
    if variant == "original":
        return columns
    return VARIANTS[variant].width(columns, dataset.search(variant))


def _runs(entry: Entry) -> int:
    """Return how many of its repeats are run: one, if every seed is sure to give its choice."""
    certain = entry.target in BUILT_IN and BUILT_IN[entry.target].certain and not entry.params
    return 1 if certain else entry.repeats


def _scoring(entry: Entry, dataset: Dataset, variant: str) -> float:
    """Return the seconds to score a selector's repeats on one table."""
    (rows, columns), width = dataset.shape, _width(dataset, variant)
    depth, runs = min(width, dataset.settings["max_features"] or width), _runs(entry)
    declared = BUILT_IN.get(entry.target)
    search = 3e-4 + rows**2 * 1e-9  # for each test row's neighbours, on a few columns
    seconds = 0.02 + runs * search * (1 + width / 20)
    if entry.target != "all_columns" and width > columns:
        # For each size of subset, the chance level of recovery searches in 100 random ones' groups.
        groups = (width - columns) / dataset.search(variant)["n_trees"]
        seconds += min(runs, 5) * 60 * min(groups, depth / 6) * search
    if declared is None or declared.ranks:
        ordered = min(depth, 30) if declared and declared.stochastic else depth
        seconds += runs * ordered * (7e-4 + search)
        models = len(declared.curves) - 1 if declared else 0
        seconds += models * depth * (4e-3 + rows * depth * 3.5e-7)
    return seconds
