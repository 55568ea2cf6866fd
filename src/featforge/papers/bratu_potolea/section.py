"""What the second paper adds to a results folder and its report, from `combined/` alone."""

import os
from collections.abc import Callable
from pathlib import Path

from featforge.papers.bratu_potolea.claims import combined_claims
from featforge.papers.bratu_potolea.figure import worths_figure
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.papers.bratu_potolea.tables import combined_tables
from featforge.papers.claim import Claim
from featforge.reporting.blocks import PAGE_STYLE, Picture, Section
from featforge.reporting.formats import write_table
from featforge.reporting.style import Style, save

Folder = str | os.PathLike[str]

FIGURE = "figures/combined_worths"
TABLE_FORMATS = ("csv", "md", "tex")
TOPICS = {"paper": "Selecting on all rows, as the paper does", "nested": "Under nested validation"}


def write_tables(folder: Folder, announce: Callable[[str], object] = str) -> None:
    """Write `tables/combined_*`, calling `announce` first with each file's relative path."""
    results = CombinedResults.load(folder)
    if results is None:
        return
    tables = combined_tables(results)
    for name, table in tables.items():
        for suffix in TABLE_FORMATS:
            announce(f"tables/{name}.{suffix}")
        write_table(table.frame, Path(folder, "tables", name), shown=table.shown)
    # A learner or the nested estimate may have left the config since these were written.
    for name in {"nested", "stability", "table2", "table3", "table4", "table5"}:
        if f"combined_{name}" not in tables:
            for suffix in TABLE_FORMATS:
                Path(folder, "tables", f"combined_{name}.{suffix}").unlink(missing_ok=True)


def draw_worths(folder: Folder, style: Style) -> None:
    """Draw `figures/combined_worths.*`."""
    if results := CombinedResults.load(folder):
        save(worths_figure(results, style), Path(folder, FIGURE), style)


def draw(folder: Folder, style: Style) -> None:
    """Write the tables and the heat map, if the folder has results for them."""
    write_tables(folder)
    draw_worths(folder, style)


def claims(folder: Folder) -> list[Claim]:
    """Return the second paper's rows of the table of claims."""
    results = CombinedResults.load(folder)
    return [
        Claim(
            paper=2,
            topic=TOPICS[row.protocol],
            claim=row.claim,
            rule=row.rule,
            outcome=row.verdict,
            estimate=row.estimate,
            low=row.low,
            high=row.high,
            unit=row.unit,
            seeds=min(row.n, 1),
            note=row.note if "Needs" in row.note else f"Over {row.n} datasets. {row.note}".strip(),
        )
        for row in combined_claims(results).itertuples()
    ]


def section(folder: Folder) -> Section | None:
    """Return the report's section on the second paper, if the folder has results for it."""
    results = CombinedResults.load(folder)
    if results is None:
        return None
    tables = {name: table.shown for name, table in combined_tables(results).items()}
    first = [f"combined_{name}" for name in ("table6", "nested", "stability")]
    combination = [table for name in first for table in tables.pop(name, [])]
    return Section(
        "The combined approach",
        [
            "Four searches select columns for C4.5: greedy forward (gsf) and backward (gsb), and "
            "best-first forward (bfs) and in both directions (bfs_bid). The combination averages "
            "the worths of the first three and keeps the columns above the mean.",
            Picture.of(worths_figure(results, PAGE_STYLE), "Each column's worth, by search."),
            *combination,
            Section(
                "Each search with each learner",
                [table for shown in tables.values() for table in shown],
                folded=True,
            ),
        ],
    )
