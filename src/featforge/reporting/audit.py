"""Created columns: their formulas, their plots against their sources, and their audit."""

import json
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle

from featforge.evaluation.audit import (
    FILTERS,
    MAX_SIBLING_CORRELATION,
    MAX_SINGLE_SOURCE_R2,
    MAX_VISIBILITY,
    MIN_GROUP_R2,
    MIN_RECOVERY,
    caught,
    is_stealthy,
)
from featforge.reporting import labels, outputs
from featforge.reporting.blocks import Block, Glossary, Picture, Section
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.results import Results
from featforge.reporting.style import Style, blank, looks, sheet

HEADINGS = {
    "visibility": "Visibility",
    "single_source_r2": "Single-source R2",
    "group_r2": "Group R2",
    "sibling_correlation": "Sibling correlation",
    "recovery": "Group recovery",
}
STEALTHY = (
    f"A column is stealthy with a visibility of {MAX_VISIBILITY} or less, a single-source"
    f" R2 of {MAX_SINGLE_SOURCE_R2} or less, a group R2 of {MIN_GROUP_R2} or"
    f" more and a sibling correlation of {MAX_SIBLING_CORRELATION} or less, and a group"
    f" recovery of {MIN_RECOVERY} or more."
)
TERMS = {
    "Visibility": "A created column's largest absolute Pearson or Spearman correlation with one"
    " source of its group.",
    "Single-source R2": "The best that one source predicts it. Each R2 is the share of variance"
    " that extra trees explain on ranks, over 5 folds.",
    "Group R2": "How well all its group's sources predict it, which tells redundancy from noise.",
    "Sibling correlation": "Its largest absolute Spearman correlation with another created column"
    " of the group.",
    "Group recovery": "The mean R2 with which a group's created columns predict each source.",
    "Stealthy": STEALTHY,
}
POINTS = (
    "A point is a created column, and a stealthy one is in both boxes. An R2 below 0 is drawn at 0."
)
# Of a table of created columns. Its CSV has them all.
_MOST_ROWS = 20
# Past these, a plot's cells would be too small to read.
_MOST_SOURCES, _MOST_CREATED = 6, 10
# Of a column's name beside a plot.
_MOST_LINES = 4
# Each panel's axes, as a measure and the range in which a stealthy column has it.
_PANELS = (
    (("visibility", 0, MAX_VISIBILITY), ("group_r2", MIN_GROUP_R2, 1)),
    (
        ("single_source_r2", 0, MAX_SINGLE_SOURCE_R2),
        ("sibling_correlation", 0, MAX_SIBLING_CORRELATION),
    ),
)
_CAUGHT = {f"caught_at_{cut_off}": f"Caught at {cut_off} (%)" for cut_off in FILTERS}


def audit_figure(audits: Mapping[str, pd.DataFrame], title: str, style: Style) -> Figure:
    """Plot each variant's created columns, a point each."""
    with style.applied():
        figure, body = sheet(style, 0.48 * style.width, title, [POINTS])
        draw_audit(body, audits)
    return figure


def draw_audit(body: SubFigure, audits: Mapping[str, pd.DataFrame]) -> None:
    """Draw `audit_figure`'s two panels in part of a figure."""
    for axes, ((x, left, right), (y, low, high)) in zip(body.subplots(1, 2), _PANELS, strict=True):
        box = Rectangle((left, low), right - left, high - low, color="#E3EEDF", zorder=0)
        axes.add_patch(box)
        points = [
            axes.scatter(
                audits[variant][x].clip(lower=0),
                audits[variant][y].clip(lower=0),
                s=14 * look.scale**2,
                c=look.colour,
                marker=look.marker,
                alpha=0.6,
                linewidths=0,
            )
            for variant, look in looks(list(audits)).items()
        ]
        limits = (-0.03, 1.03)
        axes.set(xlim=limits, ylim=limits, xlabel=HEADINGS[x], ylabel=HEADINGS[y])
    names = [*map(labels.variant_title, audits), "Range of a stealthy column"]
    body.legend([*points, box], names, loc="outside upper left", ncols=min(len(names), 4))


