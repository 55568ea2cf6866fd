"""The answer as files: a short page, selection.json, and the table with only the chosen columns."""

import json
import os
import re
import tempfile
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from featforge import __version__
from featforge._cache import package_versions
from featforge._errors import InputError
from featforge._files import write_text
from featforge.advice import answer
from featforge.advice.alternatives import LEAST_SIMILARITY
from featforge.advice.answer import Best, Findings
from featforge.data.csv_text import escape, plain_csv
from featforge.data.table import Table
from featforge.reporting.blocks import Answer, Block, Chart, Draw, Links, Note, Picture, Section
from featforge.reporting.chart import chart_figure
from featforge.reporting.export import write_table
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.labels import ROLE_COLOURS, told_apart
from featforge.reporting.page import Page, Record, write_page
from featforge.reporting.style import GRID, Style, sheet
from featforge.reporting.style import save as save_figure

FORMAT = 1
REPORT, SELECTION, REDUCED, DETAILS = "report.html", "selection.json", "reduced.csv", "report_files"
_STYLE = Style(dpi=200)
_MOST_ROWS = 30
_BLUE, _ORANGE, _GREY = (ROLE_COLOURS[role] for role in ("built-in", "user", "baseline"))
# A spreadsheet evaluates neither a lone sign, which may be a class, nor a number.
_HARMLESS = re.compile(r"\s*[-+]([\d.,]+([eE][-+]?\d+)?)?\s*|'.*", re.DOTALL)
_ESCAPED = (
    "In reduced.csv, an apostrophe stands before text that a spreadsheet would take for a formula."
)
_STAND_IN = (
    "A stand-in is another column that holds much the same information. It is marked “partly” if "
    "it would keep under half of what the chosen column adds."
)
_NO_STAND_IN = "No other column is enough like one of these to stand in for it."
_AND = "A row that starts with “and” adds to the one above."
_MEANINGS = {
    "roc_auc": "ROC AUC is the chance that a row of a class is ranked above a row of another, "
    "averaged over the classes.",
    "balanced_accuracy": "Balanced accuracy is the mean over classes of the share that is "
    "predicted rightly.",
    "r2": "R² is the share of the target's variance that is explained.",
    "neg_mean_absolute_error": "The mean absolute error is in the target's units.",
}


def save(found: Findings, folder: Path, command: str) -> None:
    """Write every file, or none."""
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    # A failure half-way leaves nothing that would bar the folder.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        scratch, notes, files = Path(name), list(found.notes), [SELECTION]
        if found.chosen:
            text, escaped = reduced_csv(found.table, found.labels(found.chosen))
            write_text(scratch / REDUCED, text)
            notes, files = [*notes, *escaped], [REDUCED, *files]
        write_text(scratch / SELECTION, _selection_json(found, notes))
        _Page(found, scratch).write(notes, _record(found, command, files))
        check_folder(folder)
        for path in list(scratch.iterdir()):
            path.rename(folder / path.name)


