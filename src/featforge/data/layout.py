"""Finding the table among the rows of a text file or a worksheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from featforge._errors import InputError
from featforge.data.sheet import NO_NUMBER, Row, Sheet, check_size

_NUMBER_LIKE = re.compile(r"[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)
_DASHES = re.compile(r"[-=:\N{EN DASH}\N{EM DASH}]+")
_SAMPLE_ROWS = 100

Column = tuple[str, ...]


def from_rows(
    numbered: Iterable[Row], unit: str, separator: str | None = None, room: int = 1
) -> Sheet:
    """Find the table among a file's rows, past any title, empty rows and empty margins."""
    rows: list[Row] = []
    for place, cells in numbered:
        if any(map(str.strip, cells)):
            rows.append((place, cells))
            check_size(len(rows) - 1, _extent(cells), room)
    if not rows:
        raise InputError("the file is empty")

    start = _find_header(rows)
    (header_place, header), body = rows[start], rows[start + 1 :]
    notes = [f"Skipped the title above the header on {unit} {header_place}."] if start else []
    if separator and _labels_lack_a_name(header, body):
        header.insert(0, "")
        notes.append("The header is one name short, so the first column is taken for row labels.")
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
    if _mostly_unlike_names(used) or _like_the_rows_below(used):
        raise InputError(
            f"{unit} {header_place} holds values, so the table has no header; "
            "add a header of column names"
        )
    # A last row that starts with Total is an outlier in every column.
    label = next(column for column in used if column[-1].strip())
    if body and _TOTAL.fullmatch(label[-1].strip()) and label.count(label[-1]) == 1:
        raise InputError(f"{unit} {body[-1][0]} looks like a row of totals; remove or rename it")
    sheet = Sheet(
        names=[column[0].strip() for column in used],
        columns=[column[1:] for column in used],
        places=[place for place, _ in body],
        unit=unit,
        separator=separator,
        notes=notes,
    )
    _refuse_units(sheet)
    return sheet


def _extent(cells: list[str]) -> int:
    end = len(cells)
    while not cells[end - 1].strip():
        end -= 1
    return end


def _numbers(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if _NUMBER_LIKE.fullmatch(cell)]


def _is_word(cell: str) -> bool:
    return cell.strip().lower() not in NO_NUMBER and not _numbers([cell])


def _heads_numbers(cells: Sequence[str]) -> bool:
    """Return whether nearly all the values under the first cell are numbers."""
    below = [cell for cell in cells[1:_SAMPLE_ROWS] if cell.strip().lower() not in NO_NUMBER]
    return len(_numbers(below)) > 0.9 * len(below)


def _find_header(rows: list[Row]) -> int:
    """A title fills few of the table's columns, or fewer than the row of names below it."""
    top = [cells for _, cells in rows[:_SAMPLE_ROWS]]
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


def _labels_lack_a_name(header: list[str], body: list[Row]) -> bool:
    """R's write.table starts each row with its own label, and the header with nothing."""
    if len(body) < 2 or any(len(cells) != len(header) + 1 for _, cells in body):
        return False
    labels = {cells[0].strip() for _, cells in body}
    measured = len(_numbers(labels)) == len(labels) and not all(map(str.isdigit, labels))
    return len(labels) == len(body) and not measured and any(c[-1].strip() for _, c in body)


def _run_in_order(numbers: list[str]) -> bool:
    """Numbers can be names, such as years or wavelengths, but then they run in order."""
    try:
        values = [float(number.replace(",", ".")) for number in numbers]
    except ValueError:
        return False
    whole_or_many = len(values) > 8 or all(number.isdigit() for number in numbers)
    return whole_or_many and sorted(set(values)) in (values, values[::-1])


def _mostly_unlike_names(columns: list[Column]) -> bool:
    """Return whether the first row is mostly numbers that can't be names."""
    numbers = _numbers(column[0] for column in columns)
    if len(numbers) < 2 or 2 * len(numbers) < len(columns):
        return False
    recurs = any(not _numbers(column[:1]) and column[0] in column[1:] for column in columns)
    if recurs or not _run_in_order(numbers):
        return True
    # A few whole numbers are often in order by chance. Names are also evenly spaced, or stand out.
    if len(numbers) < len(columns) or len(numbers) > 8:
        return False
    steps = {int(after) - int(before) for before, after in pairwise(numbers)}
    even = steps == {1} or (len(steps) == 1 and len(numbers) > 2)
    return not even and any(map(_starts_within, columns))


def _like_the_rows_below(columns: list[Column]) -> bool:
    """Return whether no word heads a column of numbers, and most of the first row is values."""
    words = [column for column in columns if _is_word(column[0])]
    if any(map(_heads_numbers, words)):
        return False
    recurring = sum(column[0].strip() in map(str.strip, column[1:]) for column in words)
    numbers = [column for column in columns if _numbers(column[:1])]
    if recurring and 2 * (recurring + len(numbers)) > len(words) + len(numbers):
        return True
    return not _run_in_order([c[0].strip() for c in numbers]) and all(map(_starts_within, numbers))


def _starts_within(column: Column) -> bool:
    """Return whether a column's first number lies among the rest."""
    try:
        first, *rest = (float(number.replace(",", ".")) for number in _numbers(column))
    except ValueError:
        return False
    return bool(rest) and min(rest) <= first <= max(rest)


def _refuse_units(sheet: Sheet) -> None:
    """A row of units or dashes under the header would be a row without a class, or make text."""
    first = [column[0].strip() for column in sheet.columns]
    if _numbers(first):
        return
    numeric = {i for i, column in enumerate(sheet.columns) if _heads_numbers(column)}
    words = [i for i in sorted(numeric) if _is_word(first[i])]
    marks = words or [i for i in sorted(numeric) if _DASHES.fullmatch(first[i])]
    no_class = all(
        not cell or _DASHES.fullmatch(cell) for i, cell in enumerate(first) if i not in numeric
    )
    if marks and (no_class or len(words) > max(1, len(numeric) / 2)):
        raise InputError(
            f"{sheet.place(0, sheet.names[marks[0]])}: {first[marks[0]][:40]!r} is not a number, "
            f"and the {sheet.unit} looks like units or a second header; remove it"
        )
