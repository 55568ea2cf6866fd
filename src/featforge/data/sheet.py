"""A table as the text of its cells, which is what every file format is read into."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

from featforge._errors import InputError

MAX_BYTES = 100_000_000
MAX_CELLS = 10_000_000
MAX_COLUMNS = 10_000

# What a file says that a column holds: numbers, text, or one of some nominal values.
Declared = Literal["number", "text"] | list[str]
Row = tuple[int, list[str]]

_NUMBER_LIKE = re.compile(r"[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)


@dataclass
class Sheet:
    """Named columns of text, in which an empty cell is a missing value."""

    names: list[str]
    columns: list[Sequence[str]]
    # Each row's place in the file, counted in `unit`s, for messages.
    places: Sequence[int]
    unit: str = "line"
    separator: str | None = None
    declared: dict[str, Declared] = field(default_factory=dict)
    # What the reader passed over or decided, for the user to see.
    notes: list[str] = field(default_factory=list)
    # The columns that the file itself calls its row labels.
    index: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_names(self.names)
        if not len(self.places):
            raise InputError("the table has a header but no rows")

    def place(self, row: int, name: str) -> str:
        """Say where a cell is."""
        return f"{self.unit} {self.places[row]}, column {name!r}"


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is past the limits."""
    if columns > MAX_COLUMNS:
        raise InputError(f"the table has {columns:,} columns; the limit is {MAX_COLUMNS:,}")
    if rows * columns > MAX_CELLS:
        raise InputError(f"the table is past the limit of {MAX_CELLS:,} cells")


def check_names(names: Sequence[str]) -> None:
    """Refuse a repeated column name."""
    first: dict[str, int] = {}
    for position, name in enumerate(names, start=1):
        if first.setdefault(name, position) != position:
            cause = f"repeat the name {name!r}" if name else "have no name"
            raise InputError(f"columns {first[name]} and {position} {cause}")


def find_column(names: Sequence[str], wanted: str, role: str = "column") -> str:
    """Return the name that `wanted` means: itself, or else the one in another letter case."""
    if wanted in names:
        return wanted
    matches = [name for name in names if _folded(name) == _folded(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"the {role} {wanted!r} could be any of {list_names(matches)}")
    close = get_close_matches(wanted, names, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"the columns are {list_names(names)}"
    raise InputError(f"the {role} {wanted!r} is not in the table; {hint}")


def list_names(names: Sequence[str], most: int = 12) -> str:
    """Quote names for a message, and count those that don't fit."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def from_rows(numbered: Iterable[Row], unit: str, separator: str | None = None) -> Sheet:
    """Find the table among a file's rows, past any title, empty rows and empty margins."""
    rows: list[Row] = []
    for place, cells in numbered:
        if any(map(str.strip, cells)):
            rows.append((place, cells))
            check_size(len(rows) - 1, _extent(cells))
    if not rows:
        raise InputError("the file is empty")

    start = _find_header(rows)
    (header_place, header), body = rows[start], rows[start + 1 :]
    named = _extent(header)
    for place, cells in body:
        # A spreadsheet's rows simply end at their last value; a short line is a damaged one.
        if _extent(cells) > len(header) or (separator and len(cells) < named):
            raise InputError(
                f"{unit} {place} has {len(cells)} cell(s), but the header on {unit} "
                f"{header_place} has {named}"
            )
        cells[len(header) :] = []
        cells += [""] * (len(header) - len(cells))

    columns = zip(*(cells for _, cells in rows[start:]), strict=True)
    used = [column for column in columns if any(map(str.strip, column))]
    if _looks_like_data(used):
        raise InputError(f"{unit} {header_place} holds values; add a header of column names")
    # A last row that starts with Total is an outlier in every column.
    label = next(column for column in used if column[-1].strip())
    if body and _TOTAL.fullmatch(label[-1].strip()) and label.count(label[-1]) == 1:
        raise InputError(f"{unit} {body[-1][0]} looks like a row of totals; remove or rename it")
    return Sheet(
        names=[column[0].strip() for column in used],
        columns=[column[1:] for column in used],
        places=[place for place, _ in body],
        unit=unit,
        separator=separator,
        notes=[f"Skipped the title above the header on {unit} {header_place}."] if start else [],
    )


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _extent(cells: list[str]) -> int:
    end = len(cells)
    while not cells[end - 1].strip():
        end -= 1
    return end


def _numbers(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if _NUMBER_LIKE.fullmatch(cell)]


def _find_header(rows: list[Row]) -> int:
    """A title fills few of the table's columns, or fewer than the row of names below it."""
    top = [cells for _, cells in rows[:100]]
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    width = max(Counter(filled).most_common(), key=lambda pair: pair[::-1])[0]
    for index, cells in enumerate(top[:-1]):
        numeric = [bool(_numbers(row)) for row in top[index + 1 : index + 3]]
        names_follow = filled[index + 1] >= width and numeric == [False, True]
        is_title = 2 * filled[index] <= width or (
            names_follow and (filled[index] < filled[index + 1] or len(cells) != len(top[-1]))
        )
        # The blank over a column of row labels doesn't make a header a title.
        labels_rows = width == 2 == len(cells) and not cells[0].strip()
        if not is_title or labels_rows:
            return index
    return 0


def _looks_like_data(columns: list[tuple[str, ...]]) -> bool:
    """Numbers can be names, such as years or wavelengths, but then they run in order."""
    numbers = _numbers(column[0] for column in columns)
    if len(numbers) < 2 or 2 * len(numbers) < len(columns):
        return False
    if any(not _numbers(column[:1]) and column[0] in column[1:] for column in columns):
        return True
    try:
        values = [float(number.replace(",", ".")) for number in numbers]
    except ValueError:
        return True
    whole_or_many = len(values) > 8 or all(number.isdigit() for number in numbers)
    in_order = sorted(set(values)) in (values, values[::-1])
    return not (whole_or_many and in_order)
