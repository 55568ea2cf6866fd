"""What a run keeps for good: each dataset's store of rows, and its pack of recipes.

A store is a zip file of `record.json` and any number of tidy CSV files. Its `pieces.json` says
which rows came from which entry of the cache, and a pack's `recipes.json` does the same. So the
cache can be filled again from these two files alone, as in a fresh clone.

Rows are handled as text, without pandas, so that short jobs stay short.
"""

import csv
import io
import json
import lzma
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from featforge._cache import Cache, Stored
from featforge._files import whole_file
from featforge.evaluation.needs import Needs, hold, joined

if TYPE_CHECKING:
    import pandas as pd

#: Some rows of several tidy files, as CSV text with its header, by the name of the file.
TidyRows = dict[str, str]

FORMAT = 1
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError)
# LZMA halves a large table, but `unzip` can't read it, so recipes and small tables are deflated.
_LARGE_TABLE = 1_000_000
# Tables that a store keeps for the workflow itself, and that are not merged.
BOOKKEEPING = ("needs.csv", "costs.csv")

csv.field_size_limit(2**31 - 1)  # A formula can pass the default.


def as_rows(dataset: str, **frames: "pd.DataFrame") -> TidyRows:
    """Return each frame as CSV, with the dataset in front."""
    from featforge.data.csv_text import plain_csv

    return {
        name: plain_csv(frame.assign(dataset=dataset)[["dataset", *frame.columns]], "%.12g")
        for name, frame in frames.items()
    }


def planted_rows(rows: Sequence[dict[str, Any]]) -> TidyRows:
    """Return rows of planted.csv, with every digit, and NaN as an empty cell."""
    header = union(map(list, rows))
    cells = (["" if (cell := row.get(name)) != cell else cell for name in header] for row in rows)
    return {"planted": as_csv([header, *cells])}


def needs_rows(
    selector: str, selections: Iterable[Mapping[str, Any]], of_scoring: Needs | None = None
) -> TidyRows:
    """Return what some rows depend on. The needs of their scoring belong to no selector."""
    rows = [(selector, *need) for need in joined(each["needs"] for each in selections).items()]
    rows += [("", *need) for need in (of_scoring or {}).items()]
    return {"needs": as_csv([("selector", "need", "state"), *rows])} if rows else {}


def needs_of(rows: TidyRows) -> Needs:
    """Undo `needs_rows`."""
    return joined({row["need"]: row["state"]} for row in records_of(rows.get("needs", "")))


def kept_rows(cache: Cache, name: str) -> TidyRows | None:
    """Return the rows of that name, if the cache has them and their needs hold."""
    rows = cache.get(name)
    return rows if rows and hold(needs_of(rows)) else None


def lines(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    """Yield each row as a line of CSV."""
    # The csv module may quote a lone \r only if the line ends hold one.
    writer = csv.writer(SimpleNamespace(write=lambda line: line[:-2] + "\n"))
    return map(writer.writerow, rows)


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    """Return rows as CSV."""
    return "".join(lines(rows))


def records_of(text: str) -> Iterator[dict[str, str]]:
    """Yield each row by column name."""
    return csv.DictReader(io.StringIO(text, newline=""))


def failed_rows(rows: TidyRows) -> list[dict[str, str]]:
    """Return the rows of scores in which a selector failed."""
    scores = records_of(rows.get("scores") or rows.get("planted", ""))
    return [row for row in scores if row["status"] not in ("ok", "skipped")]


def header_of(text: str) -> list[str]:
    """Return the columns' names, which are ours and need no quotes."""
    return text[: text.index("\n")].split(",")


def union(headers: Iterable[Sequence[str]]) -> list[str]:
    """Return every column's name once, in the order in which they first appear."""
    return list(dict.fromkeys(name for header in headers for name in header))


def body_under(header: Sequence[str], text: str) -> str:
    """Return the rows without their own header, with each cell under its name in this one."""
    if header_of(text) == header:
        return text.partition("\n")[2]
    return as_csv([row.get(name, "") for name in header] for row in records_of(text))


def store_paths(results: Path) -> list[Path]:
    """Return the stores in a results folder, whichever config made them."""
    return sorted((results / "store").glob("[!.]*.zip"))


def write_store(
    path: Path, record: Mapping[str, Any], entries: Iterable[tuple[str, TidyRows]]
) -> None:
    """Join rows by column name. They come with their name in the cache, or ""."""
    texts: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for cached, rows in entries:
        for name, text in rows.items():
            texts[name].append((cached, text))
    members = {"record.json": json.dumps({"format": FORMAT, **record}, indent=1)}
    spans: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for name, some in texts.items():
        header = union(header_of(text) for _, text in some)
        parts = [",".join(header) + "\n"]
        end = len(parts[0])
        for cached, text in some:
            parts.append(body_under(header, text))
            spans[cached][name] = (end, end := end + len(parts[-1]))
        members[f"{name}.csv"] = "".join(parts)
    spans.pop("", None)
    _write_zip(path, members | {"pieces.json": json.dumps(spans)})


def write_pack(path: Path, recipes: Mapping[str, str], rows: Sequence[Mapping[str, Any]]) -> None:
    """Pack recipes, given each one's text by its file's name, and its job's row."""
    index = dict(zip(recipes, rows, strict=True))
    _write_zip(path, {"recipes.json": json.dumps(index, indent=1), **recipes})


def stored_rows(path: Path) -> Stored:
    """Return the cache's entries that a store holds."""
    member = cache(partial(_read, path))

    def load(spans: Mapping[str, tuple[int, int]]) -> TidyRows | None:
        texts = {name: member(f"{name}.csv") for name in spans}
        if not all(texts.values()):
            return None
        return {
            name: text[: text.index("\n") + 1] + text[slice(*spans[name])]
            for name, text in texts.items()
        }

    index = json.loads(member("pieces.json") or "{}")
    return {cached: partial(load, spans) for cached, spans in index.items()}


def packed_recipes(path: Path) -> Stored:
    """Return the cache's entries that a pack holds."""

    def load(name: str, notes: Mapping[str, Any]) -> dict[str, Any] | None:
        text = _read(path, name)
        return {"recipe": text, "notes": notes} if text else None

    index = json.loads(_read(path, "recipes.json") or "{}")
    return {row["cached"]: partial(load, name, row["notes"]) for name, row in index.items()}


def _read(path: Path, member: str) -> str:
    """Return a member's text, or "" if it is missing or damaged: it will be made again."""
    with suppress(FileNotFoundError, *DAMAGE), zipfile.ZipFile(path) as archive:
        return archive.read(member).decode()
    return ""


def _write_zip(path: Path, members: Mapping[str, str]) -> None:
    with whole_file(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, text in members.items():
            member = zipfile.ZipInfo(name)  # undated, so that equal content gives equal bytes
            member.external_attr = 0o644 << 16
            large = name.endswith(".csv") and len(text) > _LARGE_TABLE
            method = zipfile.ZIP_LZMA if large else zipfile.ZIP_DEFLATED
            archive.writestr(member, text, method, compresslevel=9)
