"""Finding the table in separated text or on a worksheet, and refusing rows that are no samples.

The layout is judged by a rough look at a file's first rows, before its values are read.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from featforge._errors import InputError
from featforge.data.sheet import (
    NO_NUMBER,
    Cells,
    Row,
    Sheet,
    Stored,
    check_names,
    check_size,
    to_columns,
)

Column = tuple[str, ...]  # a column's first cells

# On a tie the comma loses, since it may be a decimal mark.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS, _SAMPLE_COLUMNS, _SAMPLE_BYTES = 100, 200, 1_000_000
_LIBSVM = re.compile(r"[-+.,\d]+(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)+\s*(#.*)?")
# How a series matrix or a SOFT file of the Gene Expression Omnibus opens.
_GEO = re.compile(r'"?(?:!(?:series|sample)_|\^(?:database|dataset|series) = )', re.IGNORECASE)
_PARTING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_NUMBER_LIKE = re.compile(r"[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?")
_DASHES = re.compile(r"[-=:\N{EN DASH}\N{EM DASH}]+")
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|(mean|average)):?", re.IGNORECASE)
# What QIIME, BIOM and GEO call the column of features' names.
_FEATURE_FORMATS = re.compile(r"#\s?(?:otu|asv|feature)[ _]?id|id_ref", re.IGNORECASE)
# These may be the samples too, so they count only if the last column would be the target.
_FEATURES = re.compile(
    r"(?:otu|asv|feature|gene|probe|taxon|transcript)s?[ _.]?(?:id|name|symbol)?", re.IGNORECASE
)
_TARGETS = ("class", "label", "target", "outcome")
_SERIES = re.compile(r"(\D+)\d+")


class _Header(NamedTuple):
    place: int
    cells: list[str]
    notes: list[str]
    unit: str
    separator: str | None


def read_delimited(content: bytes, room: int = 1) -> Sheet:
    """Read UTF-8 text whose cells are separated by commas, semicolons, tabs, bars or spaces."""
    sample = _first(filter(str.strip, _lines(content)), len)
    separator = _separator(sample)
    first = next((line.strip() for line in sample if not line.startswith("#")), "")
    if _LIBSVM.fullmatch(first) and separator in " ,":
        raise InputError(
            "LIBSVM's sparse format can't be read; load it with "
            "sklearn.datasets.load_svmlight_file, and save it as CSV with a header"
        )
    if _GEO.match(first):
        raise InputError(
            "this is a GEO file, with its genes in rows and its classes in the !Sample lines; "
            "save it transposed, with a row for each sample and a column for the class"
        )
    # In `a, "b, c"` the space belongs to the separator. Elsewhere it is part of the user's text.
    trimmed = (line.rstrip(f"{separator} \r\n") for line in sample)
    tight = sum(line.count(separator) > line.count(f"{separator} ") for line in trimmed)
    spaced = separator == " " or tight <= len(sample) / 10

    header, body = _split_header(_rows(content, separator, spaced), "line", separator)
    lines = content.count(b"\n") + (not content.endswith(b"\n")) - header.place
    try:
        check_size(lines if lines > 0 else content.count(b"\r"), _extent(header.cells), room)
    except InputError:
        check_size(_count_rows(content, header), _extent(header.cells), room)
    columns = [] if spaced else _parse_regular(content, header)
    # Arrow lets a stray quote swallow lines, so its rows count only if there is one for each line.
    if columns and len(columns[0]) == lines:
        places = np.arange(len(columns[0])) + header.place + 1
        filled = np.delete(np.arange(len(places)), _rows_equal(columns, [""] * len(columns)))
        if len(filled) < len(places):
            columns = [Cells(column.text.take(filled)) for column in columns]
        return _to_sheet(header, columns, places[filled].tolist())
    return _to_sheet(header, *_parse_rows(header, body))


def from_rows(rows: Iterable[Row]) -> Sheet:
    """Find the table among a worksheet's rows."""
    header, rest = _split_header(rows, "row", None)
    body = list(rest)
    columns, places = _parse_rows(header, body)
    for position, column in enumerate(columns):
        column.stored = any(isinstance(cells[position], Stored) for _, cells in body)
    return _to_sheet(header, columns, places)


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")


