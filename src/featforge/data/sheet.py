"""A table as the text of its cells, which is what every file format is read into."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, islice
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featforge._errors import InputError, list_names

MAX_BYTES = 300_000_000
MAX_CELLS = 30_000_000
MAX_COLUMNS = 100_000

# What a file says that a column holds: numbers, text, or one of some nominal values.
Declared = Literal["number", "text"] | list[str]
Row = tuple[int, list[str]]

# Missing in any column.
BLANK = frozenset({"", "?"})
# Missing among numbers, in any letter case. Among words, or as a class, NA may be Namibia.
NO_NUMBER = BLANK | {"na", "n/a", "n.a.", "nan", "<na>", "null", "none", "-", "--", "."}
NO_NUMBER |= {"\N{EN DASH}", "\N{EM DASH}", "#n/a", "#div/0!", "#value!", "#num!", "#ref!"}
NO_NUMBER |= {"#name?", "#null!", "#spill!", "#calc!", "#field!", "#unknown!", "#error!"}


class Stored(str):
    """The text of a cell that its workbook stores as a number, so that a point is a decimal one."""


class Cells(Sequence[str]):
    """A column's cells. Arrow holds their text, so that it can be typed in one call."""

    def __init__(self, text: pa.Array, *, stored: bool = False) -> None:
        self.text = text
        self.stored = stored  # whether any cell is `Stored`

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, rows: Any) -> Any:
        return self.text[rows].to_pylist() if isinstance(rows, slice) else self.text[rows].as_py()

    def __iter__(self) -> Iterator[str]:
        return iter(self.text.to_pylist())

    def stripped(self) -> pa.Array:
        """Return the text without the spaces around each cell."""
        stripped = pc.utf8_trim_whitespace(self.text)
        return self.text if stripped.equals(self.text) else stripped


class Numbers(Cells):
    """A column that its file stores as numbers. Its text is made only if it is asked for."""

    def __init__(self, values: np.ndarray, spell: Callable[[], pa.Array]) -> None:
        self.values, self._spell, self.stored = values, spell, False

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def text(self) -> pa.Array:
        return self._spell()


def as_text(cells: Iterable[str]) -> pa.Array:
    """Return strings as Arrow holds them."""
    return pa.array(list(cells), pa.large_string())


def to_columns(rows: Iterable[list[str]], width: int) -> list[Cells]:
    """Turn rows of one width into columns, with few of their cells in Python at a time."""
    cells = chain.from_iterable(rows)
    batches = iter(lambda: list(islice(cells, 2**20)), [])
    flat = pa.concat_arrays([as_text([]), *map(as_text, batches)])
    return [Cells(flat.take(np.arange(first, len(flat), width))) for first in range(width)]


@dataclass
class Sheet:
    """Named columns of text, in which an empty cell is a missing value."""

    names: list[str]
    columns: list[Cells]
    # Each row's place in the file, counted in `unit`s, for messages.
    places: Sequence[int]
    unit: str = "line"
    separator: str | None = None
    declared: dict[str, Declared] = field(default_factory=dict)
    # What the reader passed over or decided, for the user to see.
    notes: list[str] = field(default_factory=list)
    # What was read in one way, but may have been meant in another.
    warnings: list[str] = field(default_factory=list)
    # The columns that stay plain text since their numbers or dates can't be read, with the cause.
    unread: dict[str, str] = field(default_factory=dict)
    # The columns that the file itself calls its row labels.
    index: Sequence[str] = ()
    # The column that the file itself calls its target.
    output: str | None = None

    def __post_init__(self) -> None:
        check_names(self.names)
        if not len(self.places):
            raise InputError("the table has a header but no rows")

    def last_column(self) -> str:
        """Return the name of the last column that isn't the file's index."""
        others = [name for name in self.names if name not in self.index]
        return (others or self.names)[-1]

    def cautions(self) -> list[str]:
        """Return all that may mean a mistake in the file, as sentences."""
        doubtful = [*self.warnings, *self.unread.values()]
        return [*self.notes, *(f"Note {caution}." for caution in doubtful)]

    def place(self, row: int, name: str) -> str:
        """Say where a cell is."""
        return f"{self.unit} {self.places[row]}, column {name!r}"


@contextmanager
def naming_file(place: object) -> Iterator[None]:
    """Put a place, such as a file's name, before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_size(rows: int, columns: int, room: int = 1) -> None:
    """Refuse a table that is past `room` times the limits."""
    if columns - 1 > room * MAX_COLUMNS:
        raise InputError(
            f"the table has {columns:,} columns; the limit is {room * MAX_COLUMNS:,} and a target"
        )
    if rows * (columns - 1 or 1) > room * MAX_CELLS:
        raise InputError(f"the table is past the limit of {room * MAX_CELLS:,} cells")


def check_names(names: Sequence[str]) -> None:
    """Refuse a repeated column name."""
    first: dict[str, int] = {}
    for position, name in enumerate(names, start=1):
        if first.setdefault(name, position) != position:
            cause = f"repeat the name {name!r}" if name else "have no name"
            raise InputError(
                f"columns {first[name]} and {position} {cause}; give each a name of its own"
            )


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


def listing(what: str, names: Iterable[Any]) -> list[str]:
    """Return a note that names some columns, or no note if there are none."""
    shown = list_names(names)
    return [f"{what}: {shown}."] if shown else []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
