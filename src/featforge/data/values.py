"""Turning the text of cells into numbers and categories."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from featforge._errors import InputError
from featforge.data.numerals import (
    COMMA,
    IDENTIFIER,
    MANY_NUMBERS,
    POINT,
    Mixture,
    Notation,
    find_numbers,
)
from featforge.data.sheet import BLANK, NO_NUMBER, Numbers, Sheet, Stored, list_names

_WHOLE = re.compile(r"[+-]?[0-9]+")
_EXACT_IN_FLOAT = 2**53
# Accents, and characters that can't be seen.
_SLIGHT = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")


class _Text:
    """A column's cells, and the notations in which they can be read as numbers."""

    def __init__(
        self, sheet: Sheet, name: str, column: Sequence[str], *, is_target: bool, required: bool
    ) -> None:
        self.required = required
        self.stored = Stored in map(type, column)
        # `bare` has the cells without their units, and with gaps for words.
        self.cells = self.bare = [cell.strip() for cell in column]
        self.mixture: Mixture | None = None
        self.readings = _readings(sheet, name, self.cells, BLANK if is_target else NO_NUMBER)
        if not self.readings and name and name not in sheet.declared:
            mixture = find_numbers(self.cells, target=is_target)
            if mixture and not mixture.inexact():
                self.mixture = mixture
                self.bare = [mixture.numbers.get(cell, "") for cell in self.cells]
                self.readings = _readings(sheet, name, self.bare, BLANK)
        if required:
            self.readings = _required_readings(sheet, name, self.bare)
        if self.stored and POINT in self.readings:
            self.readings = [POINT]


def to_frame(
    sheet: Sheet, target: str | None = None, numeric: Collection[str] = ()
) -> pd.DataFrame:
    """Type each column, and respell the sheet's numbers with a point and no thousands marks.

    The columns in `numeric`, and those that the file declares so, must hold numbers. The sheet's
    notes gain the words that were read as gaps, and the units that were left off.
    """
    typed, texts, wanted = {}, {}, set(numeric)
    for name, column in zip(sheet.names, sheet.columns, strict=True):
        if isinstance(column, Numbers) and sheet.declared[name] == "number":
            _check_finite(sheet, name, column.values, column)
            typed[name] = pd.Series(column.values)
        else:
            required = name in wanted or sheet.declared.get(name) == "number"
            texts[name] = _Text(sheet, name, column, is_target=name == target, required=required)
    # A workbook's stored numbers have points however its text is written.
    certain = {t.readings[0] for t in texts.values() if len(t.readings) == 1 and not t.stored}
    stored = any(text.stored for text in texts.values())
    for position, name in enumerate(sheet.names):
        if (text := texts.get(name)) is None:
            continue
        # Failing other text, stored fractions make 1,250 a thousand, as points do in a CSV.
        beside_points = stored and not certain and any("," in cell for cell in text.bare)
        notation = _choose(
            sheet, name, text.bare, text.readings, {POINT} if beside_points else certain
        )
        # Beside decimal points, "1,2" in a comma file is a list.
        is_list = text.readings == [COMMA] and POINT in certain and sheet.separator == ","
        if notation is None or (is_list and not text.required):
            typed[name] = _categories(sheet, name, text.cells, is_target=name == target)
            del texts[name]
            continue
        plain = {c: notation.plain(c) for c in set(text.bare) if c.lower() not in NO_NUMBER}
        typed[name] = _numbers(sheet, name, [plain.get(cell) for cell in text.bare])
        if text.mixture:
            plain = {c: c.replace(n, plain[n]) for c, n in text.mixture.numbers.items()}
        sheet.columns[position] = [plain.get(cell, cell) for cell in text.cells]
    sheet.notes += _describe(sheet, texts)
    return pd.DataFrame({name: typed[name] for name in sheet.names})