def _first(rows: Iterator[Any], size: Callable[[Any], int]) -> list[Any]:
    """Return the first rows, and fewer of them if they are very long."""
    top = list(islice(rows, 5))
    affordable = max(10, _SAMPLE_BYTES // max(map(size, top), default=1))
    return top + list(islice(rows, min(_SAMPLE_ROWS - len(top), affordable)))


def _reader(lines: Iterable[str], separator: str, **dialect: Any) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, **dialect)


def _separator(sample: list[str]) -> str:
    """Spaces are common inside cells, so they separate only where nothing else does."""
    even = {candidate: _even_rows(sample, candidate) for candidate in _SEPARATORS}
    best = max(even, key=even.__getitem__) if any(even.values()) else ","
    decimal_commas = best == "," and not any(map(_PARTING_COMMA.search, sample))
    if decimal_commas or 2 * even[best] <= len(sample):
        by_spaces = _even_rows(sample, " ")
        if by_spaces > even[best] and 2 * by_spaces > len(sample):
            return " "
    return best


def _widths(sample: list[str], separator: str) -> Counter[int]:
    try:
        return Counter(map(len, _reader(sample, separator, skipinitialspace=True)))
    except csv.Error:
        return Counter()


def _even_rows(sample: list[str], separator: str) -> int:
    """Count the rows that `separator` cuts into the same number of cells."""
    return max((n for width, n in _widths(sample, separator).items() if width > 1), default=0)


def _rows(content: bytes, separator: str, spaced: bool) -> Iterator[Row]:
    reader = _reader(_lines(content), separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} can't be read ({error}); check its quotes") from None


def _count_rows(content: bytes, header: _Header) -> int:
    """Count without parsing. Quoted text can inflate the lines or the separators, rarely both."""
    separator = str(header.separator).encode()
    is_end = np.frombuffer(content.translate(None, b' \t"' + separator) + b"\n", np.uint8) <= 13
    lines = int(np.count_nonzero(is_end[1:] > is_end[:-1])) - header.place
    if separator == b" " or len(header.cells) == 1:
        return lines
    return min(lines, content.count(separator) // (len(header.cells) - 1) - 1)


def _parse_regular(content: bytes, header: _Header) -> list[Cells]:
    """Parse in one call, or return nothing if some row isn't as wide as the header."""
    if any("\n" in name for name in header.cells):
        return []
    names = list(map(str, range(len(header.cells))))
    block = min(2**28, 2**22 + 2**14 * len(names))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=block, skip_rows=header.place, column_names=names
            ),
            arrow_csv.ParseOptions(delimiter=header.separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )
    except pa.ArrowInvalid:
        return []
    # Each column's pieces are freed once they are joined.
    pieces, table = table.columns[::-1], None
    return [Cells(pieces.pop().combine_chunks()) for _ in names]


def _parse_rows(header: _Header, body: Iterable[Row]) -> tuple[list[Cells], list[int]]:
    """Parse row by row, and name a row that is too long or too short."""
    width, named, places = len(header.cells), _extent(header.cells), []

    def fitted(place: int, cells: list[str]) -> list[str]:
        # A spreadsheet's rows simply end at their last value; a short line is a damaged one.
        if _extent(cells) > width or (header.separator and len(cells) < named):
            raise InputError(
                f"{header.unit} {place} has {len(cells)} cell(s), but the header on {header.unit} "
                f"{header.place} has {named}"
            )
        places.append(place)
        cells[width:] = []
        cells += [""] * (width - len(cells))
        return cells

    return to_columns((fitted(*row) for row in body), width), places


def _rows_equal(columns: list[Cells], row: list[str]) -> np.ndarray:
    """Return the positions of the rows that are `row`, but for spaces."""
    found = np.arange(len(columns[0]))
    for column, cell in zip(columns, row, strict=True):
        if len(found):
            found = found[np.asarray(pc.equal(Cells(column.text.take(found)).stripped(), cell))]
    return found


