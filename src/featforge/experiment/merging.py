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

from featforge._errors import InputError
from featforge._files import whole_file
from featforge.data.catalogue import DATASETS
from featforge.data.csv_text import escape
from featforge.experiment.rows import lines, union
from featforge.experiment.store import DAMAGE, FORMAT, store_paths
from featforge.experiment.versions import labels, relabel, stored_needs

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
    needs = []
    for path in paths:
        with _opened(path) as archive:
            needs.append(stored_needs(archive))
            for name in archive.namelist():
                if name.endswith(".csv") and name != "needs.csv":
                    members[Path(name).name].append(path)
    ordered, configured = [records[path] for path in paths], _configured(results)
    renamed = labels(ordered, needs, [record["name"] in configured for record in ordered])
    names, notes = dict(zip(paths, renamed, strict=True)), []
    for record, own in zip(ordered, renamed, strict=True):
        relabel(record, own)
        notes += [
            f"{record['name']} has an earlier version of {name}, which is shown apart as "
            f'"{label}". Run that dataset again, or delete its store.'
            for name, label in own.items()
        ]
    run = _run_record(results, ordered) | ({"notes": notes} if notes else {})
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
    return record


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
    run = {
        "format": 1,
        "run": results.relative_to("results").as_posix(),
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
