"""The second paper's settings, and its keys in the cache."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from featforge._cache import Stored, checksum, digest
from featforge.data.catalogue import DATASETS
from featforge.evaluation.upgrades import upgraded_combined
from featforge.experiment.store import as_csv, header_of, records_of
from featforge.papers.bratu_potolea import FORMAT, LEARNERS, VALIDATION_VERSION
from featforge.selection.catalogue import BUILT_IN

_OF_SEARCHES = ("dataset", "checksum", "seed", "versions")
_OF_VALIDATION = (*_OF_SEARCHES, "format", "repeats", "learners")


def combined_settings(block: Mapping[str, Any], dataset: str) -> dict[str, Any]:
    """Return all that decides a dataset's results, given the config's `combined` block."""
    return {
        "dataset": dataset,
        "checksum": checksum(DATASETS[dataset].path),
        "seed": block["seed"],
        "versions": {"selection": BUILT_IN["combined"].version, "folds": VALIDATION_VERSION},
        "format": FORMAT,
        "repeats": block["repeats"],
        "learners": {n: each.version for n, each in LEARNERS.items() if n in block["learners"]},
        # Where the searches run: on all rows, and perhaps inside each training set.
        "protocols": ["paper", "nested"] if block["nested"] else ["paper"],
    }


def searches_name(settings: Mapping[str, Any], protocol: str) -> str:
    """Return the name in the cache of what the searches chose."""
    key = digest([settings[name] for name in _OF_SEARCHES])
    return f"combined/{settings['dataset']}/{protocol}.{key}.json"


def accuracies_name(settings: Mapping[str, Any]) -> str:
    """Return the name in the cache of the learners' accuracies."""
    key = digest([[settings[name] for name in _OF_VALIDATION], settings["protocols"]])
    return f"combined/{settings['dataset']}/accuracies.{key}.json"


def stored_combined(folder: Path) -> Stored:
    """Return the cache's entries that a dataset's folder in `combined/` holds."""
    if not (settings := upgraded_combined(folder)):
        return {}
    texts = {
        name: (folder / name).read_bytes().decode()
        for name, expected in settings["checksums"].items()
        if (folder / name).is_file() and checksum(folder / name) == expected
    }
    stored: Stored = {}
    if selections := texts.get("selections.csv"):
        for protocol in settings["protocols"]:
            stored[searches_name(settings, protocol)] = partial(_of_protocol, selections, protocol)
    if accuracies := texts.get("accuracies.csv"):
        stored[accuracies_name(settings)] = lambda: accuracies
    return stored


def _of_protocol(selections: str, protocol: str) -> str:
    rows = (row.values() for row in records_of(selections) if row["protocol"] == protocol)
    return as_csv([header_of(selections), *rows])
