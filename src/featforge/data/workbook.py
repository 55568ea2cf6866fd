"""Reading Excel workbooks."""

import datetime
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import openpyxl

from featforge._errors import InputError
from featforge.data.sheet import Row, Sheet, from_rows


def read_workbook(path: Path) -> Sheet:
    """Read the first visible worksheet that has rows of more than one cell."""
    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                visible = [page for page in book.worksheets if page.sheet_state == "visible"]
                page = next(filter(_has_table, visible), book.worksheets[0])
                sheet = from_rows(_rows(page), "row")
            if any("" in column for column in sheet.columns):
                _refuse_uncomputed_formulas(path, page.title)
        except InputError:
            raise
        except (BadZipFile, LookupError, SyntaxError, ValueError) as error:
            raise InputError(f"not a readable xlsx file ({error})") from None
    if len(visible) > 1:
        sheet.notes.append(f"Read the worksheet {page.title!r}, one of {len(visible)}.")
    return sheet


def _has_table(page: Any) -> bool:
    page.reset_dimensions()
    rows = page.iter_rows(max_row=100, values_only=True)
    return sum(sum(value is not None for value in row) > 1 for row in rows) > 1


def _rows(page: Any) -> Iterator[Row]:
    # Some programs store a wrong size for the sheet.
    page.reset_dimensions()
    for place, row in enumerate(page.iter_rows(), start=1):
        yield place, [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if type(value) is int and set(cell.number_format) == {"0"}:
        # The format 00000 is how Excel keeps an identifier's leading zeros.
        return str(value).zfill(len(cell.number_format))
    return str(value)


def _refuse_uncomputed_formulas(path: Path, title: str) -> None:
    """A formula that no spreadsheet has computed yet would pass for a missing value."""
    with (
        closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as values,
    ):
        for written, computed in zip(formulas[title].rows, values[title].rows, strict=True):
            for cell, result in zip(written, computed, strict=True):
                if cell.data_type == "f" and result.value is None and result.data_type == "n":
                    raise InputError(
                        f"the formula in cell {cell.coordinate} has no stored result; "
                        "open the file in a spreadsheet and save it"
                    )
