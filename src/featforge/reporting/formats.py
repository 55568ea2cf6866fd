"""Tables and numbers as people read them."""

import html
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

SIGNS = {"better": "+", "worse": "\N{MINUS SIGN}", "undecided": "\N{MIDDLE DOT}"}
SHADES = {"better": "good", "worse": "bad"}
_NUMERIC = re.compile(
    r"[-+<\N{MINUS SIGN}]?\d[\d.,\N{EN DASH}]*[%\N{DAGGER}]?( [\[(\N{PLUS-MINUS SIGN}].*)?"
)
# A setting between backticks. A name in quotes is the user's, and stays as it is.
_CODE = re.compile(r"""(?<!\w)(?:'.*?'|".*?"|“.*?”|`([^`]+)`)(?!\w)""")


class ShownTable(NamedTuple):
    """A table to be read by people. Its first column names the rows.

    The frame's column names are the headings. If they have two levels, the first groups them.
    """

    caption: str
    frame: pd.DataFrame
    decimals: int = 2
    stem: str = ""
    #: Each row's role, if the rows are selectors.
    roles: Sequence[str] = ()
    #: A CSS class for each cell after the first of its row. Such a table is set compactly.
    shades: Sequence[Sequence[str]] = ()
    #: For LaTeX: the float's label, and the row and column of each cell to set in bold.
    label: str = ""
    bold: Collection[tuple[int, int]] = ()
    #: The headings of the columns whose cells start with a verdict or a status.
    badges: Collection[str] = ()

    def noting(self, caveat: str, disclosure: str = "") -> "ShownTable":
        """Add a caveat to the caption, and if the rows are selectors, what is disclosed of them."""
        parts = [self.caption, caveat, disclosure if self.roles else ""]
        return self._replace(caption=" ".join(filter(None, parts)))

    def cells(self) -> list[list[str]]:
        """Return each row as one-line strings. A missing value is empty."""
        return [[self._text(value) for value in row] for row in self.frame.itertuples(index=False)]

    def headings(self) -> list[str]:
        """Return the column names as one-line strings."""
        return [one_line(str(name)) for name in self.frame.columns.get_level_values(-1)]

    def groups(self) -> list[str]:
        """Return the group of each column, which may be none."""
        columns = self.frame.columns
        return list(columns.get_level_values(0)) if columns.nlevels > 1 else [""] * len(columns)

    def full_headings(self) -> list[str]:
        """Return each heading behind its group, for a format with one row of them."""
        return [
            ": ".join(filter(None, p)) for p in zip(self.groups(), self.headings(), strict=True)
        ]

    def numeric(self) -> list[bool]:
        """Return whether each column holds numbers, which are set flush right."""
        rows = self.cells()
        return [
            i > 0 and all(not row[i] or _NUMERIC.fullmatch(row[i]) for row in rows)
            for i in range(self.frame.shape[1])
        ]

    def _text(self, value: object) -> str:
        if isinstance(value, float):
            return number(value, self.decimals)
        return "" if pd.isna(value) else one_line(str(value))


class Output(NamedTuple):
    """A table's files: its numbers for the CSV, and how it is shown in the other formats."""

    frame: pd.DataFrame
    shown: Sequence[ShownTable]

    def at(self, stem: str) -> "Output":
        """Link each table that is shown to the files of this stem."""
        return Output(self.frame, [table._replace(stem=stem) for table in self.shown])


def number(value: float, decimals: int = 2, *, signed: bool = False) -> str:
    """Format a number with a true minus sign, and a missing one as nothing."""
    if pd.isna(value):
        return ""
    return f"{value:{'+' if signed else ''}z.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def with_interval(
    value: float, low: float, high: float, decimals: int = 2, *, signed: bool = False
) -> str:
    """Format an estimate as `1.0 [0.5, 1.5]`, or alone if it has no interval."""
    estimate = number(value, decimals, signed=signed)
    if pd.isna(low) or pd.isna(high):
        return estimate
    return f"{estimate} [{number(low, decimals)}, {number(high, decimals)}]"


def intervals(rows: pd.DataFrame, decimals: int, column: str = "score") -> list[str]:
    """Format each row's estimate, with its interval from `low` to `high`."""
    numbers = rows[[column, "low", "high"]].to_numpy(float)
    return [with_interval(score, low, high, decimals) for score, low, high in numbers]


def heat(share: float) -> str:
    """Return the CSS class that shades a number from 0 to 1."""
    return "" if pd.isna(share) else f"heat-{round(20 * share)}"


def p_value(p: float) -> str:
    """Format a p-value."""
    return "<0.001" if p < 0.001 else number(p, 3)


def without_empty_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns that would show nothing."""
    return frame.loc[:, (frame.notna() & (frame != "")).any()]


def flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each nested setting's dotted name and its value as text."""

    def text(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flat(value, f"{prefix}{key}.")
        else:
            values = value if isinstance(value, list) else [value]
            yield f"{prefix}{key}", ", ".join(map(text, values))


def one_line(text: str) -> str:
    """Return text without line ends or other control characters."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def with_code(text: str) -> str:
    """Return a note as HTML, in which what the console has between backticks is set as code."""
    safe = html.escape(text, quote=False)
    return _CODE.sub(lambda found: f"<code>{found[1]}</code>" if found[1] else found[0], safe)
