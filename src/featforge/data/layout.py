"""Finding the table among the rows of a text file or a worksheet."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, zip_longest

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
from featforge.data.sheet import Row, Sheet, check_names, check_size
from featforge.data.strays import refuse_stray_rows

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
    sheet = Sheet(
        names=[column[0].strip() for column in used],
        columns=[column[1:] for column in used],
        places=[place for place, _ in body],
        unit=unit,
        separator=separator,
        notes=[skipped] if start else [],
    )
    refuse_stray_rows(sheet)
    return sheet


def _extent(cells: list[str]) -> int:
    end = len(cells)
    while not cells[end - 1].strip():
        end -= 1
    return end


def _find_header(rows: list[Row]) -> int:
    """A title fills few of the table's columns, or stands above what is plainly a row of names."""
    top = [cells for _, cells in rows[:SAMPLE_ROWS]]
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
    heads = [column[0].strip() for column in columns if heads_numbers(column)]
    words = set(filter(is_word, heads))
    return len(words) >= max(fewest, 0.75 * len(heads)) and not any(map(recurs, columns))


def _names_among_values(columns: list[Column]) -> list[str]:
    """Return the first row if it has words and none is a value of its column, or else nothing."""
    words = [column for column in columns if is_word(column[0])]
    heads = [column[0].strip() for column in words]
    if len(set(heads)) == len(heads) or any(map(recurs, words)):
        return []
    return [column[0].strip() for column in columns]


def _labels_lack_a_name(header: list[str], body: list[Row]) -> bool:
    """R's write.table starts each row with its own label, and the header with nothing."""
    if len(body) < 2 or any(len(cells) != len(header) + 1 for _, cells in body):
        return False
    labels = {cells[0].strip() for _, cells in body}
    measured = len(numbers_in(labels)) == len(labels) and not all(map(str.isdigit, labels))
    return len(labels) == len(body) and not measured and any(c[-1].strip() for _, c in body)


def _run_in_order(numbers: list[str]) -> bool:
    """Numbers can be names, such as years or wavelengths, but then they run in order."""
    values = floats(numbers)
    whole_or_many = len(values) > 8 or all(number.isdigit() for number in numbers)
    return whole_or_many and in_order(values)


def _mostly_unlike_names(columns: list[Column]) -> bool:
    """Return whether the first row is mostly numbers that can't be names."""
    numbers = numbers_in(column[0] for column in columns)
    if len(numbers) < 2 or 2 * len(numbers) < len(columns):
        return False
    repeats = any(not numbers_in(column[:1]) and column[0] in column[1:] for column in columns)
    if repeats or not _run_in_order(numbers):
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
    if any(map(heads_numbers, words)):
        return False
    recurring = sum(map(recurs, words))
    numbers = [column for column in columns if numbers_in(column[:1])]
    gaps = sum(c[0].strip() != "" and heads_numbers(c) for c in columns if not is_word(c[0]))
    values = max(len(numbers), gaps)
    if recurring and 2 * (recurring + values) > len(words) + values:
        return True
    return not _run_in_order([c[0].strip() for c in numbers]) and all(map(_starts_within, numbers))


def _starts_within(column: Column) -> bool:
    """Return whether a column's first number lies among the rest."""
    values = floats(numbers_in(column))
    return len(values) > 1 and min(values[1:]) <= values[0] <= max(values[1:])