def as_numbers(column: pd.Series, *, target: bool = False) -> tuple[pd.Series, str | None]:
    """Return a column as numbers if that is what it holds, with a note of what was passed over.

    The rule is that of a file's columns. Numbers that would have to stay text are refused.
    """
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    if not (is_category or column.dtype == object or isinstance(column.dtype, pd.StringDtype)):
        return column, None
    if types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal"):
        return pd.to_numeric(column.where(column.notna(), np.nan)), None
    cells = [str(cell).strip() for cell in column.astype(object).where(column.notna(), "")]
    mixture = find_numbers(cells, target=target)
    if mixture is None:
        return column, None
    codes = not mixture.words and all(map(_WHOLE.fullmatch, mixture.numbers))
    if is_category and (codes or len(mixture.numbers) < MANY_NUMBERS):
        return column, None
    name = "y" if column.name is None and target else str(column.name)
    sheet = Sheet([name], [cells], range(1, len(cells) + 1), unit="row", separator=",")
    if word := mixture.inexact():
        raise InputError(
            f"{sheet.place(cells.index(word), name)}: {word[:40]!r} is not a number like the "
            "others; write a number or leave the cell empty, or else hide the column"
        )
    numbers = to_frame(sheet, numeric=[name])[name].set_axis(column.index)
    return numbers.rename(column.name), " ".join(sheet.notes) or None


def plainest(spelling: str) -> str:
    """Return what is left of a class without its letter case, accents, spacing and full stop."""
    letters = _SLIGHT.sub("", unicodedata.normalize("NFKD", spelling)).casefold()
    return " ".join(letters.replace("_", " ").split()).rstrip(" .,;\N{IDEOGRAPHIC FULL STOP}")


def _describe(sheet: Sheet, texts: dict[str, _Text]) -> list[str]:
    """Say what was passed over, in one note of each kind however wide the table is."""
    notes = []
    mixtures = {name: text.mixture for name, text in texts.items() if text.mixture}
    if words := {name: found.words for name, found in mixtures.items() if found.words}:
        count = sum(sum(map(set(words[name]).__contains__, texts[name].cells)) for name in words)
        name, (word, *_) = next(iter(words.items()))
        notes.append(
            f"Read {count:,} word(s) among the numbers of {list_names(list(words))} as missing. "
            f"The first is {word[:40]!r}, at {sheet.place(texts[name].cells.index(word), name)}."
        )
    if units := {name: found.unit for name, found in mixtures.items() if found.unit}:
        shown = list_names(list(dict.fromkeys(units.values())))
        notes.append(f"Read {list_names(list(units))} as numbers, without {shown}.")
    signed = [
        name
        for name, found in mixtures.items()
        if any(cell.endswith((")", "-")) and n[0] == "-" for cell, n in found.numbers.items())
    ]
    if signed:
        notes.append(f"Read numbers such as (5) or 5- as negative in {list_names(signed)}.")
    return notes


def _readings(sheet: Sheet, name: str, cells: list[str], gaps: frozenset[str]) -> list[Notation]:
    """Return the notations in which every cell is a number."""
    present = [cell for cell in set(cells) if cell.lower() not in gaps]
    if name in sheet.declared or any(map(IDENTIFIER.fullmatch, present)):
        return []
    if not present and set(cells) - BLANK:
        return []
    return [notation for notation in (POINT, COMMA) if all(map(notation.reads, present))]


def _required_readings(sheet: Sheet, name: str, cells: list[str]) -> list[Notation]:
    """Do as `_readings` does, but refuse the first cell that leaves no notation."""
    readings = [POINT] if name in sheet.declared else [POINT, COMMA]
    for cell in dict.fromkeys(cells):
        if cell.lower() not in NO_NUMBER:
            readings = [notation for notation in readings if notation.reads(cell)]
        if not readings:
            where = sheet.place(cells.index(cell), name)
            raise InputError(f"{where}: {cell[:40]!r} is not a number like the others")
    return readings


def _choose(
    sheet: Sheet, name: str, cells: list[str], readings: list[Notation], certain: set[Notation]
) -> Notation | None:
    """Settle a column's notation, by the rest of the file where 1,234 could be either."""
    if len(readings) < 2:
        return readings[0] if readings else None
    marked = next((c for c in cells if ("," in c or "." in c) and POINT.reads(c)), None)
    if marked is None:
        return POINT
    if len(certain) == 1:
        return next(iter(certain))
    if "," in marked and sheet.separator == ";":
        return COMMA
    beside_hundreds = any(len(cell) == 3 and cell.isdigit() for cell in cells)
    if "." in marked and not (beside_hundreds and sheet.separator in (";", None)):
        return POINT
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
