"""Pieces of the tidy files as CSV text, handled without pandas so that short jobs stay short."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from featforge._cache import Cache
from featforge.evaluation.needs import Needs, hold, joined

if TYPE_CHECKING:
    import pandas as pd

#: CSV text with its header, by the name of the tidy file that it is part of.
Piece = dict[str, str]

csv.field_size_limit(2**31 - 1)  # A formula can pass the default.


def as_piece(dataset: str, **frames: "pd.DataFrame") -> Piece:
    """Return each frame as CSV, with the dataset in front."""
    from featforge.data.csv_text import plain_csv

    return {
        name: plain_csv(frame.assign(dataset=dataset)[["dataset", *frame.columns]], "%.12g")
        for name, frame in frames.items()
    }


def planted_piece(rows: Sequence[dict[str, Any]]) -> Piece:
    """Return rows of planted.csv, with every digit, and NaN as an empty cell."""
    header = union(map(list, rows))
    cells = (["" if (cell := row.get(name)) != cell else cell for name in header] for row in rows)
    return {"planted": as_csv([header, *cells])}


def needs_piece(
    selector: str, selections: Iterable[Mapping[str, Any]], of_scoring: Needs | None = None
) -> Piece:
    """Return what some rows depend on. The needs of their scoring belong to no selector."""
    rows = [(selector, *need) for need in joined(each["needs"] for each in selections).items()]
    rows += [("", *need) for need in (of_scoring or {}).items()]
    return {"needs": as_csv([("selector", "need", "state"), *rows])} if rows else {}


def needs_of(piece: Piece) -> Needs:
    """Undo `needs_piece`."""
    return joined({row["need"]: row["state"]} for row in records_of(piece.get("needs", "")))


def kept_piece(cache: Cache, name: str) -> Piece | None:
    """Return the piece of that name, if the cache has it and its needs hold."""
    piece = cache.get(name)
    return piece if piece and hold(needs_of(piece)) else None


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


def failed_rows(piece: Piece) -> list[dict[str, str]]:
    """Return the rows of scores in which a selector failed."""
    rows = records_of(piece.get("scores") or piece.get("planted", ""))
    return [row for row in rows if row["status"] not in ("ok", "skipped")]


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
