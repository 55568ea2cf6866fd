"""Reading Excel workbooks.

This drives openpyxl's parser itself. Its worksheets pad each row out to the last styled cell, and
when they stream they show neither merged cells nor a formula together with its result.
"""

import datetime
import io
import re
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import takewhile
from statistics import median_low
from types import SimpleNamespace
from typing import Any
from zipfile import BadZipFile

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from featforge._errors import InputError
from featforge.data.layout import from_rows
from featforge.data.sheet import Row, Sheet, Stored, check_size

_MAX_XML = 1_000_000_000
_CHUNK = 2**22
_LAST_ROW = re.compile(rb'dimension ref="\w+:[A-Z]+(\d+)"')
_TO_BE_COMPUTED = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")


def read_workbook(content: bytes) -> Sheet:
    """Read the first visible worksheet that has rows of more than one cell."""
    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            book = _open(content)
            found = book.parser.find_sheets()
            pages = [(page, link.target) for page, link in found if "worksheet" in link.Type]
            visible = [pair for pair in pages if pair[0].state == "visible"]
            page, part = next((pair for pair in visible if _has_table(book, pair[1])), pages[0])
            _refuse_early(book, part)
            sheet = _Page(book, part).read()
        except InputError:
            raise
        except (BadZipFile, LookupError, OSError, SyntaxError, ValueError, zlib.error) as error:
            raise InputError(f"not a readable xlsx file ({error})") from None
    if len(visible) > 1:
        sheet.notes.append(f"Read the worksheet {page.name!r}, one of {len(visible)}.")
    return sheet


class _Page(WorkSheetParser):
    """One pass over a worksheet."""

    def __init__(self, book: ExcelReader, part: str) -> None:
        super().__init__(
            book.archive.open(part),
            book.shared_strings,
            data_only=True,
            epoch=book.wb.epoch,
            date_formats=book.wb._date_formats,
            timedelta_formats=book.wb._timedelta_formats,
        )
        self.book = book
        self.styles = SimpleNamespace(parent=book.wb)
        self.formulas: list[dict[str, Any]] = []

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            self.formulas.append(cell)
        return cell

    def rows(self) -> Iterator[Row]:
        """Yield the text of each row that has a value, up to its last one."""
        with closing(self.source):
            for place, cells in self.parse():
                texts = {c["column"]: self._text(c) for c in cells if c["value"] is not None}
                if end := max((column for column in texts if texts[column].strip()), default=0):
                    yield place, [texts.get(column, "") for column in range(1, end + 1)]

    def read(self) -> Sheet:
        """Return the worksheet's table."""
        rows: dict[int, list[str]] = {}
        for place, cells in self.rows():
            check_size(len(rows), len(cells))
            rows[place] = cells
        self._fill_merged(rows)
        sheet = from_rows(rows.items())
        if cell := next(self._uncomputed(sheet), None):
            raise InputError(
                f"the formula in cell {get_column_letter(cell['column'])}{cell['row']} has no "
                "stored result; open the file in a spreadsheet, recalculate it and save it"
            )
        return sheet

    def _text(self, cell: dict[str, Any]) -> str:
        value = cell["value"]
        if isinstance(value, datetime.datetime) and value.time() == datetime.time():
            return str(value.date())
        if type(value) is int and cell["style_id"]:
            # The format 00000 is how Excel keeps an identifier's leading zeros.
            pattern = ReadOnlyCell(self.styles, **cell).number_format
            return str(value).zfill(len(pattern) if set(pattern) == {"0"} else 0)
        return Stored(value) if isinstance(value, float) else str(value)

    def _fill_merged(self, rows: dict[int, list[str]]) -> None:
        """Give each row the value of a cell that is merged down into it."""
        last = max(rows, default=0)
        for area in self.merged_cells.mergeCell if self.merged_cells else ():
            column = area.min_col - 1
            for value in rows.get(area.min_row, [])[column : column + 1]:
                below = range(area.min_row + 1, min(area.max_row, last) + 1)
                for cells in filter(None, map(rows.get, below)):
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = cells[column] or value

    def _uncomputed(self, sheet: Sheet) -> Iterator[dict[str, Any]]:
        """Yield formulas that would pass for missing values, or for zeros."""
        if self.formulas and any("" in iter(column) for column in sheet.columns):
            yield from (c for c in self.formulas if c["value"] is None and c["data_type"] == "n")
        # XlsxWriter stores 0 for each result, and asks whoever opens the file to compute them.
        if _TO_BE_COMPUTED.search(self.book.archive.read(self.book.parser.workbook_part_name)):
            columns = defaultdict(list)
            for cell in self.formulas:
                if cell["row"] >= sheet.places[0]:
                    columns[cell["column"]].append(cell)
            for cells in columns.values():
                if all(self._text(cell) == "0" for cell in cells):
                    yield cells[0]


def _open(content: bytes) -> ExcelReader:
    """Read all of a workbook but its worksheets."""
    book = ExcelReader(io.BytesIO(content), read_only=True, keep_links=False)
    if any(part.file_size > _MAX_XML for part in book.archive.infolist()):
        raise InputError(f"the file unpacks past the limit of {_MAX_XML // 10**6:,} MB")
    book.read_manifest()
    book.read_strings()
    book.read_workbook()
    apply_stylesheet(book.archive, book.wb)
    return book


def _top(book: ExcelReader, part: str) -> list[list[str]]:
    return [cells for _, cells in takewhile(lambda row: row[0] <= 100, _Page(book, part).rows())]


def _has_table(book: ExcelReader, part: str) -> bool:
    return sum(sum(map(bool, cells)) > 1 for cells in _top(book, part)) > 1


def _refuse_early(book: ExcelReader, part: str) -> None:
    """Count the rows that have values, without parsing them."""
    width = median_low([len(cells) for cells in _top(book, part)] or [1])
    count, rest = -1, b""
    with book.archive.open(part) as stream:
        for chunk in iter(partial(stream.read, _CHUNK), b""):
            *rows, rest = (rest[-_CHUNK:] + chunk).split(b"row>")
            count += sum(b"v>" in row or b"is>" in row for row in rows)
            check_size(count, width)
            # One styled cell inflates the stored size, so it counts only if the bytes bear it out.
            if stored := _LAST_ROW.search(chunk[:2000]):
                expected = count * book.archive.getinfo(part).file_size / len(chunk)
                if len(chunk) == _CHUNK and expected >= 0.95 * int(stored[1]):
                    check_size(int(0.95 * int(stored[1])), width)
