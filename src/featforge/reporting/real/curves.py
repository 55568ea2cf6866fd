"""The metric against subset size, with all selectors on one axis."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from featforge.reporting import labels
from featforge.reporting.chart import add_legend, legend_height, selector_looks
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.results import Results
from featforge.reporting.style import GRID, Style, sheet

HOW = (
    "A point is a selector's own choice: its mean size and mean score. A line is KNN on the first n"
    " columns of a selector's order, as far as every seed has one."
)


def curves_figure(results: Results, dataset: str, style: Style) -> Figure:
    """Draw a panel for each variant."""
    cast, variants = Cast.of(results, dataset), results.variants(dataset)
    scores = results.rows("scores", dataset).query("status == 'ok'")
    curves = results.rows("curves", dataset).query("classifier == 'knn'")
    looks = {
        name: look for name, look in selector_looks(cast).items() if name in set(scores["selector"])
    }
    # Many lines need the whole width.
    across = 1 if len(looks) > 12 or len(variants) < 2 else 2
    down = max(1, math.ceil(len(variants) / across))
    height = down * style.width * (0.38 if across == 1 else 0.3) + legend_height(looks, cast, style)
    title = f"{results.title(dataset)}: {context.seed_count(scores)}"
    with style.applied():
        figure, body = sheet(style, height, title, [labels.shortfall(results, dataset)])
        panels = body.subplots(down, across, sharey=True, squeeze=False)
        for axes, variant in zip(panels.flat, variants, strict=False):
            points, lines = (rows[rows["variant"] == variant] for rows in (scores, curves))
            _draw(axes, points, lines, looks)
            axes.set_title(labels.variant_title(variant))
        for axes in panels.flat[len(variants) :]:
            axes.remove()
        for axes in panels[:, 0]:
            axes.set_ylabel(f"Test {context.metric_title(results, dataset)}")
        with_curve = set(curves["selector"])
        keys = {n: k if n in with_curve else k | {"linestyle": ""} for n, k in looks.items()}
        add_legend(body, keys, cast, style)
    return figure


def _draw(
    axes: Axes, scores: pd.DataFrame, curves: pd.DataFrame, looks: dict[str, dict[str, Any]]
) -> None:
    for name, rows in curves.groupby("selector", sort=False):
        if name in looks:
            by_seed = rows.pivot(index="n", columns="seed", values="accuracy").dropna()
            line: dict[str, Any] = looks[name] | {"marker": ""}
            axes.plot(by_seed.mean(axis=1), label=name, **line)
    for name, rows in scores.groupby("selector", sort=False):
        point: dict[str, Any] = looks[name] | {"linestyle": ""}
        point["zorder"] = point.get("zorder", 2) + 3
        # An axis of sizes has no 0.
        axes.plot(max(rows["n_selected"].mean(), 1), rows["accuracy"].mean(), label=name, **point)
    widest = max(2.0, axes.dataLim.x1)
    axes.set_xlim(0.9, 1.15 * widest)
    axes.set(xscale="log", xlabel="Columns chosen")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if widest < 500 else (1,)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(color=GRID, linewidth=0.5)
    axes.set_axisbelow(True)
