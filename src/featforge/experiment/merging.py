"""Merging stores into the tidy files and the run record.

Files of the same name are joined by column name, so a new file or column needs no change here.
"""

import csv
import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from featforge._cache import read_json
from featforge._errors import InputError
from featforge._files import whole_file
from featforge.data.catalogue import DATASETS
from featforge.data.csv_text import escape
from featforge.evaluation.entries import version_labels
from featforge.evaluation.needs import Needs, changed, hold, joined
from featforge.evaluation.upgrades import upgraded_record
from featforge.experiment.store import (
    BOOKKEEPING,
    DAMAGE,
    FORMAT,
    lines,
    records_of,
    store_paths,
    union,
)
from featforge.selection.catalogue import BUILT_IN

Record = dict[str, Any]

_OPTIONAL = {"audit.csv", "planted.csv"}
_NUMBER = re.compile(r"-(\d+\.?\d*(e[-+]?\d+)?|inf)")


def merge(results: Path, stores: Sequence[Path] = (), into: Path | None = None) -> None:
    """Write the merged files of some stores, or of all that a results folder has."""
    folder = into or results
    records = {path: _record(path) for path in stores or store_paths(results)}
    if not records:
        return
    paths = sorted(records, key=lambda path: _order(records[path]))
    members: dict[str, list[Path]] = defaultdict(list)
    needs = {}
    for path in paths:
        with _opened(path) as archive:
            needs[path] = _stored_needs(archive)
            for name in archive.namelist():
                if name.endswith(".csv") and name not in BOOKKEEPING:
                    members[Path(name).name].append(path)
    names, notes = _relabelled(records, needs, _configured(results)), []
    for path in paths:
        _relabel(records[path], names[path])
        notes += [
            f"{records[path]['name']} has an earlier version of {name}, which is shown apart as "
            f'"{label}". Run that dataset again, or delete its store.'
            for name, label in names[path].items()
        ]
    run = _run_record(results, [records[path] for path in paths])
    run |= {"notes": notes} if notes else {}
    contents = {name: lines(_joined(name, having, names)) for name, having in members.items()}
    contents["run.json"] = iter([json.dumps(run, indent=1, ensure_ascii=False), "\n"])
    # No file is replaced until all are written, so that a full disk leaves a matching set.
    with ExitStack() as files:
        for name, text in contents.items():
            scratch = files.enter_context(whole_file(folder / name))
            with scratch.open("w", encoding="utf-8", newline="") as merged:
                merged.writelines(text)
    for name in _OPTIONAL - set(members):
        (folder / name).unlink(missing_ok=True)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (*DAMAGE, csv.Error) as error:
        raise InputError(f"{path} is damaged ({error}): run its dataset again") from error


def _record(path: Path) -> dict[str, Any]:
    with _opened(path) as archive:
        record = json.loads(archive.read("record.json"))
    if record["format"] != FORMAT:
        raise InputError(f"{path} has format {record['format']}, not {FORMAT}")
    return upgraded_record(record)


def _order(record: Mapping[str, Any]) -> tuple[int, str]:
    """Put the bundled datasets in their catalogue's order, and the rest after them by name."""
    name = record["name"].lower()
    bundled = record.get("dataset", {}).get("bundled")
    return list(DATASETS).index(name) if bundled else len(DATASETS), name


def _configured(results: Path) -> Collection[str]:
    config = results / "config.yaml"
    return (
        (yaml.safe_load(config.read_bytes()) or {}).get("datasets", ()) if config.exists() else ()
    )


def _joined(
    name: str, paths: Sequence[Path], renamed: Mapping[Path, Mapping[str, str]]
) -> Iterator[Iterable[str]]:
    header = union(next(_rows(path, name)) for path in paths)
    yield header
    for path in paths:
        rows = _rows(path, name)
        own = next(rows)
        places = [own.index(column) if column in own else None for column in header]
        labelled = own.index("selector") if renamed[path] and "selector" in own else None
        for row in rows:
            if labelled is not None:
                row[labelled] = renamed[path].get(row[labelled], row[labelled])
            yield ["" if place is None else _as_text(row[place]) for place in places]


def _rows(path: Path, name: str) -> Iterator[list[str]]:
    with _opened(path) as archive, archive.open(name) as member:
        yield from csv.reader(io.TextIOWrapper(member, encoding="utf-8", newline="\n"))


