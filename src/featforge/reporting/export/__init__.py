"""Tables as CSV, Markdown and LaTeX files, in which text stays text."""

import os

import pandas as pd

from featforge._files import write_text
from featforge.data.csv_text import compose_csv
from featforge.reporting.export.latex import to_latex
from featforge.reporting.export.markdown import to_markdown
from featforge.reporting.formats import Output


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
