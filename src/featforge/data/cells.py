"""A rough look at cells, by which a table's layout is judged before its values are read."""

import re
from collections.abc import Iterable, Sequence

from featforge.data.sheet import NO_NUMBER

_NUMBER_LIKE = re.compile(r"[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?")
SAMPLE_ROWS = 100


def numbers_in(cells: Iterable[str]) -> list[str]:
    """Return the cells that look like numbers."""
    return [cell for cell in map(str.strip, cells) if _NUMBER_LIKE.fullmatch(cell)]


def is_word(cell: str) -> bool:
    """Return whether a cell is neither a number nor a mark of a missing one."""
    return cell.strip().lower() not in NO_NUMBER and not numbers_in([cell])


def holds_numbers(cells: Sequence[str]) -> bool:
    """Return whether nearly all of a column's first values are numbers."""
    values = [cell for cell in cells[:SAMPLE_ROWS] if cell.strip().lower() not in NO_NUMBER]
    return len(numbers_in(values)) > 0.9 * len(values)


def heads_numbers(cells: Sequence[str]) -> bool:
    """Return whether a column holds numbers under its first cell."""
    return holds_numbers(cells[1:SAMPLE_ROWS])


def recurs(column: Sequence[str]) -> bool:
    """Return whether a column's first cell comes again."""
    return column[0].strip() in map(str.strip, column[1:])


def floats(cells: Iterable[str]) -> list[float]:
    """Return the cells as numbers, or nothing if one isn't."""
    try:
        return [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return []


def in_order(values: list[float]) -> bool:
    """Return whether values strictly rise or fall."""
    return sorted(set(values)) in (values, values[::-1])