def _to_sheet(header: _Header, columns: list[Cells], places: list[int]) -> Sheet:
    """Leave out the empty margins, and refuse a first or last row that is no sample."""
    used = [
        (name.strip(), column)
        for name, column in zip(header.cells, columns, strict=True)
        if name.strip() or any(map(str.strip, column))
    ]
    heads = [(name, *column[:_SAMPLE_ROWS]) for name, column in _some(used)]
    if _starts_with_values(heads):
        # Words that no row below repeats are names, among whatever numbers.
        check_names(_names_among_values(heads))
        raise InputError(
            f"{header.unit} {header.place} holds values, so the table has no header; add a header "
            "of column names, or if these are names, put a letter before each"
        )
    names, columns = [name for name, _ in used], [column for _, column in used]
    sheet = Sheet(names, columns, places, header.unit, header.separator, notes=header.notes)
    _refuse_summary(sheet)
    _refuse_second_header(sheet, [column[1:] for column in heads])
    if len(names) > 1 and len(repeats := _rows_equal(columns, names)):
        raise InputError(f"{sheet.unit} {places[repeats[0]]} repeats the header; remove it")
    return sheet


def _some(columns: list[Any]) -> list[Any]:
    """Return the columns by which a wide table is judged: its first ones, and its last."""
    return columns[:_SAMPLE_COLUMNS] + columns[_SAMPLE_COLUMNS:][-10:]


# The header


def _split_header(
    numbered: Iterable[Row], unit: str, separator: str | None
) -> tuple[_Header, Iterator[Row]]:
    """Return the header and the rows under it, past any title and empty rows."""
    rows = (row for row in numbered if any(map(str.strip, row[1])))
    top = _first(rows, lambda row: 10 * len(row[1]))
    if not top:
        raise InputError("the file is empty")
    start = _find_header([cells for _, cells in top])
    (place, cells), body = top[start], top[start + 1 :]
    title = " ".join(filter(None, map(str.strip, top[0][1])))[:60]
    notes = [f"Skipped the title above the header on {unit} {place}: {title!r}."] if start else []
    if separator and _labels_lack_a_name(cells, body):
        cells.insert(0, "")
    return _Header(place, cells, notes, unit, separator), chain(body, rows)


def _extent(cells: list[str]) -> int:
    end = len(cells)
    while not cells[end - 1].strip():
        end -= 1
    return end


def _find_header(top: list[list[str]]) -> int:
    """A title fills few of the table's columns, or stands above what is plainly a row of names."""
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
    columns = [c for c in zip_longest(*map(_some, rows), fillvalue="") if c[0].strip()]
    heads = [column[0].strip() for column in columns if _heads_numbers(column)]
    words = set(filter(is_word, heads))
    return len(words) >= max(fewest, 0.75 * len(heads)) and not any(map(_recurs, columns))


def _labels_lack_a_name(header: list[str], body: list[Row]) -> bool:
    """R's write.table starts each row with its own label, and the header with nothing."""
    if len(body) < 2 or any(len(cells) != len(header) + 1 for _, cells in body):
        return False
    labels = {cells[0].strip() for _, cells in body}
    measured = len(_numbers_in(labels)) == len(labels) and not all(map(str.isdigit, labels))
    return len(labels) == len(body) and not measured and any(c[-1].strip() for _, c in body)


def _names_among_values(columns: list[Column]) -> list[str]:
    """Return the first row if it has words and none is a value of its column, or else nothing."""
    words = [column for column in columns if is_word(column[0])]
    heads = [column[0].strip() for column in words]
    if len(set(heads)) == len(heads) or any(map(_recurs, words)):
        return []
    return [column[0].strip() for column in columns]


