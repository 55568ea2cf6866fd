"""The answer as a short page, with its figures and tables as files."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from featforge import __version__
from featforge.advice import words
from featforge.advice.estimates import Estimate
from featforge.advice.findings import Findings
from featforge.advice.question import Source, Subset
from featforge.advice.stand_ins import LEAST_SIMILARITY
from featforge.reporting.blocks import Answer, Block, Chart, Files, Links, Picture, Section
from featforge.reporting.chart import chart_figure
from featforge.reporting.export import write_table
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.labels import ROLE_COLOURS
from featforge.reporting.page import write_page
from featforge.reporting.style import GRID, Style, save, sheet

_STYLE = Style(dpi=200)
_MOST_ROWS = 30
Best = dict[Any, tuple[Subset, Estimate]]


def write_report(
    found: Findings, source: Source, notes: list[str], folder: Path, details: str, files: list[str]
) -> None:
    """Write `folder`/report.html, with its own files in `details`. It links to `files` too."""
    page = _Page(found, folder, details)
    sections = []
    if found.beats_guessing:
        sections.append(Section("The columns", page.columns()))
    sections.append(Section("How many to keep", page.curve()))
    if found.beats_guessing and found.budgets:
        sections.append(Section("Budgets", page.budgets()))
    sections.append(Section("Method", [*_method(found), Files("Beside this page:", files)]))
    rows, width = len(source.table), found.question.X.shape[1]
    target = "the target" if source.target.name is None else f"“{source.target.name}”"
    kind = f"{found.question.classes} classes" if found.question.classes else "a number"
    about = f"Predicting {target} ({kind}) from {rows:,} rows of {width:,} columns."
    title = ": ".join(filter(None, ["Which columns to keep", source.table.attrs.get("title")]))
    answer = Answer(about, words.verdict(found), page.scores())
    write_page(folder, title, answer, sections, notes=notes, style=_STYLE, drawn=True)


class _Page:
    """Makes the page's blocks, and saves the files of each."""

    def __init__(self, found: Findings, folder: Path, details: str) -> None:
        self._found, self._folder, self._details = found, folder, details

    def scores(self) -> Chart:
        found, stem = self._found, f"{self._details}/scores"
        scores = words.scores(found)
        rows = pd.DataFrame(list(scores.values())).rename(columns={"score": "value"})
        spans = [words.interval(own).partition(" ")[2] for own in scores.values()]
        rows = rows.assign(title=list(scores), role=["built-in"] * 2 + ["baseline"], note=spans)
        lowest = max(np.floor(10 * min(rows["low"].min(), found.guessing) - 0.5) / 10, -1.0)
        limits = (max(lowest, 0.0) if found.question.classes else lowest, 1.0)
        caption = f"{words.expectation(found)}, with 95% intervals."
        chart = Chart(caption, rows, _capital(found.metric), limits, 2, stem, stem)
        save(chart_figure(chart, _STYLE), self._folder / stem, _STYLE)
        tidy = pd.DataFrame(list(scores.values()), pd.Index(list(scores), name="columns"))
        shown = pd.DataFrame(
            {"Columns": list(scores), "Score": map(words.interval, scores.values())}
        )
        self._table("scores", caption, shown, tidy.reset_index())
        return chart

    def columns(self) -> list[Block]:
        found = self._found
        places = range(found.question.X.shape[1])
        tidy = pd.DataFrame({"column": found.question.X.columns})
        tidy["chosen"] = np.isin(places, found.chosen)
        tidy["frequency"] = [found.frequency(column) for column in places]
        caption = (
            f"The most needed first, with how often each was chosen on {len(found.picks)} "
            "subsamples. One that is seldom chosen, and has no stand-in, may be here by luck."
        )
        blocks: list[Block] = [self._table("columns", caption, words.column_table(found), tidy)]
        pairs = [
            (*found.names([column, other.column]), other.similarity, other.retained)
            for column in found.chosen
            for other in found.stand_ins[column]
        ]
        if not pairs:
            return [*blocks, "No other column is enough like one of these to stand in for it."]
        tidy = pd.DataFrame(pairs, columns=["column", "stand_in", "similarity", "gain_retained"])
        shown = tidy.set_axis(["Column", "Stand-in", "Similarity", "Gain retained"], axis=1)
        caption = (
            "Similarity is the share of one column's variance that the other predicts, by any "
            f"curve, and a stand-in has {LEAST_SIMILARITY} or more. Gain retained is how much of "
            "the chosen column's worth is left when the stand-in takes its place."
        )
        table = self._table("stand_ins", caption, shown, tidy)
        long = len(pairs) > _MOST_ROWS
        return [*blocks, Links(f"All {len(pairs):,} stand-ins:", table.stem) if long else table]

    def curve(self) -> list[Block]:
        found = self._found
        caption = "The score of choosing each number of columns, with 95% intervals."
        picture = self._picture("curve", caption, found.curve, "Columns kept")
        if not found.beats_guessing:
            return [picture]
        caption = f"The best columns of each number{', at any cost' if found.budgets else ''}."
        tidy = self._tidy(found.curve, "size")
        return [picture, self._table("curve", caption, words.curve_table(found), tidy)]

    def budgets(self) -> list[Block]:
        found, tidy = self._found, self._tidy(self._found.budgets, "budget")
        caption = "The score of choosing within each budget, with 95% intervals."
        return [
            self._picture("budgets", caption, found.budgets, "Budget"),
            self._table("budgets", "What each budget buys.", words.budget_table(found), tidy),
        ]

    def _tidy(self, best: Best, name: str) -> pd.DataFrame:
        rows = [(x, *own, ", ".join(self._found.names(s))) for x, (s, own) in best.items()]
        return pd.DataFrame(rows, columns=[name, *Estimate._fields, "columns"])

    def _table(self, name: str, caption: str, shown: pd.DataFrame, tidy: Any) -> ShownTable:
        table = ShownTable(caption, shown, stem=f"{self._details}/{name}")
        write_table(Output(tidy, [table]), self._folder / table.stem)
        return table

    def _picture(self, name: str, caption: str, best: Best, axis: str) -> Picture:
        draw = partial(_curve_figure, self._found, best, axis)
        picture = Picture(caption, draw, f"{self._details}/{name}")
        save(draw(_STYLE), self._folder / picture.stem, _STYLE)
        return picture