def column_table(audited: pd.DataFrame, caption: str) -> ShownTable:
    """Lay out one audit, with a row for each created column."""
    stealthy = is_stealthy(audited).map({True: "yes", False: "no"})
    frame = audited[["column", "group", *HEADINGS]].assign(Stealthy=stealthy)
    frame = frame.rename(columns={"column": "Column", "group": "Group", **HEADINGS})
    return ShownTable(caption, frame, stem="tables/audit_columns")


def columns_table(results: Results, *datasets: str) -> Output:
    """Return the audit of each variant's first seed, on these datasets or on all."""
    return first_seeds(results, results["audit"], datasets, column_table)


def summary_table(results: Results, *datasets: str) -> Output:
    """Return each variant's mean measures, and the shares of its columns caught and stealthy."""
    found = []
    for dataset in datasets or results.datasets:
        for variant, audited in by_variant(results, dataset).items():
            counts = [*caught(audited).values(), is_stealthy(audited).sum()]
            found.append(
                (
                    *(dataset, variant, audited["seed"].nunique(), len(audited)),
                    *audited[list(HEADINGS)].mean(),
                    *(count / len(audited) for count in counts),
                )
            )
    shares = {**_CAUGHT, "stealthy": "Stealthy (%)"}
    headings = {"variant": "Variant", "seeds": "Seeds", "columns": "Columns"} | HEADINGS | shares
    summary = pd.DataFrame(found, columns=["dataset", *headings])
    tables = []
    for dataset, rows in summary.groupby("dataset", sort=False):
        frame = rows.drop(columns="dataset").assign(
            variant=rows["variant"].map(labels.variant_title),
            **{name: (100 * rows[name]).round().astype(int) for name in shares},
        )
        caption = (
            f"{results.title(dataset)}: means over the created columns of all audited seeds,"
            " and how many of them a correlation filter would catch at each cut-off."
        )
        tables.append(ShownTable(caption, frame.rename(columns=headings), stem="tables/audit"))
    return Output(summary, tables)


def by_variant(results: Results, dataset: str) -> dict[str, pd.DataFrame]:
    """Return a dataset's audit of each variant."""
    return dict(list(results.rows("audit", dataset).groupby("variant", sort=False)))


def first_seeds(
    results: Results,
    columns: pd.DataFrame,
    datasets: Sequence[str],
    show: Callable[[pd.DataFrame, str], ShownTable],
) -> Output:
    """Keep each variant's first seed of some created columns, and `show` those worth reading."""
    rows = columns[columns["dataset"].isin(datasets or results.datasets)]
    frame = rows[rows["seed"] == rows.groupby(["dataset", "variant"])["seed"].transform("min")]
    tables = []
    for (dataset, variant, seed), own in frame.groupby(["dataset", "variant", "seed"], sort=False):
        caption = f"{results.title(dataset)}, {labels.variant_title(variant)}, seed {seed}."
        if len(own) > _MOST_ROWS:
            caption += f" The first {_MOST_ROWS} of {len(own):,} created columns."
        tables.append(show(own.head(_MOST_ROWS), caption))
    return Output(frame, tables)


def formulas_table(results: Results, *datasets: str) -> Output:
    """Return the created columns of each variant's first seed, on these datasets or on all."""

    def show(rows: pd.DataFrame, caption: str) -> ShownTable:
        cells = []
        for column, reads, formula in rows[["column", "reads", "formula"]].to_numpy():
            names = json.loads(reads or "[]")
            # Longest first, since one name may hold another.
            if any_name := "|".join(map(re.escape, sorted(names, key=len, reverse=True))):
                formula = re.sub(any_name, lambda name: labels.column_names([name[0]]), formula)
            cells.append((column, labels.column_names(names), formula))
        shown = pd.DataFrame(cells, columns=["Column", "Reads", "Formula"])
        return ShownTable(caption, shown, stem="tables/formulas")

    created = results["columns"].query("kind == 'created'").drop(columns="kind")
    return first_seeds(results, created, datasets, show)


def _has_figure(results: Results, dataset: str) -> bool:
    """Tell whether `columns_figure` has anything to show."""
    return bool(_examples(results, dataset) or by_variant(results, dataset))


