"""Refusing a row that is no sample: units, a second header, or totals."""

import re
from collections.abc import Iterable

from featforge._errors import InputError
from featforge.data.cells import (
    SAMPLE_ROWS,
    floats,
    heads_numbers,
    in_order,
    is_word,
    numbers_in,
    recurs,
)
from featforge.data.sheet import Sheet

_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_DASHES = re.compile(r"[-=:\N{EN DASH}\N{EM DASH}]+")


def refuse_stray_rows(sheet: Sheet) -> None:
    """Refuse a table that has such a row, and say which it is."""
    _refuse_totals(sheet)
    _refuse_units(sheet)
    _refuse_second_axis(sheet)
    _refuse_repeated_header(sheet)


def _refuse_totals(sheet: Sheet) -> None:
    """A last row that starts with Total would be an outlier in every column."""
    label = next(column for column in sheet.columns if column[-1].strip())
    if _TOTAL.fullmatch(label[-1].strip()) and label.count(label[-1]) == 1:
        raise InputError(
            f"{sheet.unit} {sheet.places[-1]} looks like a row of totals; remove or rename it"
        )


def _refuse_units(sheet: Sheet) -> None:
    """A row of units or dashes under the header would be a row without a class, or make text."""
    first = [column[0].strip() for column in sheet.columns]
    numeric = {i for i, column in enumerate(sheet.columns) if heads_numbers(column)}
    words = [i for i in sorted(numeric) if is_word(first[i])]
    marks = words or [i for i in sorted(numeric) if _DASHES.fullmatch(first[i])]
    no_class = all(
        not cell or _DASHES.fullmatch(cell) for i, cell in enumerate(first) if i not in numeric
    )
    # The same word in each column is a sample that wasn't measured.
    varied = len({first[i] for i in words}) > 1 or not any(
        first[i] and recurs(column) for i, column in enumerate(sheet.columns) if i not in numeric
    )
    mostly = varied and len(words) > max(1, len(numeric) / 2)
    if marks and (mostly or (no_class and not numbers_in(first))):
        raise InputError(
            f"{sheet.place(0, sheet.names[marks[0]])}: {first[marks[0]][:40]!r} is not a number, "
            f"and the {sheet.unit} looks like units or a second header; keep one header, or "
            "transpose the table if its features are in rows"
        )


def _refuse_second_axis(sheet: Sheet) -> None:
    """A second header of numbers, such as wavenumbers under wavelengths, would be a sample."""
    columns = [column[:SAMPLE_ROWS] for column in sheet.columns]
    if any(is_word(column[0]) and recurs(column) for column in columns):
        return
    numeric = [column for column in columns if numbers_in(column[:1]) and heads_numbers(column)]
    rows = [floats(cells) for cells in zip(*numeric, strict=True)]
    first, *below = [row for row in rows if row] or [[]]
    if len(first) < 4 or len(below) < 5 or not rows[0] or not in_order(first):
        return
    spans = [(min(column), max(column)) for column in zip(*below, strict=True)]
    far = all(
        0 < 10 * (high - low) < max(value - high, low - value)
        for value, (low, high) in zip(first, spans, strict=True)
    )
    if far or (len(first) > 8 and not any(map(in_order, below))):
        raise InputError(
            f"{sheet.unit} {sheet.places[0]} looks like a second header, as its numbers run in "
            "order and are unlike those below; remove it, or move it down if it is a sample"
        )


def _refuse_repeated_header(sheet: Sheet) -> None:
    """Files that were joined end to end repeat their header, which would be a sample."""
    rows: Iterable[int] = range(len(sheet.places))
    for name, column in zip(sheet.names, sheet.columns, strict=True):
        rows = [row for row in rows if column[row].strip() == name]
    for row in rows if len(sheet.names) > 1 else ():
        raise InputError(f"{sheet.unit} {sheet.places[row]} repeats the header; remove it")