def _starts_with_values(columns: list[Column]) -> bool:
    """Return whether the first row is a sample: it has measurements, or repeats the rows below."""
    words = [column for column in columns if is_word(column[0])]
    numbers = [column for column in columns if _numbers_in(column[:1])]
    recurring, measured = sum(map(_recurs, words)), not _may_be_names(numbers)
    if len(numbers) >= max(2, len(columns) / 2) and (measured or recurring):
        return True
    if any(map(_heads_numbers, words)):
        return False
    alike = recurring + sum(bool(c[0].strip()) and not is_word(c[0]) for c in columns)
    repeats = recurring > 0 and alike > len(words) - recurring
    return repeats or (measured and all(map(_starts_within, numbers)))


def _may_be_names(columns: list[Column]) -> bool:
    """Numbers can be names, such as years or wavelengths, but then they run in order."""
    values = _floats(column[0] for column in columns)
    if len(values) > 8:
        return _in_order(values)
    # A few are often in order by chance. Names are also whole, and evenly spaced or stand out.
    steps = set(np.diff(values))
    even = steps <= {1} or (len(steps) == 1 and len(values) > 2)
    whole = all(column[0].strip().isdigit() for column in columns)
    return whole and _in_order(values) and (even or not any(map(_starts_within, columns)))


def _starts_within(column: Column) -> bool:
    """Return whether a column's first number lies among the rest."""
    values = _floats(_numbers_in(column))
    return len(values) > 1 and min(values[1:]) <= values[0] <= max(values[1:])


# Rows that are no samples


def _refuse_summary(sheet: Sheet) -> None:
    """A last row of totals or means would be an outlier, or a class of its own."""
    label = next(column for column in sheet.columns if column[-1].strip())
    summary = _SUMMARY.fullmatch(label[-1].strip())
    if not summary or list(label).count(label[-1]) > 1:
        return
    # "Average" may be a grade, so then the row's numbers must be the means too.
    numeric = (_floats(_numbers_in(c)) for c in _some(sheet.columns) if _numbers_in([c[-1]]))
    near = [abs(v[-1] - np.mean(v)) <= np.std(v) / 10 for v in numeric if v]
    if not summary[1] or sum(near) > 0.75 * len(near):
        raise InputError(
            f"{sheet.unit} {sheet.places[-1]} looks like a row of totals or means; remove it, or "
            "move it up if it is a sample"
        )


def _refuse_second_header(sheet: Sheet, columns: list[Column]) -> None:
    """Units, a survey's subheadings or a spectrum's second axis would be a sample."""
    if _starts_with_headings(columns) or _starts_with_an_axis(columns):
        raise InputError(
            f"{sheet.unit} {sheet.places[0]} looks like units or a second header, as it is unlike "
            "the rows below; remove it, or move it down if it is a sample"
        )


def _starts_with_headings(columns: list[Column]) -> bool:
    """Return whether the first row has words or dashes where the others have numbers or answers."""
    over_numbers = [c[0].strip() for c in columns if _heads_numbers(c)]
    text = [c for c in columns if not _heads_numbers(c) and c[0].strip()]
    words = list(filter(is_word, over_numbers))
    answers = [c for c in text if len(set(c)) <= len(c) / 4]
    if not any(map(_recurs, answers)) and len(answers) > 1 and not _numbers_in(over_numbers):
        return True
    # The same word in each column, beside a class, is a sample that wasn't measured.
    unmeasured = len(set(words)) == 1 and any(map(_recurs, text))
    if len(words) > max(1, len(over_numbers) / 2) and not unmeasured:
        return True
    no_values = all(_DASHES.fullmatch(c[0].strip()) for c in text) and not _numbers_in(over_numbers)
    return no_values and bool(words or any(map(_DASHES.fullmatch, over_numbers)))


