"""The jobs of the second paper's experiment."""

from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from featforge._cache import Stored, checksum, digest, read_json
from featforge.data.catalogue import DATASETS
from featforge.experiment.rows import as_csv, header_of, records_of
from featforge.experiment.stages.costs import START_SECONDS, Cost
from featforge.experiment.stages.job import CachedJob
from featforge.experiment.stamps import is_as
from featforge.papers.bratu_potolea.names import FORMAT, LEARNERS, VALIDATION_VERSION
from featforge.selection.catalogue import BUILT_IN

_SOURCE = ("dataset", "checksum", "seed", "versions")
_SETTINGS = (*_SOURCE, "format", "repeats", "learners")


def protocols(block: Mapping[str, Any]) -> list[str]:
    """Return where the searches run: on all rows, and perhaps inside each training set."""
    return ["paper", "nested"] if block["nested"] else ["paper"]


class _Combined(CachedJob):
    shelf = "combined"

    def shares(self) -> dict[tuple[str, str], float]:
        return {("The second paper", "set `combined: {nested: false}`, or drop the block"): 1}


class Search(_Combined):
    """Runs the four searches on one dataset."""

    def __init__(self, results: Path, block: Mapping[str, Any], name: str, protocol: str) -> None:
        settings = _source(block, name) | {"protocol": protocol}
        super().__init__(results, "combined_select", f"{name}/{protocol}", settings)
        self.cached = _search_name(settings, protocol)

    @cached_property
    def cost(self) -> Cost:
        # Measured: a search scores about columns squared subsets, in time that grows with rows.
        dataset = DATASETS[self.settings["dataset"]]
        seconds = 1 + 7e-5 * dataset.rows * dataset.columns**2
        folds = 9 if self.settings["protocol"] == "nested" else 1
        return Cost(START_SECONDS + folds * seconds, 500, 0)


class Validation(_Combined):
    """Cross-validates every learner on one dataset's subsets."""

    def __init__(self, results: Path, block: Mapping[str, Any], name: str) -> None:
        learners = {key: each.version for key, each in LEARNERS.items() if key in block["learners"]}
        settings = _source(block, name)
        settings |= {"format": FORMAT, "repeats": block["repeats"], "learners": learners}
        settings["protocols"] = protocols(block)
        super().__init__(results, "combined_validate", name, settings)
        self.cached = _validation_name(settings, settings["protocols"])

    @cached_property
    def cost(self) -> Cost:
        fits = DATASETS[self.name].rows * (self.settings["repeats"] + 1)
        return Cost(START_SECONDS + 3e-3 * fits, 500, 0.1)


def stored_results(results: Path) -> Stored:
    """Return the cache's entries that the folders in `combined/` hold."""
    stored: Stored = {}
    for path in results.glob("combined/*/settings.json"):
        settings, folder = read_json(path), path.parent
        if not settings:
            continue
        # Before the settings held the files' checksums, the job's stamp did.
        stamp = read_json(results / "jobs" / "combined_validate" / f"{folder.name}.json") or {}
        marks = {Path(name).name: mark for name, mark in stamp.get("files", {}).items()}
        marks = settings.get("checksums", marks)
        files = (folder / "selections.csv", folder / "accuracies.csv")
        selections, accuracies = (
            file.read_bytes().decode() if is_as(file, marks.get(file.name, "")) else ""
            for file in files
        )
        found = list(dict.fromkeys(row["protocol"] for row in records_of(selections)))
        for protocol in found:
            stored[_search_name(settings, protocol)] = partial(_of_protocol, selections, protocol)
        if accuracies:
            name = _validation_name(settings, settings.get("protocols", found))
            stored[name] = partial(str, accuracies)
    return stored


def _source(block: Mapping[str, Any], name: str) -> dict[str, Any]:
    versions = {"selection": BUILT_IN["combined"].version, "folds": VALIDATION_VERSION}
    source = {"dataset": name, "checksum": checksum(DATASETS[name].path), "seed": block["seed"]}
    return source | {"versions": versions}


def _search_name(settings: Mapping[str, Any], protocol: str) -> str:
    key = digest([settings[name] for name in _SOURCE])
    return f"combined/{settings['dataset']}/{protocol}.{key}.json"


def _validation_name(settings: Mapping[str, Any], protocols: list[str]) -> str:
    key = digest([[settings[name] for name in _SETTINGS], protocols])
    return f"combined/{settings['dataset']}/accuracies.{key}.json"


def _of_protocol(selections: str, protocol: str) -> str:
    rows = (row.values() for row in records_of(selections) if row["protocol"] == protocol)
    return as_csv([header_of(selections), *rows])
