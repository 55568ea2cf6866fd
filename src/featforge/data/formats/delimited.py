"""Reading text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from featforge._errors import InputError
from featforge.data.layout import from_rows
from featforge.data.sheet import Row, Sheet, check_size

# On a tie the comma loses, since it may be a decimal mark.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 200
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?")
_LIBSVM = re.compile(r"[-+.,\d]+(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)+\s*(#.*)?")
# How a series matrix or a SOFT file of the Gene Expression Omnibus opens.
_GEO = re.compile(r'"?(?:!(?:series|sample)_|\^(?:database|dataset|series) = )', re.IGNORECASE)
_PARTING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")


def read_delimited(text: str, room: int = 1) -> Sheet:
    """Read the table in `text`, whichever separator it has."""
    lines = (line[0] for line in _LINE.finditer(text))
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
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
    _refuse_early(text, sample, separator, room)
    # In `a, "b, c"` the space belongs to the separator. Elsewhere it is part of the user's text.
    trimmed = (line.rstrip(f"{separator} \r\n") for line in sample)
    tight = sum(line.count(separator) > line.count(f"{separator} ") for line in trimmed)
    spaced = separator == " " or tight <= len(sample) / 10
    return from_rows(_rows(text, separator, spaced), "line", separator, room)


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


def _refuse_early(text: str, sample: list[str], separator: str, room: int) -> None:
    """Estimate the size without parsing. Quoted text can inflate either count, but rarely both."""
    if len(sample) < _SAMPLE_LINES:
        return
    body, later = text.rstrip(f"{separator} \r\n"), sample[len(sample) // 2 :]
    width = 1 + min("".join(line.split('"')[::2]).count(separator) for line in later)
    rows = _count_filled_lines(body) - 1
    if separator == " ":
        width = min(_widths(later, separator), default=1)
    elif width > 1:
        rows = min(rows, body.count(separator) // (width - 1) - 1)
    check_size(rows, width, room)


def _count_filled_lines(text: str) -> int:
    codes = np.frombuffer(text.encode().translate(None, b" \t") + b"\n", np.uint8)
    is_end = codes <= ord("\r")
    return int(np.count_nonzero(is_end[1:] & ~is_end[:-1]))


def _rows(text: str, separator: str, spaced: bool) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    reader = _reader(lines, separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} can't be read ({error}); check its quotes") from None
