"""Writing a user's table again, with its cells as they were."""

import os
from collections.abc import Collection

import pandas as pd

from featforge._files import write_text
from featforge.data.csv_text import plain_csv
from featforge.data.sheet import Sheet


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a UTF-8 comma file, whole or not at all. Floats read back exactly."""
    write_text(path, plain_csv(frame))


def keep_as_text(sheet: Sheet, excluded: Collection[str]) -> None:
    """Spare identifiers such as 123 456 from being read as numbers.

    Only in a file that may have decimal commas must they be, to get points in the output.
    """
    for name, cells in zip(sheet.names, sheet.columns, strict=True):
        respell = sheet.separator not in (None, ",") and any("," in cell for cell in cells)
        if name in excluded and not respell:
            sheet.declared[name] = "text"


def with_users_text(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    """Put back the cells as the user wrote them, so that 007 and 1.50 stay as they are."""
    written = dict(zip(sheet.names, sheet.columns, strict=True))
    return pd.DataFrame(
        {
            name: pd.Series(list(written[name]), dtype=object) if name in written else table[name]
            for name in table
        }
    )
