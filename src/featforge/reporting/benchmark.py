"""The report of a benchmark, from its tidy rows alone."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from featforge.problems.tasks import TASKS
from featforge.reporting import labels, run
from featforge.reporting.chart import chart_figure
from featforge.reporting.export import write_table
from featforge.reporting.formats import Output
from featforge.reporting.outputs import CRITICAL_DIFFERENCE
from featforge.reporting.page import write_page
from featforge.reporting.planted.answer import answer as planted_answer
from featforge.reporting.planted.answer import chart as planted_chart
from featforge.reporting.planted.figures import FIGURES
from featforge.reporting.planted.scores import Planted
from featforge.reporting.planted.sections import sections as planted_sections
from featforge.reporting.planted.tables import TABLES
from featforge.reporting.real import context
from featforge.reporting.real.across import critical_difference_figure
from featforge.reporting.real.contest import RealContest
from featforge.reporting.real.leaderboard import Judged
from featforge.reporting.real.sections import appendix, findings
from featforge.reporting.results import Results
from featforge.reporting.style import Style, save

_STYLE = Style(dpi=200)


def write_benchmark(
    scores: pd.DataFrame,
    folder: str | os.PathLike[str],
    *,
    title: str = "featforge benchmark",
    notes: Iterable[str] = (),
) -> None:
    """Write report.html, with the tables and figures that it links to.

    Parameters
    ----------
    scores : DataFrame
        The rows of planted problems, or of problems with real labels.
    folder : path
    title : str
    notes : iterable of str
        Shown at the top of the page.
    """
    notes = list(notes)
    if _has_real_labels(scores):
        results = _as_run(scores)
        contest, judged = RealContest(scores, results), Judged(results)
        answer, sections = contest.answer(), contest.sections()
        sections += [*findings(judged), *appendix(judged)]
        notes += context.warnings(results)
        tables = {name: t for name, t in run.real_tables(judged).items() if t.shown}
        del tables["overview"]
        tables["standings"] = Output(contest.board.reset_index(), [contest.chart().table()])
        tables["pairs"] = contest.pairs_table()
        save(chart_figure(contest.chart(), _STYLE), Path(folder, "figures/leaderboard"), _STYLE)
        for dataset in results.datasets:
            run.draw_curves(results, dataset, folder, _STYLE)
        if len(results.datasets) > 1:
            diagram = critical_difference_figure(results, _STYLE)
            save(diagram, Path(folder, CRITICAL_DIFFERENCE), _STYLE)
    else:
        planted = Planted(scores)
        answer, sections = planted_answer(planted), planted_sections(planted)
        tables = {name: build(planted) for name, build in TABLES.items()}
        for name, draw in FIGURES.items():
            save(draw(planted, _STYLE), Path(folder, "figures", name), _STYLE)
    for name, table in tables.items():
        write_table(table, Path(folder, "tables", name))
    write_page(folder, title, answer, sections, notes=notes, style=_STYLE, drawn=True)


def draw_leaderboard(scores: pd.DataFrame, path: str | os.PathLike[str], title: str = "") -> None:
    """Save the chart that opens the report, in the format of the path's suffix."""
    path = Path(path)
    style = replace(_STYLE, formats=(path.suffix.removeprefix("."),))
    if _has_real_labels(scores):
        chart = RealContest(scores, _as_run(scores)).chart()
    else:
        chart = planted_chart(Planted(scores))
    save(chart_figure(chart, style, title), path.with_suffix(""), style)


def _has_real_labels(scores: pd.DataFrame) -> bool:
    return "accuracy" in scores


def _as_run(scores: pd.DataFrame) -> Results:
    """Make up the record that a workflow run would have of these rows."""
    roles = dict(zip(scores["selector"], scores["role"], strict=True))
    reference = next(
        (name for name, role in roles.items() if role != "baseline"), next(iter(roles))
    )
    datasets = {}
    for name, rows in scores.groupby("dataset", sort=False):
        metric = rows["metric"].iloc[0]
        datasets[name] = {
            "bundled": labels.bundled(name) is not None,
            "settings": {
                "variants": list(rows["variant"].unique()),
                "selectors": list(rows["selector"].unique()),
                "reference": reference,
                "task": next(task for task in TASKS if metric in TASKS[task].metrics),
                "metric": metric,
            },
        }
    return Results({"datasets": datasets, "roles": roles}, scores=scores)
