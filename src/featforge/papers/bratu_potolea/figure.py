"""The heat map of worths."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from featforge.data.catalogue import DATASETS
from featforge.papers.bratu_potolea.names import FOLDS, METHODS
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.papers.bratu_potolea.tables import stated
from featforge.reporting.style import Style


def worths_figure(results: CombinedResults, style: Style) -> Figure:
    """Draw a panel per dataset, with a row per method and a dot on each column that it keeps."""
    datasets = list(results.selections.query("protocol == 'paper'").groupby("dataset"))
    across = min(len(datasets), 3)
    down = -(-len(datasets) // across)
    colours = ScalarMappable(cmap="Blues")
    colours.set_clim(0, 1)
    with style.applied():
        height = style.font_size / 8 * (1.3 * down + 0.8)
        figure = Figure(figsize=(style.width, height), layout="constrained")
        panels = [figure.add_subplot(down, across, place + 1) for place in range(len(datasets))]
        for place, (panel, (name, rows)) in enumerate(zip(panels, datasets, strict=True)):
            by_method = [rows[rows["subset"] == method] for method in METHODS]
            worths = np.array([part["worth"] for part in by_method])
            kept = np.array([part["selected"] for part in by_method])
            edges = np.arange(worths.shape[1] + 1) + 0.5, np.arange(len(METHODS) + 1) - 0.5
            panel.pcolormesh(
                *edges, worths, cmap=colours.cmap, vmin=0, vmax=1, edgecolors="white", lw=0.3
            )
            method, column = kept.nonzero()
            panel.scatter(column + 1, method, s=9, c="white", edgecolors="black", linewidths=0.5)
            panel.axhline(len(METHODS) - 1.5, color="white", lw=2)
            panel.set(title=DATASETS[name].title, ylim=(len(METHODS) - 0.5, -0.5))
            panel.set_xticks(range(1, worths.shape[1] + 1, 1 if worths.shape[1] < 10 else 2))
            panel.set_yticks(range(len(METHODS)), METHODS)
            panel.tick_params(length=0, labelleft=place % across == 0)
            panel.spines[:].set_visible(False)
            if place + across >= len(datasets):
                panel.set_xlabel("Column, in the file's order")
        figure.colorbar(
            colours,
            ax=panels,
            location="bottom",
            shrink=0.5,
            aspect=40,
            pad=0.08 / down,
            label=f"Worth: the share of {FOLDS} folds that chose the column "
            f"(seed {stated(results, 'seed')}). A dot marks a column that is kept.",
        )
    return figure
