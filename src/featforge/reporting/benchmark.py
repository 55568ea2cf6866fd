"""The report of a benchmark, from its tidy rows alone."""

from collections.abc import Iterable

import pandas as pd

from featforge.reporting.report import Folder, Report
from featforge.reporting.results import Results
from featforge.reporting.style import Style


def write_benchmark(
    scores: pd.DataFrame,
    folder: Folder,
    *,
    title: str = "featforge benchmark",
    notes: Iterable[str] = (),
) -> None:
    """Write report.html, with `notes` at its top, and the tables and figures that it links to."""
    report, style = Report(Results.of_rows(scores), title, notes), Style(dpi=200)
    report.write_tables(folder)
    report.draw(folder, style)
    report.write_page(folder, style, drawn=True)
