"""What the second paper adds to a results folder and its report, from `combined/` alone."""

import os
from functools import partial
from pathlib import Path

from featforge.papers.bratu_potolea.figure import worths_figure
from featforge.papers.bratu_potolea.names import LEARNERS
from featforge.papers.bratu_potolea.outputs import WORTHS, combined_table_files
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.papers.bratu_potolea.tables import combined_tables
from featforge.reporting.blocks import Chapter, Picture, Section
from featforge.reporting.export import write_table
from featforge.reporting.style import Style, save

Folder = str | os.PathLike[str]


def write_tables(folder: Folder) -> None:
    """Write `tables/combined_*`, if the folder has results for them."""
    results = CombinedResults.load(folder)
    if results is None:
        return
    tables = combined_tables(results)
    for name, table in tables.items():
        write_table(table, Path(folder, "tables", name))
    # A learner or the nested estimate may have left the config since these were written.
    for path in map(Path, combined_table_files(LEARNERS, nested=True)):
        if path.stem not in tables:
            Path(folder, path).unlink(missing_ok=True)


def draw_worths(folder: Folder, style: Style) -> None:
    """Draw `figures/combined_worths.*`, if the folder has results for it."""
    if results := CombinedResults.load(folder):
        save(worths_figure(results, style), Path(folder, WORTHS), style)


def chapter(folder: Folder | None) -> Chapter:
    """Return what the page says of this paper, if it was run. Its files have rules of their own."""
    results = CombinedResults.load(folder) if folder else None
    return Chapter(sections=[_section(results)] if results else [])


def _section(results: CombinedResults) -> Section:
    tables = {name: table.shown for name, table in combined_tables(results).items()}
    first = [f"combined_{name}" for name in ("table6", "nested", "stability")]
    combination = [table for name in first for table in tables.pop(name, [])]
    return Section(
        "The second paper's tables",
        [
            "In Bratu and Potolea's method, four searches select columns for the decision tree "
            "C4.5: greedy forward (gsf) and backward (gsb), and best-first forward (bfs) and in "
            "both directions (bfs_bid). A column's worth is the share of folds in which a search "
            "chose it. The combination averages the worths of the first three searches, and keeps "
            "the columns above the mean.",
            Picture("Each column's worth, by search.", partial(worths_figure, results), WORTHS),
            Section("The combination", combination, folded=True),
            Section(
                "Each search with each learner",
                [table for shown in tables.values() for table in shown],
                folded=True,
            ),
        ],
    )
