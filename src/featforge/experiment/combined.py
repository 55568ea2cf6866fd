"""The jobs of the second paper's experiment."""

from pathlib import Path
from typing import Any

from featforge import __version__
from featforge.data.catalogue import DATASETS
from featforge.experiment.jobs import Job, checksum
from featforge.papers.bratu_potolea.names import FORMAT, LEARNERS, VALIDATION_VERSION
from featforge.selection.catalogue import BUILT_IN


def combined_jobs(block: dict[str, Any], results: Path, figures: dict[str, Any]) -> list[Job]:
    """Return the last jobs for the config's `combined` block."""
    stored = [_validation(block, results, name) for name in sorted(block["datasets"])]
    if not stored:
        return []
    spec = {"version": __version__}
    return [
        *stored,
        Job(results, "combined_tables", "tables", spec, stored, seconds=3),
        Job(results, "combined_figure", "worths", spec | {"figures": figures}, stored, seconds=5),
    ]


def _validation(block: dict[str, Any], results: Path, name: str) -> Job:
    dataset = DATASETS[name]
    source = {"dataset": name, "checksum": checksum(dataset.path), "seed": block["seed"]}
    source["versions"] = {"selection": BUILT_IN["combined"].version, "folds": VALIDATION_VERSION}
    # Measured: a search scores about columns squared subsets, each in time that grows with rows.
    seconds = 1 + 7e-5 * dataset.rows * dataset.columns**2
    protocols = {"paper": seconds} | ({"nested": 9 * seconds} if block["nested"] else {})
    selections = [
        Job(results, "combined_select", f"{name}/{key}", source | {"protocol": key}, (), 3 + cost)
        for key, cost in protocols.items()
    ]
    learners = {key: each.version for key, each in LEARNERS.items() if key in block["learners"]}
    spec = source | {"format": FORMAT, "repeats": block["repeats"], "learners": learners}
    seconds = 3 + 3e-3 * dataset.rows * (block["repeats"] + 1)
    return Job(results, "combined_validate", name, spec, selections, seconds, disk_mb=0.1)
