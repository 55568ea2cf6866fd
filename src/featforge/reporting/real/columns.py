"""A dataset's created columns: their formulas, and a figure of them."""

import json

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from featforge.reporting import audit, labels
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.results import Results
from featforge.reporting.style import Style, blank, looks, sheet

# Past these, a plot's cells would be too small to read.
_MOST_SOURCES, _MOST_CREATED = 6, 10


def formulas_table(results: Results, *datasets: str) -> Output:
    """Return the created columns of each variant's first seed, on these datasets or on all."""

    def show(rows: pd.DataFrame, caption: str) -> ShownTable:
        reads = [", ".join(json.loads(reads or "[]")) for reads in rows["reads"]]
        shown = pd.DataFrame({"Column": rows["column"], "Reads": reads, "Formula": rows["formula"]})
        return ShownTable(caption, shown, stem="tables/formulas")

    created = results["columns"].query("kind == 'created'").drop(columns="kind")
    return audit.first_seeds(results, created, datasets, show)


def has_figure(results: Results, dataset: str) -> bool:
    """Tell whether `columns_figure` has anything to show."""
    return bool(_examples(results, dataset) or audit.by_variant(results, dataset))


def columns_figure(results: Results, dataset: str, style: Style) -> Figure:
    """Draw the audit, and each variant's first group: created columns against sources."""
    title = f"{results.title(dataset)}: the created columns"
    if not has_figure(results, dataset):
        return blank(style, title, "The run has no created columns of this dataset.")
    examples, audits = _examples(results, dataset), audit.by_variant(results, dataset)
    heights = [0.42 * style.width] if audits else []
    heights += [
        style.width / _MOST_CREATED * sources.shape[1] + 3 * style.line
        for sources, _ in examples.values()
    ]
    notes = [audit.POINTS] if audits else []
    if examples:
        notes.append(
            "A small plot is a created column of the first group (y, named above) against one of"
            " its sources (x, named at the left)."
        )
    with style.applied():
        figure, body = sheet(style, sum(heights), title, notes)
        parts = list(body.subfigures(len(heights), 1, height_ratios=heights, squeeze=False).flat)
        if audits:
            audit.draw_audit(parts.pop(0), audits)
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
    length = int(style.characters * 0.125)
    # Created names differ at their ends.
    names = [labels.shortened(name[::-1], length)[::-1] for name in created]
    axes.set_xticks([j + 0.5 for j in range(len(names))], names)
    names = [labels.shortened(name, length) for name in sources]
    axes.set_yticks([i + 0.5 for i in range(len(names))], names)
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=0.65 * style.font_size)
    axes.set(xlim=(0, _MOST_CREATED), ylim=(len(names), 0))
    axes.spines[:].set_visible(False)
