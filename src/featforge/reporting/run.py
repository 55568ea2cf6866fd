"""The tables, figures and page of a workflow run, but for those of the papers."""

import os
from collections.abc import Sequence
from pathlib import Path

from featforge.reporting import audit, outputs
from featforge.reporting.blocks import Answer, Section, Terms
from featforge.reporting.chart import chart_figure
from featforge.reporting.export import write_table
from featforge.reporting.formats import Output
from featforge.reporting.page import write_page
from featforge.reporting.planted import figures as planted_figures
from featforge.reporting.planted import tables as planted_tables
from featforge.reporting.planted.answer import answer as planted_answer
from featforge.reporting.planted.scores import Planted
from featforge.reporting.planted.sections import sections as planted_sections
from featforge.reporting.real import across, columns, context, layout, overview, record
from featforge.reporting.real.answer import answer as real_answer
from featforge.reporting.real.curves import curves_figure
from featforge.reporting.real.leaderboard import Judged
from featforge.reporting.real.sections import appendix, findings
from featforge.reporting.real.summary import summary_table
from featforge.reporting.results import Results
from featforge.reporting.style import Style, blank, save

Folder = str | os.PathLike[str]

_NO_PLANTED = "No planted problem was scored."


def write_tables(results: Results, folder: Folder) -> None:
    """Save each table under `folder`/tables: tidy as CSV, and laid out in Markdown and LaTeX."""
    tables = real_tables(Judged(results)) if results.datasets else {}
    if _has_planted(results):
        planted = _planted(results)
        for name, build in planted_tables.TABLES.items():
            empty = Output(results["planted"][["selector"]], [])
            tables[outputs.PLANTED + name] = build(planted) if planted else empty
    for name, table in tables.items():
        write_table(table, Path(folder, "tables", name))


def draw_curves(results: Results, dataset: str, folder: Folder, style: Style) -> None:
    """Save a dataset's figure of the metric against subset size."""
    save(curves_figure(results, dataset, style), Path(folder, outputs.curves_stem(dataset)), style)


def draw_columns(results: Results, dataset: str, folder: Folder, style: Style) -> None:
    """Save the figure of a dataset's created columns."""
    figure = columns.columns_figure(results, dataset, style)
    save(figure, Path(folder, outputs.columns_stem(dataset)), style)


def draw_overview(results: Results, folder: Folder, style: Style) -> None:
    """Save the figures that span the datasets."""
    if results.datasets:
        save(chart_figure(overview.chart(results), style), Path(folder, outputs.OVERVIEW), style)
        diagram = across.critical_difference_figure(results, style)
        save(diagram, Path(folder, outputs.CRITICAL_DIFFERENCE), style)
    if _has_planted(results):
        planted = _planted(results)
        for name, build in planted_figures.FIGURES.items():
            figure = build(planted, style) if planted else blank(style, "", _NO_PLANTED)
            save(figure, Path(folder, "figures", outputs.PLANTED + name), style)


def write_report(
    results: Results,
    folder: Folder,
    style: Style,
    sections: Sequence[Section] = (),
    more_findings: Sequence[str] = (),
    *,
    drawn: bool = False,
) -> None:
    """Save `folder`/report.html. Planted problems open it, if the run has any.

    `sections` follow the run's own findings, and `more_findings` are added to its answer.
    """
    answer, before, after = Answer("This run has no scores of selectors to compare.", []), [], []
    notes = context.warnings(results)
    made_with = results.run.get("planted") or {}
    for dataset, why in made_with.get("skipped", {}).items():
        notes.append(f"{dataset} has no planted problems: {why}")
    if results.datasets:
        judged = Judged(results)
        answer, before, after = real_answer(judged), findings(judged), appendix(judged)
    if planted := _planted(results):
        real = [Section("With real labels", [answer])] if results.datasets else []
        settings = Section(
            "The problems' settings", [Terms(dict(record.flat(made_with)))], folded=True
        )
        first, *rest = planted_sections(planted)
        first = first._replace(blocks=[*first.blocks, settings]) if made_with else first
        answer, before = planted_answer(planted), [first, *rest, *real, *before]
    if versions := dict(record.flat(results.run.get("versions", {}))):
        after.append(Section("Versions", [", ".join(map(" ".join, versions.items())) + "."]))
    answer = answer._replace(findings=[*answer.findings, *more_findings])
    title = ": ".join(filter(None, ["featforge report", results.run.get("run")]))
    everything = [*before, *sections, *after]
    write_page(folder, title, answer, everything, notes=notes, style=style, drawn=drawn)


def _has_planted(results: Results) -> bool:
    return "planted" in results.run or not results["planted"].empty


def _planted(results: Results) -> Planted | None:
    return None if results["planted"].empty else Planted(results["planted"], outputs.PLANTED)


def real_tables(judged: Judged) -> dict[str, Output]:
    """Return the tables of real labels, by name."""
    results, board = judged.results, judged.board
    shown = [*layout.show_leaderboard(results, board), *layout.show_redundancy(results, board)]
    return {
        "overview": overview.overview_table(results),
        "leaderboard": Output(board, shown),
        "verdicts": Output(judged.verdicts, list(layout.show_verdicts(results, judged.verdicts))),
        "summary": summary_table(results),
        "ranks": across.ranks_table(results),
        "wins": across.wins_table(results),
        "datasets": record.datasets_table(results),
        "failures": record.failures_table(results),
        "audit": audit.summary_table(results),
        "audit_columns": audit.columns_table(results),
        "formulas": columns.formulas_table(results),
        "settings": record.settings_table(results),
    }
