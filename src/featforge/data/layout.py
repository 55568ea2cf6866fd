"""Finding the table among the rows of a text file or a worksheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest

from featforge._errors import InputError
from featforge.data.sheet import NO_NUMBER, Row, Sheet, check_names, check_size

_NUMBER_LIKE = re.compile(r"[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?")
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|mean|average):?", re.IGNORECASE)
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
    title = " ".join(filter(None, map(str.strip, rows[0][1])))[:60]
    skipped = f"Skipped the title above the header on {unit} {header_place}: {title!r}."
    if separator and _labels_lack_a_name(header, body):
        header.insert(0, "")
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
        # Words that no row below repeats are names, among whatever numbers.
        check_names(_names_among_values(used))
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
        notes=[skipped] if start else [],
    )
    _refuse_units(sheet)
    _refuse_second_axis(sheet)
    _refuse_repeated_header(sheet)
    return sheet


def _extent(cells: list[str]) -> int:
    end = len(cells)
    while not cells[end - 1].strip():
        end -= 1
    return end


def _numbers(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if _NUMBER_LIKE.fullmatch(cell)]


def is_word(cell: str) -> bool:
    """Return whether a cell is neither a number nor a mark of a missing one."""
    return cell.strip().lower() not in NO_NUMBER and not _numbers([cell])


def holds_numbers(cells: Sequence[str]) -> bool:
    """Return whether nearly all of a column's first values are numbers."""
    values = [cell for cell in cells[:_SAMPLE_ROWS] if cell.strip().lower() not in NO_NUMBER]
    return len(_numbers(values)) > 0.9 * len(values)


def _heads_numbers(cells: Sequence[str]) -> bool:
    return holds_numbers(cells[1:_SAMPLE_ROWS])


def _recurs(column: Sequence[str]) -> bool:
    return column[0].strip() in map(str.strip, column[1:])


def _find_header(rows: list[Row]) -> int:
    """A title fills few of the table's columns, or stands above what is plainly a row of names."""
    top = [cells for _, cells in rows[:_SAMPLE_ROWS]]
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    width, end = _commonest(filled), _commonest(map(_extent, top))
    for index, cells in enumerate(top[:-1]):
        # A header may leave the row labels unnamed, by a blank or, as R does, by a missing cell.
        spans = _extent(cells) == end or (filled[index] > 1 and len(cells) == end - 1)
        if 2 * filled[index] <= width and not spans:
            continue
        unlike = filled[index] < filled[index + 1] or _extent(cells) > end
        if not (unlike and _plainly_names(top[index + 1 :], 2 if spans else 1)):
            return index
    return 0


def _commonest(counts: Iterable[int]) -> int:
    return max(Counter(counts).most_common(), key=lambda pair: pair[::-1])[0]


def _plainly_names(rows: list[list[str]], fewest: int) -> bool:
    """Return whether the first row has different words over the numbers, and no cell of it recurs.

    A first sample can look much the same, since its numbers may be NA or n.d.
    """
    columns = [column for column in zip_longest(*rows, fillvalue="") if column[0].strip()]
    heads = [column[0].strip() for column in columns if _heads_numbers(column)]
    words = set(filter(is_word, heads))
    return len(words) >= max(fewest, 0.75 * len(heads)) and not any(map(_recurs, columns))


def _names_among_values(columns: list[Column]) -> list[str]:
    """Return the first row if it has words and none is a value of its column, or else nothing."""
    words = [column for column in columns if is_word(column[0])]
    heads = [column[0].strip() for column in words]
    if len(set(heads)) == len(heads) or any(map(_recurs, words)):
        return []
    return [column[0].strip() for column in columns]


def _labels_lack_a_name(header: list[str], body: list[Row]) -> bool:
    """R's write.table starts each row with its own label, and the header with nothing."""
    if len(body) < 2 or any(len(cells) != len(header) + 1 for _, cells in body):
        return False
    labels = {cells[0].strip() for _, cells in body}
    measured = len(_numbers(labels)) == len(labels) and not all(map(str.isdigit, labels))
    return len(labels) == len(body) and not measured and any(c[-1].strip() for _, c in body)


def _floats(cells: Iterable[str]) -> list[float]:
    """Return the cells as numbers, or nothing if one isn't."""
    try:
        return [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return []


def _in_order(values: list[float]) -> bool:
    return sorted(set(values)) in (values, values[::-1])


def _run_in_order(numbers: list[str]) -> bool:
    """Numbers can be names, such as years or wavelengths, but then they run in order."""
    values = _floats(numbers)
    whole_or_many = len(values) > 8 or all(number.isdigit() for number in numbers)
    return whole_or_many and _in_order(values)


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
    words = [column for column in columns if is_word(column[0])]
    if any(map(_heads_numbers, words)):
        return False
    recurring = sum(map(_recurs, words))
    numbers = [column for column in columns if _numbers(column[:1])]
    gaps = sum(c[0].strip() != "" and _heads_numbers(c) for c in columns if not is_word(c[0]))
    values = max(len(numbers), gaps)
    if recurring and 2 * (recurring + values) > len(words) + values:
        return True
    return not _run_in_order([c[0].strip() for c in numbers]) and all(map(_starts_within, numbers))


def _starts_within(column: Column) -> bool:
    """Return whether a column's first number lies among the rest."""
    values = _floats(_numbers(column))
    return len(values) > 1 and min(values[1:]) <= values[0] <= max(values[1:])


def _refuse_units(sheet: Sheet) -> None:
    """A row of units or dashes under the header would be a row without a class, or make text."""
    first = [column[0].strip() for column in sheet.columns]
    numeric = {i for i, column in enumerate(sheet.columns) if _heads_numbers(column)}
    words = [i for i in sorted(numeric) if is_word(first[i])]
    marks = words or [i for i in sorted(numeric) if _DASHES.fullmatch(first[i])]
    no_class = all(
        not cell or _DASHES.fullmatch(cell) for i, cell in enumerate(first) if i not in numeric
    )
    # The same word in each column is a sample that wasn't measured.
    varied = len({first[i] for i in words}) > 1 or not any(
        first[i] and _recurs(column) for i, column in enumerate(sheet.columns) if i not in numeric
    )
    mostly = varied and len(words) > max(1, len(numeric) / 2)
    if marks and (mostly or (no_class and not _numbers(first))):
        raise InputError(
            f"{sheet.place(0, sheet.names[marks[0]])}: {first[marks[0]][:40]!r} is not a number, "
            f"and the {sheet.unit} looks like units or a second header; keep one header, or "
            "transpose the table if its features are in rows"
        )


def _refuse_second_axis(sheet: Sheet) -> None:
    """A second header of numbers, such as wavenumbers under wavelengths, would be a sample."""
    columns = [column[:_SAMPLE_ROWS] for column in sheet.columns]
    if any(is_word(column[0]) and _recurs(column) for column in columns):
        return
    numeric = [column for column in columns if _numbers(column[:1]) and _heads_numbers(column)]
    rows = [_floats(cells) for cells in zip(*numeric, strict=True)]
    first, *below = [row for row in rows if row] or [[]]
    if len(first) < 4 or len(below) < 5 or not rows[0] or not _in_order(first):
        return
    spans = [(min(column), max(column)) for column in zip(*below, strict=True)]
    far = all(
        0 < 10 * (high - low) < max(value - high, low - value)
        for value, (low, high) in zip(first, spans, strict=True)
    )
    if far or (len(first) > 8 and not any(map(_in_order, below))):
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