@lru_cache(2**16)
def _as_text(cell: str) -> str:
    """Keep a spreadsheet from evaluating a name."""
    return cell if _NUMBER.fullmatch(cell) else escape(cell)


def _run_record(results: Path, records: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    datasets = {record["name"]: record["dataset"] for record in records if "dataset" in record}
    latest = max(records, key=lambda record: record.get("finished", ""))
    if "command" in latest:
        made = {"command": latest["command"], "date": latest["finished"][:10]}
    else:  # The stores don't say, so keep what the run's record does.
        made = read_json(results / "run.json") or {}
    run: dict[str, Any] = {
        "format": 1,
        "run": results.relative_to("results").as_posix(),
        **{key: made[key] for key in ("command", "date") if key in made},
        "versions": _versions(
            record[part]["versions"]
            for record in records
            for part in ("dataset", "planted")
            if part in record
        ),
        "datasets": datasets,
    }
    if planted := {record["name"]: record["planted"] for record in records if "planted" in record}:
        parts = list(planted.values())
        run["planted"] = {
            "settings": parts[0]["settings"],
            "suite": next((part["suite"] for part in parts if "suite" in part), None),
            "selectors": union(part["selectors"] for part in parts),
            "skipped": {
                name: part["skipped"] for name, part in planted.items() if "skipped" in part
            },
        }
    return run


def _versions(each: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Join the stores' versions, which differ if the run spanned an upgrade."""
    found: dict[str, dict[Any, None]] = defaultdict(dict)
    for versions in each:
        for name, number in versions.items():
            found[name][number] = None
    return {
        name: next(iter(numbers)) if len(numbers) == 1 else ", ".join(map(str, numbers))
        for name, numbers in found.items()
    }


def _stored_needs(archive: zipfile.ZipFile) -> dict[str, Needs]:
    """Return what each of the user's selectors in a store depended on."""
    needs: dict[str, Needs] = defaultdict(dict)
    if "needs.csv" in archive.namelist():
        for row in records_of(archive.read("needs.csv").decode()):
            needs[row["selector"]][row["need"]] = row["state"]
    return needs


def _relabelled(
    records: Mapping[Path, Record],
    needs: Mapping[Path, Mapping[str, Needs]],
    configured: Collection[str],
) -> dict[Path, dict[str, str]]:
    """Return, for each store, a label for each selector that it has an earlier version of."""
    renamed: dict[Path, dict[str, str]] = {path: {} for path in records}
    for name in union(map(_selectors, records.values())):
        marks = {
            path: _marks(record, name) | needs[path].get(name, {})
            for path, record in records.items()
            if name in _selectors(record)
        }
        if not changed(joined(marks.values())):
            continue
        # The version that keeps the name is the one that a run would use today.
        today = str(BUILT_IN[name].version) if name in BUILT_IN else ""
        lateness = {
            path: (
                own["version"] not in ("", today) or not hold(needs[path].get(name, {})),
                records[path]["name"] not in configured,
            )
            for path, own in marks.items()
        }
        versions: list[list[Path]] = []
        for path in sorted(marks, key=lateness.__getitem__):
            for alike in versions:
                if not changed(joined(marks[each] for each in (*alike, path))):
                    alike.append(path)
                    break
            else:
                versions.append([path])
        labels = version_labels(name, [marks[alike[0]]["version"] for alike in versions])
        for label, alike in zip(labels[1:], versions[1:], strict=True):
            for path in alike:
                renamed[path][name] = label
    return renamed


def _selectors(record: Record) -> list[str]:
    real = record.get("dataset", {}).get("settings", {}).get("selectors", [])
    return [*real, *record.get("planted", {}).get("selectors", [])]


def _marks(record: Record, name: str) -> dict[str, str]:
    """Return a selector's version number and settings, as far as a store knows them."""
    parts = (record.get(part, {}).get("versions", {}) for part in ("dataset", "planted"))
    version = next((part[name] for part in parts if name in part and name in BUILT_IN), "")
    fingerprint = record["fingerprints"].get(name)
    return {"version": str(version)} | ({"settings": fingerprint} if fingerprint else {})


def _relabel(record: Record, names: Mapping[str, str]) -> None:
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
