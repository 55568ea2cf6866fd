"""Composing CSV in which users' names stay text, and reading it back."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# What a spreadsheet would evaluate. Apostrophes in front count too, so that escaping can be undone.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def compose_csv(frame: "pd.DataFrame", float_format: str | None = "%.10g") -> str:
    """Return CSV in which an apostrophe precedes any text that a spreadsheet would evaluate."""
    safe = frame.rename(columns=escape)
    for position, kind in enumerate(frame.dtypes):
        if kind.kind in "OU":
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(escape))
    return plain_csv(safe, float_format)


def parse_csv(source: Any, text: Collection[str] = ()) -> "pd.DataFrame":
    """Read what `compose_csv` wrote, from a path or a stream.

    The columns in `text` are strings even if they hold 007, NA or nothing. In the others, only an
    empty cell is missing.
    """
    import pandas as pd

    kinds = dict.fromkeys(map(escape, text), "str")
    frame = pd.read_csv(source, dtype=kinds, keep_default_na=False, na_values=[""])
    for name in [name for name, kind in frame.dtypes.items() if kind.kind == "O"]:
        column = frame[name].fillna("") if name in kinds else frame[name]
        changed = {
            cell: plain for cell in column.dropna().unique() if (plain := unescape(cell)) != cell
        }
        frame[name] = column.replace(changed) if changed else column
    return frame.rename(columns=unescape)


def plain_csv(frame: "pd.DataFrame", float_format: str | None = None) -> str:
    """Return the cells as they are, quoted so that no line end in one splits its row."""
    # The csv module may quote a lone \r only if the line ends hold one. So ask for \r\n, and
    # shorten those that are outside quotes.
    text = frame.to_csv(index=False, float_format=float_format, lineterminator="\r\n")
    parts = text.split('"')
    parts[::2] = [part.replace("\r\n", "\n") for part in parts[::2]]
    return '"'.join(parts)


def escape(cell: Any) -> Any:
    """Return one cell as `compose_csv` writes it."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescape(cell: Any) -> Any:
    """Undo `escape`."""
    return cell.removeprefix("'") if isinstance(cell, str) and _FORMULA.match(cell) else cell
