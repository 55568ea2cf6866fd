"""Tables as CSV, Markdown and LaTeX files, in which text stays text.

The LaTeX floats need only booktabs. With graphicx, one that is too wide shrinks.
"""

import os
import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np
import pandas as pd
from tabulate import tabulate

from featforge._files import write_text
from featforge.data.csv_text import compose_csv
from featforge.reporting.formats import Output, ShownTable, one_line

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")
# In characters of \footnotesize: a line of `article`, and the longest text that is not wrapped.
_LINE, _UNWRAPPED = 72, 36
_PAGE_LINES = 54
# A longer cell than this, such as a large formula, wouldn't fit on a page, and takes more rows.
_LONGEST = 1000
# LaTeX holds back only so many floats.
_FLOATS = 16
_WORD = re.compile(r"\W*[A-Za-z][a-z'-]{,20}[\W_]*")
_FLOAT = r"""\begin{table}[htbp]
\centering\footnotesize\setlength{\tabcolsep}{3pt}
\caption{%s}%s\smallskip
\sbox0{%s}
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\usebox0
\end{table}"""
_ESCAPES = str.maketrans(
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
        "\N{MIDDLE DOT}": r"$\cdot$",
        "\N{DAGGER}": r"$^\dagger$",
    }
)


def write_table(
    table: Output, stem: str | os.PathLike[str], caveat: str = "", disclosure: str = ""
) -> None:
    """Write `stem.csv`, `stem.md` and `stem.tex`, each with the `caveat`."""
    stem, shown = os.fspath(stem), [each.noting(caveat, disclosure) for each in table.shown]
    write_text(f"{stem}.csv", to_csv(table.frame, caveat))
    write_text(f"{stem}.md", "\n".join(map(to_markdown, shown)) or "Nothing to show.\n")
    write_text(f"{stem}.tex", to_latex(shown))


def to_csv(frame: pd.DataFrame, caveat: str = "") -> str:
    """Return a frame as CSV, with any caveat in a last column."""
    return compose_csv(frame.assign(caveat=caveat) if caveat else frame)


def to_markdown(table: ShownTable) -> str:
    """Return a caption and a pipe table."""
    body = tabulate(
        [[_in_markdown(cell) for cell in row] for row in table.cells()],
        headers=[_in_markdown(heading) for heading in table.full_headings()],
        tablefmt="pipe",
        disable_numparse=True,
        colalign=["right" if numeric else "left" for numeric in table.numeric()],
    )
    # The word in front keeps a caption that starts with a user's name from being a heading or list.
    caption = f"Table: {_in_markdown(one_line(table.caption))}\n\n" if table.caption else ""
    return f"{caption}{body}\n"


def _in_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def to_latex(tables: Iterable[ShownTable]) -> str:
    """Return a file to `\\input`."""
    lines = [r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit."]
    for place, part in enumerate((part for table in tables for part in _floats(table)), start=1):
        lines += [part, r"\clearpage"] if place % _FLOATS == 0 else [part]
    return "\n".join(lines) + "\n"


def _floats(table: ShownTable) -> Iterator[str]:
    """Yield one float, or more if it has no label and its rows are too many for a page."""
    cells = pd.DataFrame(table.cells(), columns=range(table.frame.shape[1]))
    cells = _in_more_rows(cells)
    lengths = cells.map(len).to_numpy(int)
    longest = lengths.max(axis=0, initial=1)
    # Columns of long text share what the others leave of the line.
    long = longest > _UNWRAPPED
    room = max(_LINE - longest[~long].sum() - 2 * len(long), 24 * long.sum())
    widths = np.where(long, room * longest**0.5 / max(1, (longest[long] ** 0.5).sum()), longest)
    sides = "".join("r" if numeric else "l" for numeric in table.numeric())
    texts, cells = cells, cells.map(escape)
    for i in np.flatnonzero(long):
        box = rf"\parbox[t]{{{widths[i] / _LINE:.2f}\linewidth}}{{\raggedright "
        cells[i] = [rf"{box}{_breakable(text)}\strut}}" for text in texts[i]]
    for cell in table.bold:
        # An estimate is bold, and its interval is not.
        estimate, space, rest = cells.iat[cell].partition(" ")
        cells.iat[cell] = rf"\textbf{{{estimate}}}{space}{rest}"
    label = table.label and rf"\label{{{table.label}}}"
    cells.columns = pd.Index(map(_heading, table.full_headings()))
    caption = _breakable(one_line(table.caption))
    lines = np.ceil(1.15 * lengths / np.where(long, widths, np.inf)).max(axis=1, initial=1)
    pages = (lines.cumsum() - 1) // max(
        10, _PAGE_LINES - 5 - lines.max(initial=1) - len(caption) / 55
    )
    pages *= not table.label
    for page in np.unique(pages) if len(pages) else [0]:
        rows = cells[pages == page].style.hide(axis="index")
        tabular = rows.to_latex(column_format=f"@{{}}{sides}@{{}}", hrules=True)
        yield _FLOAT % (caption, label, tabular.strip())
        caption = "The table before, continued."


def _in_more_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """Go on with a very long cell in the rows below, so that it can cross a page."""
    rows = [
        pieces
        for row in cells.to_numpy()
        for pieces in zip_longest(*(textwrap.wrap(t, _LONGEST) or [""] for t in row), fillvalue="")
    ]
    return pd.DataFrame(rows, columns=cells.columns)


def _heading(text: str) -> str:
    """Stack a long heading's words, so that they don't widen a column of numbers."""
    lines = [escape(line) for line in textwrap.wrap(text, 10, break_long_words=False)]
    return r"\shortstack{" + r"\\".join(lines) + "}" if len(lines) > 1 else escape(text)


def _breakable(text: str) -> str:
    """Let a long name break after its punctuation. TeX hyphenates words by itself."""
    pieces = re.sub(r"\S{14,}", lambda name: re.sub(r"(?<=[_(/])(?=.)", "\0", name[0]), text)
    pieces = re.sub(r"[^\s\0]{14,}", lambda run: _in_fours(run[0]), pieces)
    return escape(pieces).replace("\0", r"\hspace{0pt}")


def _in_fours(text: str) -> str:
    return text if _WORD.fullmatch(text) else "\0".join(re.findall(".{1,4}", text))


def escape(text: str) -> str:
    """Return LaTeX that prints this text."""
    # Breaking these pairs stops them from turning into dashes and inverted marks.
    return re.sub(r"-(?=-)|[!?](?=`)", r"\g<0>{}", text.translate(_ESCAPES))
