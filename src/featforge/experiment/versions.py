"""Telling apart the versions of a selector that a folder's stores were made with."""

import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from featforge.evaluation.needs import Needs, changed, hold, joined
from featforge.experiment.rows import records_of
from featforge.selection.catalogue import BUILT_IN

Record = dict[str, Any]


def stored_needs(archive: zipfile.ZipFile) -> dict[str, Needs]:
    """Return what each of the user's selectors in a store depended on."""
    needs: dict[str, Needs] = defaultdict(dict)
    if "needs.csv" in archive.namelist():
        for row in records_of(archive.read("needs.csv").decode()):
            needs[row["selector"]][row["need"]] = row["state"]
    return needs


def labels(
    records: Sequence[Record], needs: Sequence[Mapping[str, Needs]], configured: Sequence[bool]
) -> list[dict[str, str]]:
    """Return, for each store, a new name for each selector that it has an earlier version of."""
    renamed: list[dict[str, str]] = [{} for _ in records]
    for name in dict.fromkeys(name for record in records for name in _selectors(record)):
        marks = {
            place: _marks(record, name, needs[place].get(name, {}))
            for place, record in enumerate(records)
            if name in _selectors(record)
        }
        if not changed(joined(marks.values())):
            continue
        # The version that keeps the name is the one that a run would use today.
        today = {n: _is_current(records[n], name, needs[n].get(name, {})) for n in marks}
        versions: list[Needs] = []
        for place in sorted(marks, key=lambda n: (not today[n], not configured[n])):
            fits = (n for n, own in enumerate(versions) if not changed(joined([own, marks[place]])))
            number = next(fits, len(versions))
            versions[number : number + 1] = [joined([*versions[number : number + 1], marks[place]])]
            if number:
                renamed[place][name] = f"{name} (earlier version {number})"
    return renamed


def relabel(record: Record, names: Mapping[str, str]) -> None:
    """Rename selectors in a store's record."""
    for part in (record.get("dataset", {}).get("settings", {}), record.get("planted", {})):
        for key in {"selectors", "skipped"} & part.keys():
            if isinstance(part[key], list):
                part[key] = [names.get(name, name) for name in part[key]]
        if "reference" in part:
            part["reference"] = names.get(part["reference"], part["reference"])
    entries = record.get("dataset", {}).get("entries", {})
    for name in names:
        entries[names[name]] = entries.pop(name, {"class": name})


def _selectors(record: Record) -> list[str]:
    real = record.get("dataset", {}).get("settings", {}).get("selectors", [])
    return [*real, *record.get("planted", {}).get("selectors", [])]


def _version(record: Record, name: str) -> Any:
    parts = (record.get(part, {}).get("versions", {}) for part in ("dataset", "planted"))
    return next((part[name] for part in parts if name in part and name in BUILT_IN), None)


def _marks(record: Record, name: str, needs: Needs) -> Needs:
    """Return all that is known of a selector's version. Stores differ where their marks do."""
    marks = dict(needs)
    if fingerprint := record.get("fingerprints", {}).get(name):
        marks["settings"] = fingerprint
    if (version := _version(record, name)) is not None:
        return marks | {"version": str(version)}
    return marks | {"recorded": str("fingerprints" in record)}  # featforge 0.1 kept no needs.


def _is_current(record: Record, name: str, needs: Needs) -> bool:
    if (version := _version(record, name)) is not None:
        return bool(version == BUILT_IN[name].version)
    return "fingerprints" in record and hold(needs)