def check_folder(folder: Path) -> None:
    """Refuse a folder in which saving would replace something, or that can't be written to."""
    for name in (SELECTION, REDUCED, REPORT, DETAILS):
        if os.path.lexists(folder.resolve() / name):
            raise InputError(f"{folder} already has a {name}: choose another folder, or remove it")
    nearest = next(p for p in (folder.resolve(), *folder.resolve().parents) if p.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{folder}: {nearest} is not a folder that can be written to")


def _selection_json(found: Findings, notes: list[str]) -> str:
    """Keys may be added within a format, but none is removed or changes its meaning."""
    record = {
        "format": FORMAT,
        "featforge": __version__,
        "columns": found.labels(found.chosen),
        "beats_guessing": found.beats_guessing,
        "target": found.table.y.name,
        "task": found.table.task,
        "k": found.asked.k,
        "keep": found.labels(found.asked.keep),
        "tolerance": found.asked.tolerance,
        "random_state": found.seed,
        "subsamples": len(found.picks),
        "learner": found.learner,
        "metric": found.main.metric.name,
        "estimate": found.main.chosen._asdict(),
        "everything": found.main.everything._asdict(),
        "loss": found.main.loss._asdict(),
        "guessing": found.main.guessing,
        "p": found.p,
        "chosen": found.by_column().iloc[found.chosen].reset_index().to_dict("records"),
        "curve": found.by_limit(found.curve, "size").reset_index().to_dict("records"),
        "budgets": found.by_limit(found.budgets, "budget").reset_index().to_dict("records"),
        "notes": [*found.warnings, *notes],
    }
    return json.dumps(record, indent=1, ensure_ascii=False, default=_plain) + "\n"


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else str(value)


def reduced_csv(table: Table, columns: list[Any]) -> tuple[str, list[str]]:
    """Return every row without the features that weren't chosen, and a note if text changed."""
    dropped = set(table.names) - set(columns)
    frame = table.source.loc[:, [name not in dropped for name in table.source.columns]]
    frame, index = frame.set_axis(list(map(str, frame.columns)), axis=1), frame.index
    if any(name is not None for name in index.names) or index.dtype.kind not in "iu":
        names = ["" if name is None else str(name) for name in index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    name = "target" if table.y.name is None else str(table.y.name)
    while name in frame.columns:
        name = f"{name}_"
    frame = pd.concat([frame.reset_index(drop=True), table.source_target.rename(name)], axis=1)
    plain = pd.concat([_as_written(column) for _, column in frame.items()], axis=1)
    safe = plain.rename(columns=_as_text)
    for place, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "iuf":
            safe.isetitem(place, plain.iloc[:, place].map(_as_text).astype(object))
    return plain_csv(safe), [] if safe.equals(plain) else [_ESCAPED]


def _as_written(column: pd.Series) -> pd.Series:
    """Return cells as text, and whole numbers whole though a gap has made them floats."""
    text = column.astype(str).astype(object).where(column.notna(), "")
    if column.dtype.kind != "f":
        return text
    numbers = column.dropna().to_numpy(float)
    return text.str.removesuffix(".0") if np.array_equal(numbers, numbers.round()) else text


def _as_text(cell: str) -> str:
    return cell if _HARMLESS.fullmatch(cell) else escape(cell)


def _record(found: Findings, command: str, files: list[str]) -> Record:
    source = found.table.source
    shape = f"{len(source):,} rows, {source.shape[1]:,} columns and a target"
    return Record(
        command=command,
        date=date.today().isoformat(),
        versions=package_versions(),
        input=": ".join(filter(None, [source.attrs.get("title"), shape])),
        more={"Seed": str(found.seed), "Tolerance": f"{found.asked.tolerance:g}"},
        files=files,
    )


class _Page:
    """Makes the page's blocks, and saves the files of each."""

    def __init__(self, found: Findings, folder: Path) -> None:
        self._found, self._folder = found, folder

    def write(self, notes: list[str], record: Record) -> None:
        found, table = self._found, self._found.table
        sections = [Section("What to expect", [self._scores()])]
        if found.beats_guessing:
            sections.append(Section("The columns", self._columns()))
        sections.append(Section("How many to keep", self._curve()))
        if found.budgets:
            sections.append(Section("Budgets", self._budgets()))
        sections.append(Section("Method", _method(found)))
        target = "the target" if table.y.name is None else f"“{table.y.name}”"
        kind = f"{table.y.nunique()} classes" if table.task == "classification" else "a number"
        size = f"{len(table.y):,} rows of {len(found.order):,} columns"
        opening = Answer(
            f"Predicting {target} ({kind}) from {size}.", answer.verdict(found), self._chart()
        )
        title = ": ".join(filter(None, ["Which columns to keep", table.source.attrs.get("title")]))
        said = [*(Note(text, "warning") for text in found.warnings), *map(Note, notes)]
        write_page(Page(title, opening, sections, said, record), self._folder, _STYLE, drawn=True)

    def _chart(self) -> Chart:
        found, stem = self._found, f"{DETAILS}/scores"
        metric, chosen, everything, _, guessing = found.main
        rows = pd.DataFrame(
            [chosen, everything, (guessing, np.nan, np.nan)], columns=["value", "low", "high"]
        )
        # The far end of a very unsure score would squeeze the rest.
        reach = 2 * max(np.ptp(rows["value"]), everything.high - everything.score)
        low = max(rows.min(axis=None), rows["value"].min() - reach)
        high = rows.max(axis=None)
        limits = (low - (high - low) / 20 - 1e-9, high + (high - low) / 20 + 1e-9)
        places = answer.decimals(chosen, guessing)
        spans = [answer.interval(own, places).partition(" ")[2] for own in (chosen, everything)]
        titles = answer.score_table(found).iloc[:3, 0]
        rows = rows.assign(title=titles, role=["built-in"] * 2 + ["baseline"], note=[*spans, ""])
        caption = f"{answer.expectation(found)}, with 95% intervals."
        axis = answer.capital(metric.title)
        chart = Chart(caption, rows, axis, limits, places, stem, stem, keyed=False)
        save_figure(chart_figure(chart, _STYLE), self._folder / stem, _STYLE)
        return chart

    def _scores(self) -> Block:
        caption = "Scores on rows that neither the choice nor the learner saw, with 95% intervals."
        found = self._found
        return self._table("scores", caption, answer.score_table(found), found.by_metric())

    def _columns(self) -> list[Block]:
        found = self._found
        caption = f"{answer.column_caption(found)}."
        luck = (
            "A column that is seldom chosen, and has no stand-in, may be here by luck. "
            "“All data” has every column's rank."
        )
        tidy = found.by_column().drop(columns="stand_ins").sort_values("rank").rename(index=str)
        table = self._table("columns", luck, answer.column_table(found), tidy)
        picture = self._picture("columns", caption, partial(_columns_figure, found))
        pairs = [
            (*map(str, found.labels([column, other.column])), other.similarity, other.retained)
            for column in found.chosen
            for other in found.stand_ins[column]
        ]
        if not pairs:
            return [picture, table, _NO_STAND_IN]
        tidy = pd.DataFrame(pairs, columns=["column", "stand_in", "similarity", "gain_retained"])
        shown = tidy.set_axis(["Column", "Stand-in", "Similarity", "Gain retained"], axis=1)
        caption = (
            "Similarity is the share of one column's variance that the other predicts, by any "
            f"curve, and a stand-in has {LEAST_SIMILARITY} or more. Gain retained is how much of "
            "the chosen column's worth is left when the stand-in takes its place."
        )
        others = self._table("stand_ins", caption, shown[:_MOST_ROWS], tidy.set_index("column"))
        link = Links(f"All {len(pairs):,} stand-ins:", others.stem)
        return [_STAND_IN, picture, table, link if len(pairs) > _MOST_ROWS else others]

    def _curve(self) -> list[Block]:
        found = self._found
        caption = "The score of choosing each number of columns, with 95% intervals."
        draw = partial(_curve_figure, found, found.curve, found.size, "Columns kept")
        if not found.beats_guessing:
            return [self._picture("curve", caption, draw)]
        caption += (
            " The recommended one's expected score may be a little lower, as picking a high point"
            " flatters it."
        )
        listed = f"The best columns of each number{', at any cost' if found.budgets else ''}."
        table = self._by_limit("curve", listed, found.curve, "Kept", "size")
        return [self._picture("curve", caption, draw), table]

    def _budgets(self) -> list[Block]:
        found = self._found
        caption = "The score of choosing within each budget, with 95% intervals."
        draw = partial(_curve_figure, found, found.budgets, max(found.budgets), "Budget")
        listed = "What each budget buys."
        table = self._by_limit("budgets", listed, found.budgets, "Budget", "budget")
        return [self._picture("budgets", caption, draw), table]

    def _by_limit(self, name: str, caption: str, best: Best, heading: str, key: str) -> ShownTable:
        shown = answer.limit_table(self._found, best, heading)
        tidy = self._found.by_limit(best, key)
        tidy = tidy.assign(columns=[", ".join(map(str, own)) for own in tidy.pop("columns")])
        return self._table(name, f"{caption} {_AND}", shown, tidy)

    def _table(self, name: str, caption: str, shown: pd.DataFrame, tidy: Any) -> ShownTable:
        table = ShownTable(caption, shown, stem=f"{DETAILS}/{name}")
        write_table(Output(tidy.reset_index(), [table]), self._folder / table.stem)
        return table

    def _picture(self, name: str, caption: str, draw: Draw) -> Picture:
        picture = Picture(caption, draw, f"{DETAILS}/{name}")
        save_figure(draw(_STYLE), self._folder / picture.stem, _STYLE)
        return picture


def _columns_figure(found: Findings, style: Style) -> Figure:
    columns = found.chosen[: len(found.adds)]
    places = np.arange(len(columns))
    with sheet(style, 0.8 + 0.17 * len(columns)) as body:
        adds, steady = body.subplots(1, 2, sharey=True)
        adds.barh(places, found.adds, 0.65, color=_BLUE)
        steady.barh(places, list(map(found.frequency, columns)), 0.65, color=_BLUE, label="Itself")
        if any(found.stand_ins.values()):
            either = list(map(found.family_frequency, columns))
            steady.barh(places, either, 0.65, color=_BLUE, alpha=0.3, label="It or a stand-in")
            body.legend(loc="outside upper right", ncols=2)
        names = told_apart([str(name) for name in found.labels(columns)], 44)
        adds.set_yticks(places, names, parse_math=False)
        adds.set(xlabel="Variance added", ylim=(len(columns) - 0.4, -0.6))
        steady.set(xlabel="Subsamples that chose it", xlim=(0, 1))
        for axes in (adds, steady):
            axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:zg}%")
            axes.grid(axis="x", color=GRID, linewidth=0.5)
            axes.tick_params(axis="y", length=0)
            axes.set_axisbelow(True)
    return body.figure


def _curve_figure(found: Findings, best: Best, marked: float, axis: str, style: Style) -> Figure:
    # Evenly spaced, since sizes and costs may span orders of magnitude.
    x = np.arange(len(best))
    score, low, high = np.transpose([estimate for _, estimate in best.values()])
    with sheet(style, 0.36 * style.width) as body:
        axes = body.subplots()
        axes.vlines(x, low, high, color=_BLUE, alpha=0.35, linewidth=2)
        axes.plot(x, score, "o-", color=_BLUE, ms=3.5, lw=1.2, label="Selection")
        if found.beats_guessing:
            place = list(best).index(marked)
            label = (
                "Best at any cost" if found.is_cheaper and best is found.curve else "Recommended"
            )
            axes.plot(place, score[place], "o", c=_ORANGE, mfc="none", ms=9, label=label)
            axes.axhline(found.needed, color=_GREY, lw=1, ls="--", label="Within the tolerance")
        axes.axhline(found.main.guessing, color=_GREY, lw=1, ls=":", label="Guessing")
        every = slice(None, None, -1 - len(x) // 20)
        axes.set_xticks(x[every], [answer.amount(limit) for limit in best][every])
        axes.set(xlabel=axis, ylabel=answer.capital(found.main.metric.title))
        axes.grid(axis="y", color=GRID, linewidth=0.5)
        axes.set_axisbelow(True)
        body.legend(loc="outside upper left", ncols=4)
    return body.figure


def _method(found: Findings) -> list[Block]:
    whole = "" if found.table.groups is None else ", with each group on one side"
    tested = "the rows left out" if found.table.time is None else "later rows"
    meanings = [_MEANINGS.get(own.metric.name) for own in found.comparisons]
    p = "below 0.001" if found.p < 0.001 else f"{found.p:.2g}"
    return [
        "PanelSelector ranked the columns on all rows. It did so again on each of "
        f"{len(found.picks)} training folds{whole}, which are the subsamples. The learner, "
        f"{found.learner}, was fitted on each fold's best columns of each number and tested on "
        f"{tested}. Those scores decided how many to keep.",
        " ".join([*filter(None, meanings), f"The one-sided p against guessing is {p}."]),
        "A chosen column helps to predict the target, which doesn't make it a cause. The scores "
        "hold for new rows that are like these.",
    ]
