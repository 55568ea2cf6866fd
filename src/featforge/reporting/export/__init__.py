"""Tables as CSV, Markdown and LaTeX files, in which text stays text."""

import os

from featforge._files import write_text
from featforge.data.csv_text import compose_csv
from featforge.reporting.export.latex import to_latex
from featforge.reporting.export.markdown import to_markdown
from featforge.reporting.formats import Output


def write_table(table: Output, stem: str | os.PathLike[str]) -> None:
    """Write `stem.csv`, `stem.md` and `stem.tex`."""
    stem = os.fspath(stem)
    write_text(f"{stem}.csv", compose_csv(table.frame))
    write_text(f"{stem}.md", "\n".join(map(to_markdown, table.shown)) or "Nothing to show.\n")
    write_text(f"{stem}.tex", to_latex(table.shown))