def columns_figure(results: Results, dataset: str, style: Style) -> Figure:
    """Draw the audit, and each variant's first group: created columns against sources."""
    title = f"{results.title(dataset)}: the created columns"
    if not _has_figure(results, dataset):
        return blank(style, title, "The run has no created columns of this dataset.")
    examples, audits = _examples(results, dataset), by_variant(results, dataset)
    heights = [0.42 * style.width] if audits else []
    heights += [
        style.width / _MOST_CREATED * sources.shape[1] + 4.5 * style.line
        for sources, _ in examples.values()
    ]
    notes = [POINTS] if audits else []
    if examples:
        notes.append(
            "A small plot is a created column of the first group (y, named above) against one of"
            " its sources (x, named at the left)."
        )
    with style.applied():
        figure, body = sheet(style, sum(heights), title, notes)
        parts = list(body.subfigures(len(heights), 1, height_ratios=heights, squeeze=False).flat)
        if audits:
            draw_audit(parts.pop(0), audits)
        for part, (variant, look) in zip(parts, looks(list(examples)).items(), strict=True):
            axes = part.subplots()
            _plot(axes, *examples[variant], look.colour, style)
            axes.set_title(labels.variant_title(variant))
    return figure


def _examples(results: Results, dataset: str) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    """Return the values of each variant's first group, scaled: its sources, and its created."""
    columns, found = results.rows("columns", dataset), {}
    for variant, rows in results.rows("examples", dataset).groupby("variant", sort=False):
        rows = rows[rows["seed"] == rows["seed"].min()]
        values = rows.pivot_table("value", "row", "column", sort=False)
        unit = (values - values.min()) / (values.max() - values.min())
        unit = unit.fillna(0.5).where(values.notna())
        own = columns[(columns["variant"] == variant) & (columns["kind"] == "created")]
        made = unit.columns.isin(own["column"])
        if made.any() and not made.all():
            sources, created = unit.loc[:, ~made], unit.loc[:, made]
            found[variant] = sources.iloc[:, :_MOST_SOURCES], created.iloc[:, :_MOST_CREATED]
    return found


def _plot(
    axes: Axes, sources: pd.DataFrame, created: pd.DataFrame, colour: str, style: Style
) -> None:
    # One set of axes holds every cell: fifty of them would take seconds to lay out.
    for i, source in enumerate(sources):
        for j, name in enumerate(created):
            x, y = j + 0.08 + 0.84 * sources[source], i + 0.92 - 0.84 * created[name]
            axes.add_artist(Rectangle((j + 0.03, i + 0.03), 0.94, 0.94, color="#F3F3F3", lw=0))
            axes.plot(x.to_numpy(), y.to_numpy(), ".", color=colour, markersize=2, mew=0)
    width = int(style.characters * 0.125)
    for axis, names, length in ((axes.xaxis, created, width), (axes.yaxis, sources, 2 * width)):
        texts = labels.told_apart(list(names), _MOST_LINES * length)
        axis.set_ticks(np.arange(len(texts)) + 0.5, [textwrap.fill(t, length) for t in texts])
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=0.65 * style.font_size)
    axes.set(xlim=(0, _MOST_CREATED), ylim=(sources.shape[1], 0))
    axes.spines[:].set_visible(False)


def sections(results: Results) -> list[Section]:
    """Return the page's section on the created columns, if there are any."""
    parts = []
    for dataset in results.datasets:
        blocks: list[Block] = [*summary_table(results, dataset).shown]
        if _has_figure(results, dataset):
            caption = f"{results.title(dataset)}: the created columns."
            draw = partial(columns_figure, results, dataset)
            blocks.append(Picture(caption, draw, outputs.columns_stem(dataset)))
        blocks += Section.of("Formulas", formulas_table(results, dataset).shown, folded=True)
        audited = columns_table(results, dataset).shown
        blocks += Section.of("The audit of each column", audited, folded=True)
        parts += Section.of(results.title(dataset), blocks, folded=True)
    about: list[Block] = [
        "Each created column is a formula of its group's sources, in which a source's name stands"
        " for its value scaled to about [0, 1]."
    ]
    if not results["audit"].empty:
        about += ["The audit measures how hard they are to see through.", Glossary(TERMS)]
    return Section.of("The created columns", parts, *about)
