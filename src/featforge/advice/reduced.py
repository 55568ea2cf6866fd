"""The user's table with only the chosen columns, as a file that is safe in a spreadsheet."""

import re
from typing import Any

import pandas as pd

from featforge.advice.question import Source
from featforge.data.csv_text import escape, plain_csv

# A spreadsheet evaluates neither a lone sign, which may be a class, nor a number.
_HARMLESS = re.compile(r"\s*[-+]([\d.,]+([eE][-+]?\d+)?)?\s*|'.*", re.DOTALL)
_ESCAPED = (
    "In reduced.csv, an apostrophe stands before text that a spreadsheet would take for a formula."
)


def reduced_csv(source: Source, columns: list[Any]) -> tuple[str, list[str]]:
    """Return every row's labels, group, chosen columns and target, and a note if text changed."""
    wanted = {*source.carried, *columns}
    table = source.table.loc[:, [name in wanted for name in source.table.columns]]
    index = table.index
    if any(name is not None for name in index.names) or index.dtype.kind not in "iu":
        names = ["" if name is None else name for name in index.names]
        table = table.reset_index(names=names, allow_duplicates=True)
    name = "target" if source.target.name is None else source.target.name
    while name in table.columns:
        name = f"{name}_"
    table = pd.concat([table.reset_index(drop=True), source.target.rename(name)], axis=1)
    plain = pd.concat([_as_written(column) for _, column in table.items()], axis=1)
    text = plain_csv(plain.map(_as_text).astype(object).rename(columns=_as_text))
    return text, [] if text == plain_csv(plain) else [_ESCAPED]


def _as_written(column: pd.Series) -> pd.Series:
    """Return cells as text, and whole numbers whole though a gap has made them floats."""
    text = column.astype(str).astype(object).where(column.notna(), "")
    whole = column.dtype.kind == "f" and not (column.dropna() % 1).any()
    return text.str.removesuffix(".0") if whole else text


def _as_text(cell: Any) -> Any:
    return cell if not isinstance(cell, str) or _HARMLESS.fullmatch(cell) else escape(cell)
