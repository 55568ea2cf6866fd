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

from featforge.evaluation import audit
from featforge.reporting import labels, outputs
from featforge.reporting.blocks import Block, Glossary, Picture, Section
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.results import DatasetResults, Results
from featforge.reporting.style import Style, blank, looks, sheet

HEADINGS = {
    "visibility": "Visibility",
    "single_source_r2": "Single-source R2",
    "group_r2": "Group R2",
    "sibling_correlation": "Sibling correlation",
    "recovery": "Group recovery",
}
STEALTHY = (
    f"A column is stealthy with a visibility of {audit.MAX_VISIBILITY} or less, a single-source"
    f" R2 of {audit.MAX_SINGLE_SOURCE_R2} or less, a group R2 of {audit.MIN_GROUP_R2} or"
    f" more and a sibling correlation of {audit.MAX_SIBLING_CORRELATION} or less, and a group"
    f" recovery of {audit.MIN_RECOVERY} or more."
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
    (("visibility", 0, audit.MAX_VISIBILITY), ("group_r2", audit.MIN_GROUP_R2, 1)),
    (
        ("single_source_r2", 0, audit.MAX_SINGLE_SOURCE_R2),
        ("sibling_correlation", 0, audit.MAX_SIBLING_CORRELATION),
    ),
)
_CAUGHT = {f"caught_at_{cut_off}": f"Caught at {cut_off} (%)" for cut_off in audit.FILTERS}


def audit_figure(audits: Mapping[str, pd.DataFrame], title: str, style: Style) -> Figure:
    """Plot each variant's created columns, a point each."""
    with sheet(style, 0.48 * style.width, title, [POINTS]) as body:
        draw_audit(body, audits)
    return body.figure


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
    stealthy = audit.is_stealthy(audited).map({True: "yes", False: "no"})
    frame = audited[["column", "group", *HEADINGS]].assign(Stealthy=stealthy)
    frame = frame.rename(columns={"column": "Column", "group": "Group", **HEADINGS})
    return ShownTable(caption, frame)


def tables(*datasets: DatasetResults) -> dict[str, Output]:
    """Return the tables on some datasets' created columns, by name."""
    found = {
        "audit": _summary(datasets),
        "audit_columns": _first_seeds(datasets, lambda each: each.rows("audit"), column_table),
        "formulas": _first_seeds(datasets, _created, _formulas),
    }
    return {name: table.at(f"tables/{name}") for name, table in found.items()}


def _summary(datasets: Sequence[DatasetResults]) -> Output:
    """Return each variant's mean measures, and the shares of its columns caught and stealthy."""
    shares = {**_CAUGHT, "stealthy": "Stealthy (%)"}
    headings = {"variant": "Variant", "seeds": "Seeds", "columns": "Columns"} | HEADINGS | shares
    found, shown = [], []
    for dataset in datasets:
        rows = []
        for variant, audited in _audits(dataset).items():
            counts = np.array([*audit.caught(audited).values(), audit.is_stealthy(audited).sum()])
            size, means = len(audited), audited[list(HEADINGS)].mean()
            rows.append((variant, audited["seed"].nunique(), size, *means, *counts / size))
        found += [(dataset.name, *row) for row in rows]
        frame = pd.DataFrame(rows, columns=list(headings))
        frame["variant"] = frame["variant"].map(labels.variant_title)
        frame[list(shares)] = (100 * frame[list(shares)]).round().astype(int)
        caption = (
            f"{dataset.title}: means over the created columns of all audited seeds,"
            " and how many of them a correlation filter would catch at each cut-off."
        )
        shown += [ShownTable(caption, frame.rename(columns=headings))] if rows else []
    return Output(pd.DataFrame(found, columns=["dataset", *headings]), shown)


def _audits(dataset: DatasetResults) -> dict[str, pd.DataFrame]:
    return dict(list(dataset.rows("audit").groupby("variant", sort=False)))


