"""A table as the text of its cells, which is what every file format is read into."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from featforge._errors import InputError

if TYPE_CHECKING:
    import numpy as np

MAX_BYTES = 100_000_000
MAX_CELLS = 10_000_000
MAX_COLUMNS = 10_000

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


class Numbers(Sequence[str]):
    """A column that its file stores as numbers. Its text is made only if it is asked for."""

    def __init__(self, values: "np.ndarray", spell: Callable[[], Sequence[str]]) -> None:
        self.values = values
        self._spell = cache(spell)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, row: Any) -> Any:
        return self._spell()[row]

    def __iter__(self) -> Iterator[str]:
        return iter(self._spell())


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

    def place(self, row: int, name: str) -> str:
        """Say where a cell is."""
        return f"{self.unit} {self.places[row]}, column {name!r}"


def check_size(rows: int, columns: int, room: int = 1) -> None:
    """Refuse a table that is past `room` times the limits."""
    if columns - 1 > room * MAX_COLUMNS:
        raise InputError(
            f"the table has {columns:,} columns; the limit is {room * MAX_COLUMNS:,} and a target"
        )
    if rows * columns > room * MAX_CELLS:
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


def list_names(names: Sequence[str], most: int = 12) -> str:
    """Quote names for a message, and count those that don't fit."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
