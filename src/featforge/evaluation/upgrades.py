"""Opening what earlier releases stored. Other modules know only today's forms.

Each function runs as its file is loaded, and leaves the file as it is.
"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featforge._cache import Stored, checksum, read_json
from featforge.problems.frozen import Place, place_of
from featforge.selection.catalogue import BUILT_IN

if TYPE_CHECKING:
    import pandas as pd


def upgraded(rows: "pd.DataFrame") -> "pd.DataFrame":
    """Give the rows that 0.1 wrote their version, and their place if they are planted."""
    import pandas as pd

    if "version" not in rows:
        versions = rows["selector"].map(lambda name: "2" if name.startswith("l1svc") else "1")
        rows = rows.assign(version=versions.where(rows["role"] != "user", ""))
    if "problem" in rows:
        named = pd.DataFrame(map(place_of, rows["problem"]), rows.index, Place._fields)
        old = rows["draw"].isna() if "draw" in rows else pd.Series(True, rows.index)
        rows = rows.assign(**{c: own.where(old, rows.get(c, own)) for c, own in named.items()})
        rows = rows.astype({"draw": int})
    return rows


def upgraded_notes(notes: list[str]) -> list[str]:
    """Drop the notes that 0.1 and 0.2 saved with a benchmark, and that its rows now imply."""
    implied = ("Left out for their cost:", "The built-in panel is featforge's own")
    return [note for note in notes if not note.startswith(implied)]


def upgraded_record(record: dict[str, Any]) -> dict[str, Any]:
    """Complete a store's record. 0.1 kept nothing of a user's code, so it matches no later code."""
    real = record.get("dataset", {}).get("settings", {}).get("selectors", [])
    names = [*real, *record.get("planted", {}).get("selectors", [])]
    return {"fingerprints": {name: "unknown" for name in names if name not in BUILT_IN}} | record


def upgraded_combined(folder: Path) -> dict[str, Any] | None:
    """Return the settings of a dataset in `combined/`, with its files' checksums and protocols.

    0.1 kept the checksums in `jobs/`, and had no list of protocols.
    """
    if not (settings := read_json(folder / "settings.json")):
        return None
    job = read_json(folder.parents[1] / "jobs" / "combined_validate" / f"{folder.name}.json") or {}
    checksums = {
        path.name: checksum(path)
        for name, mark in job.get("files", {}).items()
        if _is_intact(path := folder / Path(name).name, mark)
    }
    selections = folder / "selections.csv"
    nested = selections.is_file() and b",nested," in selections.read_bytes()
    protocols = ["paper", "nested"] if nested else ["paper"]
    return {"checksums": checksums, "protocols": protocols} | settings


def unpacked_recipes(results: Path, dataset: str) -> Stored:
    """Return the cache's entries for recipes in `augmented/` that 0.1 never packed."""

    def load(name: str, job: dict[str, Any]) -> dict[str, Any] | None:
        if not _is_intact(results / name, job["files"][name]):
            return None
        return {"recipe": (results / name).read_bytes().decode(), "notes": job["notes"]}

    stored: Stored = {}
    for path in (results / "jobs" / "augment_table" / dataset).glob("*/seed-*.json"):
        if (job := read_json(path)) and job.get("notes"):
            cached = f"{dataset}/{path.stem}/{path.parent.name}.{job['key']}.recipe.json"
            stored[cached] = partial(load, f"augmented/{job['name']}.recipe.json", job)
    return stored


def _is_intact(path: Path, mark: int | str) -> bool:
    """The files in `jobs/` know a large file by its size, and any other by its checksum."""
    return path.is_file() and mark in (path.stat().st_size, checksum(path))