def _curve_figure(found: Findings, best: Best, axis: str, style: Style) -> Figure:
    # Evenly spaced, since costs may span orders of magnitude.
    x = np.arange(len(best))
    marked = [set(subset) == set(found.chosen) for subset, _ in best.values()]
    score, low, high = np.transpose([estimate for _, estimate in best.values()])
    blue, orange, grey = (ROLE_COLOURS[role] for role in ("built-in", "user", "baseline"))
    with style.applied():
        figure, body = sheet(style, 0.36 * style.width, "")
        axes = body.subplots()
        axes.vlines(x, low, high, color=blue, alpha=0.35, linewidth=2)
        axes.plot(x, score, "o-", color=blue, ms=3.5, lw=1.2, label="Selection")
        if found.beats_guessing and any(marked):
            axes.plot(
                x[marked], score[marked], "o", c=orange, mfc="none", ms=9, label="Recommended"
            )
        axes.axhline(found.everything.score, color=grey, lw=1, ls="--", label="All columns")
        axes.axhline(found.guessing, color=grey, lw=1, ls=":", label="Guessing")
        every = slice(None, None, 1 + len(x) // 16)
        axes.set_xticks(x[every], [words.amount(limit) for limit in best][every])
        axes.set(xlabel=axis, ylabel=_capital(found.metric))
        axes.grid(axis="y", color=GRID, linewidth=0.5)
        axes.set_axisbelow(True)
        body.legend(loc="outside upper left", ncols=4)
    return figure


def _method(found: Findings) -> list[Block]:
    whole = "" if found.question.groups is None else ", with each group on one side"
    metric = (
        "Balanced accuracy is the mean over classes of the share that is predicted rightly."
        if found.question.classes
        else "R² is the share of the target's variance that is explained."
    )
    p = "below 0.001" if found.p < 0.001 else f"{found.p:.2g}"
    return [
        "PanelSelector chose the columns on all rows. To score it, the whole procedure was "
        f"repeated on {len(found.picks)} training folds{whole}, and {found.learner} was fitted on "
        "each fold's choice and tested on the rows left out. Those folds are the subsamples.",
        f"{metric} The one-sided p against guessing is {p}.",
        "A chosen column helps to predict the target, which doesn't make it a cause. The scores "
        "hold for new rows that are like these.",
        f"Made by featforge {__version__}, with seed {found.seed}.",
    ]


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