def _created(dataset: DatasetResults) -> pd.DataFrame:
    return dataset.rows("columns").query("kind == 'created'").drop(columns="kind")


def _first_seeds(
    datasets: Sequence[DatasetResults],
    columns: Callable[[DatasetResults], pd.DataFrame],
    show: Callable[[pd.DataFrame, str], ShownTable],
) -> Output:
    """Keep each variant's first seed of some created columns, and `show` those worth reading."""
    frames, shown = [], []
    for dataset in datasets:
        rows = columns(dataset)
        frames.append(rows[rows["seed"] == rows.groupby("variant")["seed"].transform("min")])
        for (variant, seed), own in frames[-1].groupby(["variant", "seed"], sort=False):
            caption = f"{dataset.title}, {labels.variant_title(variant)}, seed {seed}."
            if len(own) > _MOST_ROWS:
                caption += f" The first {_MOST_ROWS} of {len(own):,} created columns."
            shown.append(show(own.head(_MOST_ROWS), caption))
    return Output(pd.concat(frames), shown)


def _formulas(rows: pd.DataFrame, caption: str) -> ShownTable:
    cells = []
    for column, reads, formula in rows[["column", "reads", "formula"]].to_numpy():
        names = json.loads(reads or "[]")
        # Longest first, since one name may hold another.
        if any_name := "|".join(map(re.escape, sorted(names, key=len, reverse=True))):
            formula = re.sub(any_name, lambda name: labels.column_names([name[0]]), formula)
        cells.append((column, labels.column_names(names), formula))
    return ShownTable(caption, pd.DataFrame(cells, columns=["Column", "Reads", "Formula"]))


def columns_figure(dataset: DatasetResults, style: Style) -> Figure:
    """Draw the audit, and each variant's first group: created columns against sources."""
    title = f"{dataset.title}: the created columns"
    examples, audits = _examples(dataset), _audits(dataset)
    if not (examples or audits):
        return blank(style, title, "The run has no created columns of this dataset.")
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
    with sheet(style, sum(heights), title, notes) as body:
        parts = list(body.subfigures(len(heights), 1, height_ratios=heights, squeeze=False).flat)
        if audits:
            draw_audit(parts.pop(0), audits)
        for part, (variant, look) in zip(parts, looks(list(examples)).items(), strict=True):
            axes = part.subplots()
            _plot(axes, *examples[variant], look.colour, style)
            axes.set_title(labels.variant_title(variant))
    return body.figure


def _examples(dataset: DatasetResults) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    """Return the values of each variant's first group, scaled: its sources, and its created."""
    found = {}
    for variant, rows in dataset.rows("examples").groupby("variant", sort=False):
        rows = rows[rows["seed"] == rows["seed"].min()]
        values = rows.pivot_table("value", "row", "column", sort=False)
        unit = (values - values.min()) / (values.max() - values.min())
        unit = unit.fillna(0.5).where(values.notna())
        own = dataset.rows("columns", variant).query("kind == 'created'")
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
    for name, dataset in results.datasets.items():
        shown = {key: table.shown for key, table in tables(dataset).items()}
        blocks: list[Block] = [*shown["audit"]]
        if shown["audit"] or _examples(dataset):
            draw, stem = partial(columns_figure, dataset), outputs.dataset_stems(name).columns
            blocks.append(Picture(f"{dataset.title}: the created columns.", draw, stem))
        blocks += Section.of("Formulas", shown["formulas"], folded=True)
        blocks += Section.of("The audit of each column", shown["audit_columns"], folded=True)
        parts += Section.of(dataset.title, blocks, folded=True)
    about: list[Block] = [
        "Each created column is a formula of its group's sources, in which a source's name stands"
        " for its value scaled to about [0, 1]."
    ]
    if not results["audit"].empty:
        about += ["The audit measures how hard they are to see through.", Glossary(TERMS)]
    return Section.of("The created columns", parts, *about)
