"""Tables as CSV, Markdown and LaTeX, in which text stays text."""

import os
import re
import textwrap
from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple

import pandas as pd

from featforge._files import write_text

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break or a rule, LaTeX would read these as arguments.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "\N{MINUS SIGN}": "$-$",
        "\N{PLUS-MINUS SIGN}": r"$\pm$",
        "\N{SUPERSCRIPT TWO}": "$^2$",
    }
)
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMERIC = re.compile(r"[-+<\N{MINUS SIGN}]?\d[\d.,]*%?( [\[(\N{PLUS-MINUS SIGN}].*)?")
# About this many characters of \footnotesize fit across a page.
_LATEX_LINE = 105


class Table(NamedTuple):
    """A table to be read by people: its column names are the headings."""

    caption: str
    frame: pd.DataFrame
    decimals: int = 2

    def cells(self) -> list[list[str]]:
        """Return each row as one-line strings. A missing value is empty."""
        return [
            [_cell(value, self.decimals) for value in row]
            for row in self.frame.itertuples(index=False)
        ]

    def headings(self) -> list[str]:
        """Return the column names as one-line strings."""
        return [_cell(name, self.decimals) for name in self.frame.columns]

    def numeric(self) -> list[bool]:
        """Return whether each column holds numbers, which are set flush right."""
        rows = self.cells()
        return [
            all(not row[i] or _NUMERIC.fullmatch(row[i]) for row in rows)
            for i in range(self.frame.shape[1])
        ]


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


def write_table(
    frame: pd.DataFrame,
    stem: str | os.PathLike[str],
    *,
    caption: str = "",
    decimals: int = 2,
    shown: Sequence[Table] | None = None,
) -> None:
    """Write `stem.csv`, `stem.md` and `stem.tex`.

    Parameters
    ----------
    frame : DataFrame
        The table. Its index is not written.
    stem : path
    caption : str
        Plain text.
    decimals : int
        For floats in Markdown and LaTeX. The CSV keeps ten significant digits.
    shown : sequence of Table, optional
        What Markdown and LaTeX hold in place of `frame` and `caption`.
    """
    tables = [Table(caption, frame, decimals)] if shown is None else shown
    stem = os.fspath(stem)
    write_text(f"{stem}.csv", to_csv(frame))
    write_text(f"{stem}.md", "\n".join(map(to_markdown, tables)))
    write_text(
        f"{stem}.tex", "\n".join([r"% Needs \usepackage{booktabs}.", *map(to_latex, tables)])
    )


def to_csv(frame: pd.DataFrame) -> str:
    """Return CSV in which an apostrophe precedes any text that a spreadsheet would evaluate."""

    def inert(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    safe = frame.rename(columns=inert).apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(inert)
    )
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def to_markdown(table: Table) -> str:
    """Return a caption and a pipe table."""

    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(escape, cells))} |"

    rule = line(["---:" if numeric else ":---" for numeric in table.numeric()])
    # The word in front keeps a caption that starts with a user's name from being a heading or list.
    caption = [f"Table: {escape(_cell(table.caption))}", ""] if table.caption else []
    return "\n".join([*caption, line(table.headings()), rule, *map(line, table.cells()), ""])


def to_latex(table: Table) -> str:
    """Return a floating booktabs table, with its longest text wrapped to fit the page."""
    rows, numeric = table.cells(), table.numeric()
    needed = [
        max([4, *(len(row[i]) for row in rows), *map(len, heading.split())])
        for i, heading in enumerate(table.headings())
    ]
    widths = _fitted(needed, numeric)
    size, gap = ("footnotesize", 4) if _length(widths) <= _LATEX_LINE else ("scriptsize", 2.5)
    heading_width = 16 if len(widths) <= 5 else 8
    sides = ["r" if is_numeric else "l" for is_numeric in numeric]

    def heading(i: int, text: str) -> str:
        lines = textwrap.wrap(text, max(widths[i], heading_width), break_long_words=False)
        stack = r"\\".join(map(_latex, lines))
        return rf"\shortstack[{sides[i]}]{{{stack}}}" if len(lines) > 1 else stack

    def cell(i: int, text: str) -> str:
        if len(text) <= widths[i]:
            return _latex(text)
        return rf"\parbox[t]{{{widths[i] / 2}em}}{{\raggedright {_latex(text)}\strut}}"

    caption = [rf"\caption{{{_latex(_cell(table.caption))}}}"] if table.caption else []
    return "\n".join(
        [
            r"\begin{table*}[htbp]",
            rf"\centering\{size}\setlength{{\tabcolsep}}{{{gap}pt}}",
            *caption,
            rf"\begin{{tabular}}{{@{{}}{''.join(sides)}@{{}}}}",
            r"\toprule",
            " & ".join(starmap(heading, enumerate(table.headings()))) + r" \\",
            r"\midrule",
            *(" & ".join(starmap(cell, enumerate(row))) + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table*}",
            "",
        ]
    )


def _fitted(needed: list[int], numeric: list[bool]) -> list[int]:
    """Narrow the widest columns of text until the table fits, or they would be unreadable."""
    for cap in range(_LATEX_LINE, 17, -1):
        widths = [n if fixed else min(n, cap) for n, fixed in zip(needed, numeric, strict=True)]
        if _length(widths) <= _LATEX_LINE:
            break
    return widths


def _length(widths: list[int]) -> int:
    return sum(widths) + 2 * len(widths)


def _latex(text: str) -> str:
    # Breaking these pairs stops them from turning into dashes and inverted marks.
    return re.sub(r"-(?=-)|[!?](?=`)", r"\g<0>{}", text.translate(_LATEX))


def _cell(value: object, decimals: int = 2) -> str:
    if isinstance(value, float):
        return number(value, decimals)
    return "" if pd.isna(value) else " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", str(value)).split())
