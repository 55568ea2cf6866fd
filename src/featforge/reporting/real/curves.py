"""The metric against subset size, with all selectors on one axis."""

import math
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator

from featforge.reporting import labels
from featforge.reporting.labels import ROLE_COLOURS, Cast
from featforge.reporting.real import context
from featforge.reporting.results import Results
from featforge.reporting.style import GRID, Style, sheet

_COLOURS = ("#0B63B6", "#E68A00", "#009E73", "#CC79A7", "#56B4E9", "#7A4B1E", "#6A3D9A", "#A6A61C")
_USERS_COLOURS = (ROLE_COLOURS["user"], "#111111", "#B2188A")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)))
_HOW = (
    "A point is a selector's own choice: its mean size and mean score. A line is KNN on the first n"
    " columns of a selector's order, as far as every seed has one."
)


def curves_figure(results: Results, dataset: str, style: Style) -> Figure:
    """Draw a panel for each variant."""
    cast, variants = Cast.of(results, dataset), results.variants(dataset)
    scores = results.rows("scores", dataset).query("status == 'ok'")
    curves = results.rows("curves", dataset).query("classifier == 'knn'")
    looks = {name: look for name, look in _looks(cast).items() if name in set(scores["selector"])}
    # Many lines need the whole width.
    across = 1 if len(looks) > 12 or len(variants) < 2 else 2
    down = max(1, math.ceil(len(variants) / across))
    keys_across = max(1, style.characters // 26)
    height = down * style.width * (0.38 if across == 1 else 0.3)
    height += style.line * (1 + 1.2 * math.ceil(len(looks) / keys_across))
    title = f"{results.title(dataset)}: {context.seed_count(scores)}"
    with style.applied():
        figure, body = sheet(style, height, title, [_HOW, *context.footer(results, dataset)])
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
        keys = [Line2D([], [], **look) for look in looks.values()]
        for name, key in zip(looks, keys, strict=True):
            if name not in with_curve:
                key.set_linestyle("")
        if keys:
            names = [cast.marked(name, 24) for name in looks]
            body.legend(
                keys,
                names,
                fontsize=style.font_size - 1,
                loc="outside upper left",
                ncols=keys_across,
                handlelength=3,
            )
    return figure


def _looks(cast: Cast) -> dict[str, dict[str, Any]]:
    """Give each selector a colour, dashes and a marker that no other has all of."""
    looks: dict[str, dict[str, Any]] = {}
    for i, name in enumerate(cast.having("user")):
        lap, place = divmod(i, len(_USERS_COLOURS))
        looks[name] = _look(_USERS_COLOURS[place], lap, "D") | {"linewidth": 1.8, "zorder": 4}
    for i, (name, marker) in enumerate(zip(cast.having("built-in"), cycle("os^vP<>"))):
        lap, place = divmod(i, len(_COLOURS))
        looks[name] = _look(_COLOURS[place], lap, marker)
    for name, marker in zip(cast.having("baseline"), cycle("osv")):
        looks[name] = _look("#444444", 0, marker) | {"mfc": "white", "mec": "#444444", "mew": 0.8}
    return looks


def _look(colour: str, lap: int, marker: str) -> dict[str, Any]:
    line = {"color": colour, "linestyle": _DASHES[lap % len(_DASHES)], "linewidth": 0.9}
    return line | {"marker": marker, "ms": 5.5, "mfc": colour, "mec": "white", "mew": 0.4}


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