def _starts_with_an_axis(columns: list[Column]) -> bool:
    """Return whether the first row's numbers run in order, and are unlike those below."""
    if any(is_word(column[0]) and _recurs(column) for column in columns):
        return False
    numeric = [column for column in columns if _numbers_in(column[:1]) and _heads_numbers(column)]
    first, *below = [_floats(cells) for cells in zip(*numeric, strict=True)] or [[]]
    below = list(filter(None, below))
    if len(first) < 4 or len(below) < 5 or not _in_order(first):
        return False
    low, high = np.min(below, axis=0), np.max(below, axis=0)
    far = (high > low) & (10 * (high - low) < np.maximum(first - high, low - first))
    return bool(far.all()) or (len(first) > 8 and not any(map(_in_order, below)))


def refuse_transposed(sheet: Sheet, target: str | None, *, or_last: bool = False) -> None:
    """Refuse a table that has its features in rows, as tables of genes and microbes often do.

    `target` is the name that the user gave. With `or_last`, the last column stands in for it.
    """
    if cause := _why_transposed(sheet, target, or_last):
        raise InputError(
            f"the table looks transposed, with its features in rows: {cause}. Save it with a row "
            "for each sample and a column for the target"
        )


def _why_transposed(sheet: Sheet, target: str | None, or_last: bool) -> str | None:
    (corner, *names), (first, *others) = sheet.names, sheet.columns
    if _FEATURE_FORMATS.fullmatch(corner):
        return f"its first column is {corner!r} (if it names samples, rename it)"
    if sheet.declared.get(corner) == "number" or len(others) < 4:
        return None
    if len(set(first[:_SAMPLE_ROWS])) < min(len(first), _SAMPLE_ROWS):
        return None
    labels = pc.utf8_lower(first.stripped()).to_pylist()
    wanted = _TARGETS if target is None else (target.strip().lower(),)
    if not any(name.lower() in wanted for name in sheet.names):
        for name in filter(labels.__contains__, wanted):
            place = sheet.places[labels.index(name)]
            return f"{name!r} names {sheet.unit} {place} (if it is a sample, name the target)"
    columns = _some(others)
    last = [column[-1].strip() for column in columns]
    classes = all(map(is_word, last)) and 1 < len(set(last)) <= len(last) / 2
    if classes and all(_holds_numbers(column[:-1][:_SAMPLE_ROWS]) for column in columns):
        return f"{sheet.unit} {sheet.places[-1]} holds classes (if it is a sample, move it up)"
    stems = {series and series[1] for series in map(_SERIES.fullmatch, names)}
    one_series = len(stems) == 1 and None not in stems and not _SERIES.fullmatch(corner)
    if target is not None or not or_last or not (one_series or _FEATURES.fullmatch(corner)):
        return None
    # A class has fewer values than the columns before it.
    *before, final = (len(set(column)) for column in columns)
    if final >= min(before) and all(_holds_numbers(column[:_SAMPLE_ROWS]) for column in columns):
        return f"{names[-1]!r} looks like one more sample (if it is the target, name it)"
    return None


# A rough look at cells


def _numbers_in(cells: Iterable[str]) -> list[str]:
    """Return the cells that look like numbers."""
    return [cell for cell in map(str.strip, cells) if _NUMBER_LIKE.fullmatch(cell)]


def is_word(cell: str) -> bool:
    """Return whether a cell is neither a number nor a mark of a missing one."""
    return cell.strip().lower() not in NO_NUMBER and not _numbers_in([cell])


def _holds_numbers(cells: Sequence[str]) -> bool:
    """Return whether nearly all of a column's first values are numbers."""
    values = [cell for cell in cells if cell.strip().lower() not in NO_NUMBER]
    return len(_numbers_in(values)) > 0.9 * len(values)


def _heads_numbers(cells: Sequence[str]) -> bool:
    """Return whether a column holds numbers under its first cell."""
    return _holds_numbers(cells[1:])


def _recurs(column: Sequence[str]) -> bool:
    """Return whether a column's first cell comes again."""
    return column[0].strip() in map(str.strip, column[1:])


def _floats(cells: Iterable[str]) -> list[float]:
    """Return the cells as numbers, or nothing if one isn't."""
    try:
        return [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return []


def _in_order(values: list[float]) -> bool:
    """Return whether values strictly rise or fall."""
    return sorted(set(values)) in (values, values[::-1])
