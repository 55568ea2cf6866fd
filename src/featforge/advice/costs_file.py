"""Reading a file of costs."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from featforge._errors import InputError
from featforge.data.cells import is_word
from featforge.data.sheet import Sheet, find_column
from featforge.data.tables import naming_file, read_sheet
from featforge.data.values import to_frame

_LAYOUT = "a file of costs has the header `column,cost`, and then a row for each column"


def read_costs(path: Path, names: Sequence[str]) -> tuple[dict[str, float], list[str]]:
    """Return the cost of each of `names` that the file gives, and the reader's notes."""
    with naming_file(path):
        sheet = read_sheet(path)
        heading, price = _headings(sheet)
        if not _is_header(heading, price, names):
            raise InputError(f"the header is missing: {_LAYOUT}")
        wanted = [cell.strip() for cell in sheet.columns[sheet.names.index(heading)]]
        sheet.declared.setdefault(heading, "text")
        values = to_frame(sheet, numeric=[price])[price]
        costs: dict[str, float] = {}
        for row, (cell, cost) in enumerate(zip(wanted, values, strict=True)):
            try:
                name = find_column(names, cell)
            except InputError as error:
                raise InputError(f"{sheet.unit} {sheet.places[row]}: {error}") from None
            if pd.isna(cost) or cost < 0:
                raise InputError(f"{sheet.place(row, price)}: {name!r} needs a cost of 0 or more")
            if costs.setdefault(name, float(cost)) != cost:
                raise InputError(f"{sheet.place(row, price)}: {name!r} already has another cost")
    return costs, [f"{path.name}: {note}" for note in sheet.notes]


def _is_header(heading: str, price: str, names: Sequence[str]) -> bool:
    """A first row such as `mri,40` would be lost as a header."""
    named = heading.casefold() in {name.casefold() for name in names}
    return not heading or (is_word(price) and not (named and any(map(str.isdigit, price))))


def _headings(sheet: Sheet) -> tuple[str, str]:
    """Return the headings over the names and over the costs. Other columns may hold remarks."""
    headings = [name for name in sheet.names if name]
    if len(headings) < len(sheet.names) == 2:  # as pandas saves a Series
        headings = sheet.names
    prices = [name for name in headings if name.lower().startswith(("cost", "price"))]
    if len(headings) == 2 and len(prices) != 1:
        prices = headings[1:]
    if len(headings) < 2 or len(prices) != 1:
        raise InputError(_LAYOUT)
    return next(name for name in headings if name != prices[0]), prices[0]
