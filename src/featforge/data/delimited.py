"""Reading text whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from featforge._errors import InputError
from featforge.data.sheet import Row, Sheet, check_size, from_rows

# On a tie the comma loses, since it may be a decimal mark.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 200


def read_delimited(text: str) -> Sheet:
    """Read the table in `text`, whichever separator it has."""
    lines = (line for line in io.StringIO(text, newline="") if line.strip())
    sample = list(islice(lines, _SAMPLE_LINES))
    separator = max(_SEPARATORS, key=lambda candidate: _even_rows(sample, candidate))
    if not _even_rows(sample, separator):
        separator = ","
    _refuse_early(text, sample, separator)
    # In `a, "b, c"` the space belongs to the separator. Elsewhere it is part of the user's text.
    trimmed = (line.rstrip(f"{separator} \r\n") for line in sample)
    tight = sum(line.count(separator) > line.count(f"{separator} ") for line in trimmed)
    spaced = tight <= len(sample) / 10
    return from_rows(_rows(text, separator, spaced), "line", separator)


def _even_rows(sample: list[str], separator: str) -> int:
    """Count the rows that `separator` cuts into the same number of cells."""
    try:
        widths = Counter(map(len, csv.reader(sample, delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)


def _refuse_early(text: str, sample: list[str], separator: str) -> None:
    """Estimate the size without parsing. Quoted text can inflate either count, but rarely both."""
    body = text.rstrip(f"{separator} \r\n")
    unquoted = ("".join(line.split('"')[::2]) for line in sample[len(sample) // 2 :])
    width = 1 + min((line.count(separator) for line in unquoted), default=0)
    if width > 1 and len(sample) == _SAMPLE_LINES:
        check_size(min(body.count("\n"), body.count(separator) // (width - 1) - 1), width)


def _rows(text: str, separator: str, spaced: bool) -> Iterator[Row]:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} can't be read ({error}); check its quotes") from None
