"""Each dataset's stored scores, and the merged files that are made from them.

A store is a zip file of `record.json` and any number of tidy CSV files. Merging joins the files
of the same name, so a new tidy file needs no change here.
"""

import csv
import io
import json
import platform
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from featforge import __version__
from featforge._errors import InputError
from featforge._files import whole_file, write_text
from featforge.augment.versions import VERSIONS
from featforge.data.catalogue import DATASETS
from featforge.evaluation.registry import PROTOCOL_VERSION, SCORES_VERSION
from featforge.experiment.datasets import Dataset
from featforge.experiment.jobs import read_json
from featforge.experiment.stages import STORE_FORMAT, Storage
from featforge.selection.catalogue import BUILT_IN

if TYPE_CHECKING:
    from featforge.reporting.results import Results

_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "gplearn", "snakemake")
_GENERATION = ("dataset", "variant", "seed", "n_columns", "fitness", "seconds")
_OPTIONAL = {"audit.csv"}
_USAGE = ("seconds", "cpu_seconds", "memory_mb", "attempt")


def write_store(job: Storage) -> None:
    """Gather the rows that a dataset's evaluations left in `work/`."""
    dataset = job.dataset
    pieces: dict[str, list[str]] = defaultdict(list)
    for seed in dataset.seeds:
        evaluations = [each for each in job.evaluations if each.seed == seed]
        notes = [each.notes() for each in evaluations]
        scores = {name: file for note in notes for name, file in note["scores"].items()}
        for file in (notes[0]["tables"], *(scores[entry.name] for entry in dataset.entries)):
            for name, text in read_json(job.results / file).items():
                if name != "examples" or seed == dataset.seeds[0]:
                    pieces[name].append(text)
        generation = [
            [dataset.name, table.variant, seed, *map(table.notes().get, _GENERATION[3:])]
            for table in evaluations[0].tables
        ]
        pieces["generation"].append(_as_csv(_GENERATION, generation))
    for audit in job.audits:
        pieces["audit"].append(read_json(job.results / audit.rows)["audit"])
    record = {"format": STORE_FORMAT, "name": dataset.name}
    record["dataset"] = job.spec["record"] | {"versions": _versions(dataset)}
    members = {"record.json": json.dumps(record, indent=1)}
    for name, (first, *rest) in pieces.items():
        members[f"{name}.csv"] = first + "".join(text.partition("\n")[2] for text in rest)
    path = job.output(Path("store", f"{dataset.slug}.zip"))
    with whole_file(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, text in members.items():
            member = zipfile.ZipInfo(name)  # undated, so that equal scores give equal bytes
            member.external_attr = 0o644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED, compresslevel=9)


def store_paths(results: Path) -> list[Path]:
    """Return the stores in a results folder, whichever config made them."""
    return sorted((results / "store").glob("[!.]*.zip"))


def merge(results: Path) -> list[str]:
    """Bring the tidy files and the run record up to date with the stores, and name them."""
    if not store_paths(results):
        return []
    (results / "work").mkdir(parents=True, exist_ok=True)
    with FileLock(results / "work" / "merge.lock"), ExitStack() as stack:
        stores = [_open(path, stack) for path in store_paths(results)]
        stores.sort(key=lambda store: _order(store[0]))
        members: dict[str, list[zipfile.ZipFile]] = defaultdict(list)
        for _, archive in stores:
            for name in archive.namelist():
                if name.endswith(".csv"):
                    members[Path(name).name].append(archive)
        datasets = {record["name"]: record["dataset"] for record, _ in stores}
        run = results.relative_to("results").as_posix()
        record = {"format": 1, "run": run, "versions": _union(datasets), "datasets": datasets}
        contents: dict[str, Callable[[], Iterator[bytes]]]
        contents = {name: partial(_joined, name, archives) for name, archives in members.items()}
        text = json.dumps(record, indent=1, ensure_ascii=False) + "\n"
        contents["run.json"] = partial(iter, [text.encode()])
        # No file is replaced until all are written, so that a full disk leaves a matching set.
        with ExitStack() as files:
            for name, chunks in contents.items():
                if not _holds(results / name, chunks()):
                    with files.enter_context(whole_file(results / name)).open("wb") as merged:
                        merged.writelines(chunks())
        for name in _OPTIONAL - set(members):
            (results / name).unlink(missing_ok=True)
    return list(contents)


def load_results(results: Path, datasets: Iterable[str] | None = None) -> "Results":
    """Open a results folder, whose merged files may be missing, as in a fresh clone."""
    from featforge.reporting.results import Results

    merge(results)
    return Results.load(results, datasets)


def write_usage(results: Path) -> None:
    """Write jobs.csv: the time and memory of every job that has finished."""
    stamps = map(read_json, sorted((results / "jobs").rglob("[!.]*.json")))
    rows = [
        [stamp["rule"], stamp["name"], stamp["finished"], *map(stamp["usage"].get, _USAGE)]
        for stamp in stamps
        if stamp
    ]
    write_text(results / "jobs.csv", _as_csv(("rule", "job", "finished", *_USAGE), rows))


def _open(path: Path, stack: ExitStack) -> tuple[dict[str, Any], zipfile.ZipFile]:
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
        record = json.loads(archive.read("record.json"))
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}): run its dataset again") from error
    if record["format"] != STORE_FORMAT:
        raise InputError(f"{path} has format {record['format']}, not {STORE_FORMAT}")
    return record, archive


def _order(record: Mapping[str, Any]) -> tuple[int, str]:
    """Put the papers' datasets in the papers' order, and the rest after them by name."""
    name = record["name"].lower()
    return list(DATASETS).index(name) if record["dataset"]["bundled"] else len(DATASETS), name


def _joined(name: str, archives: Iterable[zipfile.ZipFile]) -> Iterator[bytes]:
    for place, archive in enumerate(archives):
        with archive.open(name) as rows:
            if place:
                rows.readline()
            yield from iter(partial(rows.read, 2**20), b"")


def _holds(path: Path, chunks: Iterable[bytes]) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return all(stream.read(len(chunk)) == chunk for chunk in chunks) and not stream.read(1)


def _versions(dataset: Dataset) -> dict[str, Any]:
    targets = [entry.target for entry in dataset.entries if entry.target in BUILT_IN]
    return {
        "featforge": __version__,
        "python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
        **{variant: VERSIONS[variant] for variant in dataset.variants},
        **{target: BUILT_IN[target].version for target in targets},
        "protocol": PROTOCOL_VERSION,
        "scores": SCORES_VERSION,
    }


def _union(datasets: Mapping[str, Any]) -> dict[str, Any]:
    """Join the datasets' versions, which differ if the run spanned an upgrade."""
    found: dict[str, dict[Any, None]] = defaultdict(dict)
    for record in datasets.values():
        for name, number in record["versions"].items():
            found[name][number] = None
    return {
        name: next(iter(numbers)) if len(numbers) == 1 else ", ".join(map(str, numbers))
        for name, numbers in found.items()
    }


def _as_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()
