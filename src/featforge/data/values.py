"""Turning the text of cells into numbers and categories."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge.data.sheet import BLANK, NO_NUMBER, Numbers, Sheet

_GROUPING = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_MINUS = "\N{MINUS SIGN}"
_WHOLE = re.compile(r"[+-]?[0-9]+")
# Leading zeros and more digits than an int64 holds are marks of an identifier.
_IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{20,}")
_EXACT_IN_FLOAT = 2**53


class _Notation:
    """A way to write numbers: a decimal mark, and perhaps marks between thousands."""

    def __init__(self, decimal: str, thousands: str) -> None:
        grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}{_GROUPING}][0-9]{{3}})+"
        digits = rf"(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
        pattern = rf"[-+{_MINUS}]?(?:(?:{digits})(?:e[+-]?[0-9]+)?|inf|infinity)"
        self.reads = re.compile(pattern, re.IGNORECASE).fullmatch
        self._plain = str.maketrans(decimal + _MINUS, ".-", thousands + _GROUPING)

    def plain(self, cell: str) -> str:
        return cell.translate(self._plain)


_POINT, _COMMA = _Notation(".", ","), _Notation(",", ".")


def to_frame(
    sheet: Sheet, target: str | None = None, numeric: Collection[str] = ()
) -> pd.DataFrame:
    """Type each column, and respell the sheet's numbers with a point and no thousands marks.

    The columns in `numeric`, and those that the file declares so, must hold numbers.
    """
    typed, columns = {}, {}
    for name, column in zip(sheet.names, sheet.columns, strict=True):
        if isinstance(column, Numbers) and sheet.declared[name] == "number":
            _check_finite(sheet, name, column.values, column)
            typed[name] = pd.Series(column.values)
        else:
            columns[name] = [cell.strip() for cell in column]
    required = {*numeric, *(name for name, kind in sheet.declared.items() if kind == "number")}
    readings = {
        name: _required_readings(sheet, name, cells)
        if name in required
        else _readings(sheet, name, cells, BLANK if name == target else NO_NUMBER)
        for name, cells in columns.items()
    }
    certain = {found[0] for found in readings.values() if len(found) == 1}
    positions = {name: position for position, name in enumerate(sheet.names)}
    for name, cells in columns.items():
        notation = _choose(sheet, name, cells, readings[name], certain)
        # Beside decimal points, "1,2" in a comma file is a list.
        is_list = readings[name] == [_COMMA] and _POINT in certain and sheet.separator == ","
        if notation is None or (is_list and name not in required):
            typed[name] = _categories(sheet, name, cells, is_target=name == target)
            continue
        plain = {c: notation.plain(c) for c in set(cells) if c.lower() not in NO_NUMBER}
        sheet.columns[positions[name]] = [plain.get(cell, cell) for cell in cells]
        typed[name] = _numbers(sheet, name, [plain.get(cell) for cell in cells])
    return pd.DataFrame({name: typed[name] for name in sheet.names})


def why_text(cells: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield each row that keeps a column of mostly numbers from being numeric, with the cause."""
    present = {row: c.strip() for row, c in enumerate(cells) if c.strip().lower() not in NO_NUMBER}
    words = [row for row, c in present.items() if not (_POINT.reads(c) or _COMMA.reads(c))]
    if len(words) > len(present) / 2:
        return
    yield from ((row, "is not a number") for row in words)
    for row, cell in present.items():
        if _IDENTIFIER.fullmatch(cell):
            yield row, "has a leading zero" if cell[0] == "0" else "has 20 digits or more"


def _readings(sheet: Sheet, name: str, cells: list[str], gaps: frozenset[str]) -> list[_Notation]:
    """Return the notations in which every cell is a number."""
    present = [cell for cell in set(cells) if cell.lower() not in gaps]
    if name in sheet.declared or any(map(_IDENTIFIER.fullmatch, present)):
        return []
    if not present and set(cells) - BLANK:
        return []
    return [notation for notation in (_POINT, _COMMA) if all(map(notation.reads, present))]


def _required_readings(sheet: Sheet, name: str, cells: list[str]) -> list[_Notation]:
    """Do as `_readings` does, but refuse the first cell that leaves no notation."""
    readings = [_POINT] if name in sheet.declared else [_POINT, _COMMA]
    for cell in dict.fromkeys(cells):
        if cell.lower() not in NO_NUMBER:
            readings = [notation for notation in readings if notation.reads(cell)]
        if not readings:
            where = sheet.place(cells.index(cell), name)
            raise InputError(f"{where}: {cell[:40]!r} is not a number like the others")
    return readings


def _choose(
    sheet: Sheet, name: str, cells: list[str], readings: list[_Notation], certain: set[_Notation]
) -> _Notation | None:
    """Settle a column's notation, by the rest of the file where 1,234 could be either."""
    if len(readings) < 2:
        return readings[0] if readings else None
    marked = next((c for c in cells if ("," in c or "." in c) and _POINT.reads(c)), None)
    if marked is None:
        return _POINT
    if len(certain) == 1 and (sheet.separator or "," in marked):
        return next(iter(certain))
    if "," in marked and sheet.separator == ";":
        return _COMMA
    beside_hundreds = sheet.separator == ";" and any(len(c) == 3 and c.isdigit() for c in cells)
    if "." in marked and not beside_hundreds:
        return _POINT
    raise InputError(
        f"{sheet.place(cells.index(marked), name)}: {marked!r} may have a decimal mark or a "
        "thousands mark; save the numbers with decimal points and no thousands marks"
    )


def _check_finite(sheet: Sheet, name: str, values: np.ndarray, cells: Sequence[str | None]) -> None:
    if np.isinf(values).any():
        row = int(np.isinf(values).argmax())
        raise InputError(f"{sheet.place(row, name)}: {cells[row]!r} is an infinity")


def _numbers(sheet: Sheet, name: str, cells: list[str | None]) -> pd.Series:
    values = np.array([np.nan if cell is None else float(cell) for cell in cells])
    _check_finite(sheet, name, values, cells)
    if not all(cell is None or _WHOLE.fullmatch(cell) for cell in cells):
        return pd.Series(values)
    if not (np.abs(values) >= _EXACT_IN_FLOAT).any():
        return pd.Series(values if None in cells else values.astype(np.int64))
    whole = [None if cell is None else int(cell) for cell in cells]
    if all(value is None or -(2**63) <= value < 2**63 for value in whole):
        return pd.Series(whole, dtype="Int64" if None in cells else "int64")
    return pd.Series(cells, dtype="category")


def _categories(sheet: Sheet, name: str, cells: list[str], is_target: bool) -> pd.Series:
    declared = sheet.declared.get(name)
    if isinstance(declared, list):
        unknown = set(cells) - set(declared) - {""}
        if unknown:
            row = min(map(cells.index, unknown))
            raise InputError(f"{sheet.place(row, name)}: {cells[row]!r} is not a declared value")
        return pd.Series(pd.Categorical([cell or None for cell in cells], categories=declared))
    words = pd.Series([None if cell in BLANK else cell for cell in cells])
    return words if is_target else words.astype("category")
