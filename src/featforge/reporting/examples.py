"""The first seed's formulas, and plots of one group's created columns against its sources."""

import json

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from featforge.papers.lensen.panels import shortened
from featforge.reporting import labels
from featforge.reporting.blocks import PAGE_STYLE, Picture, Section
from featforge.reporting.formats import Table
from featforge.reporting.results import Results
from featforge.reporting.style import looks

# Past these, a plot's cells would be too small to read.
_MOST_SOURCES, _MOST_CREATED = 6, 10


def dataset_examples(results: Results, dataset: str) -> list[Section]:
    """Return a section for each variant of a dataset that has created columns."""
    columns, examples = results.rows("columns", dataset), results.rows("examples", dataset)
    columns = columns[columns["kind"] == "created"]
    sections = []
    for variant, look in looks(results.variants(dataset)).items():
        created = columns[columns["variant"] == variant]
        if created.empty:
            continue
        values = examples[examples["variant"] == variant]
        seed = (values if len(values) else created)["seed"].min()
        created = created[created["seed"] == seed]
        values = values[values["seed"] == seed].pivot_table("value", "row", "column", sort=False)
        blocks: list[Picture | Table] = []
        if 0 < values.columns.isin(created["column"]).sum() < values.shape[1]:
            caption = (
                "The first group: each created column (y, named above) against each source (x,"
                f" named at the left), on {labels.count(len(values), 'row')} of seed {seed}."
            )
            blocks.append(Picture.of(_plot(values, set(created["column"]), look.colour), caption))
        formulas = {
            "Column": created["column"],
            "Reads": [", ".join(json.loads(reads or "[]")) for reads in created["reads"]],
            "Formula": created["formula"],
        }
        blocks.append(Table(f"Every created column of seed {seed}.", pd.DataFrame(formulas)))
        title = f"{results.title(dataset)}, {labels.variant_title(variant)}"
        sections.append(Section(title, blocks, folded=True))
    return sections


def _plot(values: pd.DataFrame, created: set[str], colour: str) -> Figure:
    """Draw a grid of scatter plots: a row for each source, and a column for each created one."""
    unit = (
        ((values - values.min()) / (values.max() - values.min())).fillna(0.5).where(values.notna())
    )
    made = [name for name in values if name in created][:_MOST_CREATED]
    sources = [name for name in values if name not in created][:_MOST_SOURCES]
    width, edge = PAGE_STYLE.width, 0.25
    cell = (width - edge) / max(5, len(made))
    height = edge + cell * len(sources)
    length = int(cell * 22)
    with PAGE_STYLE.applied():
        figure = Figure((width, height))
        # One set of axes holds every cell: fifty of them would take seconds to lay out.
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-edge / cell, (width - edge) / cell))
        axes.set(ylim=(-len(sources), edge / cell))
        axes.set_axis_off()
        for i, source in enumerate(sources):
            label = shortened(source, length)
            axes.text(-0.03, -i - 0.5, label, rotation=90, ha="right", va="center", size=5.5)
            for j, name in enumerate(made):
                x, y = j + 0.08 + 0.84 * unit[source], -i - 0.92 + 0.84 * unit[name]
                axes.add_artist(Rectangle((j + 0.03, -i - 0.97), 0.94, 0.94, color="#F3F3F3", lw=0))
                axes.plot(x.to_numpy(), y.to_numpy(), ".", color=colour, markersize=2, mew=0)
        for j, name in enumerate(made):
            # Created names differ at their ends.
            axes.text(j + 0.5, 0.03, shortened(name[::-1], length)[::-1], ha="center", size=5.5)
    return figure
