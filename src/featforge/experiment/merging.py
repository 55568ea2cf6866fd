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

_OPTIONAL = {"audit.csv", "planted.csv"}
_NUMBER = re.compile(r"-(\d+\.?\d*(e[-+]?\d+)?|inf)")


class _Store:
    """What a store says of itself. Its rows are read only as they are merged."""

    def __init__(self, path: Path) -> None:
        with _opened(path) as archive:
            record, names = json.loads(archive.read("record.json")), archive.namelist()
            needs = archive.read("needs.csv").decode() if "needs.csv" in names else ""
        if record["format"] != FORMAT:
            raise InputError(f"{path} has format {record['format']}, not {FORMAT}")
        self.path, self.name, self.record = path, record["name"], upgraded_record(record)
        self.real, self.planted = record.get("dataset", {}), record.get("planted", {})
        # A store may be someone else's, and mustn't name a file in another folder.
        self.files = [Path(n).name for n in names if n.endswith(".csv") and n not in BOOKKEEPING]
        #: The parts of its record that name selectors.
        self.listings = (self.real.get("settings", {}), self.planted)
        self.selectors = union(part.get("selectors", ()) for part in self.listings)
        #: What each of the user's selectors depended on.
        self.needs: dict[str, Needs] = defaultdict(dict)
        for row in records_of(needs):
            self.needs[row["selector"]][row["need"]] = row["state"]
        #: A label for each selector that it has an earlier version of.
        self.labels: dict[str, str] = {}

    def order(self) -> tuple[int, str]:
        """Put the bundled datasets in their catalogue's order, and the rest after them by name."""
        name = self.name.lower()
        return list(DATASETS).index(name) if self.real.get("bundled") else len(DATASETS), name

    def rows(self, file: str) -> Iterator[list[str]]:
        """Yield a tidy file's header, and then its rows."""
        with _opened(self.path) as archive, archive.open(file) as member:
            yield from csv.reader(io.TextIOWrapper(member, encoding="utf-8", newline="\n"))

    def marks(self, selector: str) -> Needs:
        """Return a selector's version number, settings and needs, as far as they are known."""
        versions = self.planted.get("versions", {}) | self.real.get("versions", {})
        marks = {"version": str(versions.get(selector, "")) if selector in BUILT_IN else ""}
        if fingerprint := self.record["fingerprints"].get(selector):
            marks["settings"] = fingerprint
        return marks | self.needs[selector]

    def relabel(self, selector: str, label: str) -> None:
        """Give a selector another name, in the record and the rows."""
        self.labels[selector] = label
        for part in self.listings:
            for key in {"selectors", "skipped"} & part.keys():
                if isinstance(part[key], list):
                    part[key] = [label if name == selector else name for name in part[key]]
            if part.get("reference") == selector:
                part["reference"] = label
        entries = self.real.get("entries", {})
        entries[label] = entries.pop(selector, {"class": selector})


def merge(results: Path, paths: Sequence[Path] = (), into: Path | None = None) -> None:
    """Write the merged files of some stores, or of all that a results folder has."""
    folder, stores = into or results, list(map(_Store, paths or store_paths(results)))
    if not stores:
        return
    _label_earlier_versions(stores, _configured(results))
    stores.sort(key=_Store.order)
    run = _run_record(results, stores)
    contents = {name: lines(_joined(name, stores)) for name in union(s.files for s in stores)}
    contents["run.json"] = iter([json.dumps(run, indent=1, ensure_ascii=False), "\n"])
    # No file is replaced until all are written, so that a full disk leaves a matching set.
    with ExitStack() as files:
        for name, text in contents.items():
            scratch = files.enter_context(whole_file(folder / name))
            with scratch.open("w", encoding="utf-8", newline="") as merged:
                merged.writelines(text)
    for name in _OPTIONAL - set(contents):
        (folder / name).unlink(missing_ok=True)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (*DAMAGE, csv.Error) as error:
        raise InputError(f"{path} is damaged ({error}): run its dataset again") from error


def _configured(results: Path) -> Collection[str]:
    path = results / "config.yaml"
    config = yaml.safe_load(path.read_bytes()) if path.exists() else None
    return config.get("datasets", ()) if config else ()


def _joined(file: str, stores: Sequence[_Store]) -> Iterator[Iterable[str]]:
    stores = [store for store in stores if file in store.files]
    header = union(next(store.rows(file)) for store in stores)
    yield header
    for store in stores:
        rows = store.rows(file)
        own = next(rows)
        places = [own.index(column) if column in own else None for column in header]
        labelled = own.index("selector") if store.labels and "selector" in own else None
        for row in rows:
            if labelled is not None:
                row[labelled] = store.labels.get(row[labelled], row[labelled])
            yield ["" if place is None else _as_text(row[place]) for place in places]


@lru_cache(2**16)
def _as_text(cell: str) -> str:
    """Keep a spreadsheet from evaluating a name."""
    return cell if _NUMBER.fullmatch(cell) else escape(cell)


def _run_record(results: Path, stores: Sequence[_Store]) -> dict[str, Any]:
    latest = max((store.record for store in stores), key=lambda own: own.get("finished", ""))
    if "command" in latest:
        made = {"command": latest["command"], "date": latest["finished"][:10]}
    else:  # The stores don't say, so keep what the run's record does.
        made = read_json(results / "run.json") or {}
    run: dict[str, Any] = {
        "format": 1,
        "run": results.relative_to("results").as_posix(),
        **{key: made[key] for key in ("command", "date") if key in made},
        "versions": _versions(p["versions"] for s in stores for p in (s.real, s.planted) if p),
        "datasets": {store.name: store.real for store in stores if store.real},
    }
    if planted := {store.name: store.planted for store in stores if store.planted}:
        parts = list(planted.values())
        run["planted"] = {
            "settings": parts[0]["settings"],
            "suite": next((part["suite"] for part in parts if "suite" in part), None),
            "selectors": union(part["selectors"] for part in parts),
            "skipped": {n: part["skipped"] for n, part in planted.items() if "skipped" in part},
        }
    notes = [
        f'{store.name} has an earlier version of {name}, which is shown apart as "{label}". '
        "Run that dataset again, or delete its store."
        for store in stores
        for name, label in store.labels.items()
    ]
    return run | {"notes": notes} if notes else run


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


def _label_earlier_versions(stores: Sequence[_Store], configured: Collection[str]) -> None:
    """Rename the selectors that differ between stores, so that their rows are never pooled."""
    for name in union(store.selectors for store in stores):
        marks = {store: store.marks(name) for store in stores if name in store.selectors}
        if not changed(joined(marks.values())):
            continue
        # The version that keeps the name is the one that a run would use today.
        today = str(BUILT_IN[name].version) if name in BUILT_IN else ""
        outdated = {
            s: marks[s]["version"] not in ("", today) or not hold(s.needs[name]) for s in marks
        }
        versions: list[list[_Store]] = []
        for store in sorted(marks, key=lambda s: (outdated[s], s.name not in configured)):
            for alike in versions:
                if not changed(joined(marks[each] for each in (*alike, store))):
                    alike.append(store)
                    break
            else:
                versions.append([store])
        labels = version_labels(name, [marks[alike[0]]["version"] for alike in versions])
        for label, alike in zip(labels[1:], versions[1:], strict=True):
            for store in alike:
                store.relabel(name, label)
