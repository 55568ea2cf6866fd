"""What jobs are expected to cost, and what to ask a scheduler for.

Each variant and selector declares its own cost. This adds starting up and scoring. The figures are
coarse: they order the jobs, size the requests and feed `featforge plan`. No result depends on them.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from featforge.augment.catalogue import VARIANTS
from featforge.data.catalogue import DATASETS
from featforge.evaluation.entries import Entry
from featforge.experiment.config import Experiment
from featforge.experiment.datasets import Dataset
from featforge.experiment.planted import OfDataset, Planting
from featforge.selection.catalogue import BUILT_IN

START_SECONDS = 1.5  # importing the libraries and loading the kernels
UNKNOWN_SECONDS = 20  # a guess for a selector that is not built in, on one table
SHORT_SECONDS = 120  # A job expected to take less shares a submission with others.

_SNAKEMAKE_MB = 400  # A submission runs two Snakemake processes around the job.
_SLACK_SECONDS = 300  # for a cold kernel cache and a slow file system


class JobCost(NamedTuple):
    """One job's CPU time on one thread, peak memory and files."""

    #: The seconds of each selector, by name. Any other job has one part, called "".
    parts: Mapping[str, float]
    memory_mb: float = 500
    disk_mb: float = 0.1
    #: Seconds that the config allows it, where that is more than can be predicted.
    allowed: float = 0

    @property
    def seconds(self) -> float:
        """Its time with an empty cache."""
        return START_SECONDS + sum(self.parts.values())

    def request_mb(self, attempt: int, limits: Mapping[str, Any]) -> int:
        """Return half as much again as expected, doubled at each retry, up to the user's cap."""
        asked = math.ceil((1.5 * self.memory_mb + _SNAKEMAKE_MB) / 100) * 100 * 2 ** (attempt - 1)
        return math.ceil(min(asked, 1000 * (limits["memory_gb"] or math.inf)))

    def request_minutes(self, attempt: int, limits: Mapping[str, Any]) -> int:
        """Return thrice as long as expected, tripled at each retry, up to the user's cap."""
        expected = (3 * self.seconds + _SLACK_SECONDS) * 3 ** (attempt - 1)
        asked = math.ceil(max(expected, self.allowed * attempt + _SLACK_SECONDS) / 60)
        return max(1, math.floor(min(asked, 60 * (limits["hours"] or math.inf))))


def job_cost(experiment: Experiment, rule: str, wildcards: Mapping[str, str]) -> JobCost:
    """Estimate one job of a rule."""
    name, datasets = wildcards.get("dataset", ""), experiment.datasets
    planting = experiment.plantings.get(name)
    match rule:
        case "augment_table":
            return _augmentation(datasets[name], wildcards["variant"])
        case "evaluate_selectors":
            return _evaluation(datasets[name], wildcards["batch"])
        case "audit_columns":
            return _audit(datasets[name])
        case "evolve_planted" if isinstance(planting, OfDataset):
            variant = VARIANTS[wildcards["variant"]]
            search = variant.arguments(planting.settings)
            return JobCost({"": variant.seconds(400, planting.sources, search)})
        case "evaluate_planted" if planting:
            return _planted_evaluation(planting, wildcards["batch"], int(wildcards["first"]))
        case "combined_select":  # Each search scores about columns squared subsets.
            seconds = 1 + 7e-5 * DATASETS[name].rows * DATASETS[name].columns ** 2
            return JobCost({"": seconds * (9 if wildcards["protocol"] == "nested" else 1)})
        case "combined_validate":
            repeats = experiment.config["combined"]["repeats"]
            return JobCost({"": 3e-3 * DATASETS[name].rows * (repeats + 1)})
    # The rest are summaries. This memory is that of the report of both papers in full.
    return JobCost({"": 3}, 1200 if rule == "write_report" else 500, 2)


def _augmentation(dataset: Dataset, variant: str) -> JobCost:
    """Estimate making one variant, and writing its table."""
    rows, search = dataset.shape[0], dataset.search(variant)
    cells = rows * _width(dataset, variant)
    seconds = VARIANTS[variant].seconds(*dataset.shape, search) + cells * 3e-6
    # A search remembers its trees' outputs on the rows that it sees.
    memory = 450 + cells * 1e-4 + min(0.1 * min(rows, search.get("max_rows") or rows), 750)
    return JobCost({"": seconds}, memory, cells * 8e-6)


def _evaluation(dataset: Dataset, batch: str) -> JobCost:
    """Estimate running and scoring a batch of selectors on one seed's tables."""
    entries = [entry for entry in dataset.batches[batch] if entry.name not in dataset.skipped]
    rows, limit = round(0.7 * dataset.shape[0]), dataset.settings["max_features"]
    widths = [_width(dataset, variant) for variant in ("original", *dataset.variants)]
    parts = {
        entry.name: sum(
            _selection(entry, rows, width, limit) + _scoring(entry, rows, width, limit)
            for width in widths
        )
        for entry in entries
    }
    disk = sum(entry.repeats for entry in entries) * sum(widths) * 8e-5
    allowed = _time_limits(entries, dataset.settings) * len(widths)
    return JobCost(parts, _memory(rows, sum(widths)), disk, allowed)


def _audit(dataset: Dataset) -> JobCost:
    """Estimate an audit, in which each created column takes four forests on up to 5,000 rows."""
    rows, columns = dataset.shape
    created = sum(_width(dataset, variant) - columns for variant in dataset.audited_variants)
    return JobCost({"": created * min(rows, 5000) * 1.5e-4}, 300 + rows * created * 5e-5)


def _planted_evaluation(planting: Planting, batch: str, first: int) -> JobCost:
    """Estimate running and scoring a batch of selectors on some planted problems."""
    entries, count = planting.batches[batch], len(planting.places(batch, first))
    parts = {e.name: count * (0.05 + _selection(e, *planting.shape, 20)) for e in entries}
    allowed = _time_limits(entries, planting.settings) * count
    return JobCost(parts, _memory(*planting.shape), allowed=allowed)


def _width(dataset: Dataset, variant: str) -> int:
    if variant == "original":
        return dataset.shape[1]
    return VARIANTS[variant].width(dataset.shape[1], dataset.search(variant))


def _selection(entry: Entry, rows: int, width: int, limit: int | None) -> float:
    """Return the seconds for all of a selector's repeats on one table."""
    if entry.target not in BUILT_IN:
        return entry.repeats * UNKNOWN_SECONDS
    declared = BUILT_IN[entry.target]
    runs = 1 if declared.certain and not entry.params else entry.repeats
    return runs * declared.seconds(rows, width, min(width, limit or width))


def _scoring(entry: Entry, rows: int, width: int, limit: int | None) -> float:
    """Return the seconds to score each repeat, and a subset of each size for the curves."""
    return (5 * entry.repeats + min(width, limit or width)) * (1.5e-3 + rows**2 * 1e-9)


def _memory(rows: int, width: int) -> float:
    """Return the megabytes for the libraries, copies of the table, and distances or a forest."""
    return 400 + rows * width * 3e-4 + min(rows**2 * 1.3e-5, 260) + rows * 9e-3


def _time_limits(entries: Sequence[Entry], settings: Mapping[str, Any]) -> float:
    """Return the sum of the time limits that the selectors' own blocks give."""
    blocks = settings["selectors"]
    return sum(blocks.get(entry.name, {}).get("time_limit") or 0 for entry in entries)
