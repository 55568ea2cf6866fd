"""What a run keeps for good: each dataset's store of rows, and its pack of recipes.

A store is a zip file of `record.json` and any number of tidy CSV files. Its `pieces.json` says
which rows came from which entry of the cache, and a pack's `recipes.json` does the same. So the
cache can be filled again from these two files alone, as in a fresh clone.
"""

import json
import lzma
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from featforge._cache import Stored
from featforge._files import whole_file
from featforge.experiment.rows import Piece, body_under, header_of, union

FORMAT = 1
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError)
# LZMA halves a large table, but `unzip` can't read it, so recipes and small tables are deflated.
_LARGE_TABLE = 1_000_000


def store_paths(results: Path) -> list[Path]:
    """Return the stores in a results folder, whichever config made them."""
    return sorted((results / "store").glob("[!.]*.zip"))


def write_store(path: Path, record: Mapping[str, Any], pieces: Iterable[tuple[str, Piece]]) -> None:
    """Join pieces by column name. Each comes with its name in the cache, or ""."""
    texts: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for cached, piece in pieces:
        for name, text in piece.items():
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


def write_pack(path: Path, recipes: Mapping[str, tuple[str, Mapping[str, Any]]]) -> None:
    """Pack recipes. Each is given by its file's name, as its text and its `augment_table` row."""
    index = {name: row for name, (_, row) in recipes.items()}
    texts = {name: text for name, (text, _) in recipes.items()}
    _write_zip(path, {"recipes.json": json.dumps(index, indent=1), **texts})


def stored_pieces(path: Path) -> Stored:
    """Return the cache's entries that a store holds."""
    member = cache(partial(_read, path))

    def load(spans: Mapping[str, tuple[int, int]]) -> Piece | None:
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
