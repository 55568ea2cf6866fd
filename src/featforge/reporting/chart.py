"""Scores with their intervals, drawn as a dot for each selector or as lines along some quantity."""

import math
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from featforge.reporting import labels
from featforge.reporting.blocks import Chart
from featforge.reporting.formats import number
from featforge.reporting.labels import ROLE_COLOURS, Cast
from featforge.reporting.style import GRID, Style, sheet

Looks = dict[str, dict[str, Any]]

_COLOURS = ("#0B63B6", "#009E73", "#6A3D9A", "#CC79A7", "#56B4E9", "#E68A00", "#7A4B1E", "#A6A61C")
_USERS_COLOURS = (ROLE_COLOURS["user"], "#111111", "#B2188A")
_BASELINE = "#444444"
# Of a name in a legend. A swept setting's value comes at its end.
_LONGEST = 48
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)))


def chart_figure(chart: Chart, style: Style) -> Figure:
    """Draw a chart as a figure of its own."""
    with style.applied():
        figure, body = sheet(style, style.line * (1.35 * len(chart.rows) + 3.5), "")
        draw_dots(body.subplots(), chart)
    return figure


def draw_dots(axes: Axes, chart: Chart) -> None:
    """Draw a dot and an interval for each row, with its name at the left and value at the right."""
    rows = list(chart.rows.itertuples(index=False))
    for place, row in enumerate(rows):
        colour = ROLE_COLOURS[row.role]
        if row.role == "user":
            axes.axhspan(place - 0.5, place + 0.5, color="#FFF1E6", linewidth=0, zorder=0)
        axes.plot([row.low, row.high], [place] * 2, color=colour, lw=1.6, alpha=0.55)
        face = "white" if row.role == "baseline" else colour
        marker = "D" if row.role == "user" else "o"
        axes.plot(row.value, place, marker, color=colour, mfc=face, ms=4.5, clip_on=False)
    ranked = sum(row.role != "baseline" for row in rows)
    if 0 < ranked < len(rows):
        axes.axhline(ranked - 0.5, color=ROLE_COLOURS["baseline"], linewidth=0.6)
    axes.set(xlim=chart.limits, ylim=(max(len(rows), 1) - 0.5, -0.5), xlabel=chart.axis)
    names = [labels.shortened(r.title, 36) + " (baseline)" * (r.role == "baseline") for r in rows]
    axes.set_yticks(range(len(rows)), names, parse_math=False)
    values = axes.secondary_yaxis("right")
    texts = [f"{number(row.value, chart.decimals)}  {row.note}".strip() for row in rows]
    values.set_yticks(range(len(rows)), texts)
    for side in (axes, values):
        side.tick_params(axis="y", length=0, pad=6)
        for label, row in zip(side.get_yticklabels(), rows, strict=True):
            if row.role in ("user", "baseline"):
                label.set(color=ROLE_COLOURS[row.role])
    axes.spines[["left", "right", "top"]].set_visible(False)
    values.spines["right"].set_visible(False)
    axes.grid(axis="x", color=GRID, linewidth=0.5)
    axes.set_axisbelow(True)


def draw_lines(axes: Axes, rows: pd.DataFrame, x: str, looks: Looks) -> None:
    """Draw each selector's `score` along `x`, with a band from `low` to `high`.

    A selector that has no look is a faint line behind the others. A baseline has no band.
    """
    for name, own in rows.sort_values(x, kind="stable").groupby("selector", sort=False):
        if name not in looks:
            axes.plot(own[x], own["score"], color="#CDD2D9", linewidth=0.5, zorder=1)
            continue
        look: dict[str, Any] = looks[name] | {"ms": 4.5 if len(own) < 10 else 3}
        axes.plot(own[x], own["score"], label=name, **look)
        band: dict[str, Any] = {"color": look["color"], "alpha": 0.1, "linewidth": 0}
        if look["color"] == _BASELINE:
            continue
        if len(own) > 1:
            axes.fill_between(own[x], own["low"], own["high"], **band)
        else:
            axes.vlines(own[x], own["low"], own["high"], look["color"], alpha=0.5)
    axes.grid(color=GRID, linewidth=0.5)
    axes.set_axisbelow(True)


def selector_looks(cast: Cast, names: list[str] | None = None) -> Looks:
    """Give these selectors, or all, a colour, dashes and a marker that no other has all of."""
    cast = Cast({name: cast.roles[name] for name in (cast.roles if names is None else names)})
    users, looks = cast.having("user"), {}
    for name, colour in zip(users, _USERS_COLOURS, strict=False):
        looks[name] = _look(colour, 0, "D") | {"linewidth": 1.8, "zorder": 4}
    others = [name for name in cast.having(*labels.RANKED) if name not in looks]
    for i, (name, marker) in enumerate(zip(others, cycle("os^vP<>"))):
        lap, place = divmod(i, len(_COLOURS))
        looks[name] = _look(_COLOURS[place], lap, marker)
    for name, marker in zip(cast.having("baseline"), cycle("osv")):
        looks[name] = _look(_BASELINE, 1, marker) | {"mfc": "white", "mec": _BASELINE, "mew": 0.8}
    return looks


def legend_height(looks: Looks, cast: Cast, style: Style) -> float:
    """Return the inches that `add_legend` takes."""
    return style.line * (1 + 1.2 * math.ceil(len(looks) / _across(looks, cast, style)))


def add_legend(body: SubFigure, looks: Looks, cast: Cast, style: Style) -> None:
    """Name the selectors above a figure's panels."""
    if looks:
        keys = [Line2D([], [], **look) for look in looks.values()]
        names = [cast.marked(name, _LONGEST) for name in looks]
        size, across = style.font_size - 1, _across(looks, cast, style)
        body.legend(
            keys, names, fontsize=size, loc="outside upper left", ncols=across, handlelength=3
        )


def _across(looks: Looks, cast: Cast, style: Style) -> int:
    longest = max([20, *(len(cast.marked(name, _LONGEST)) for name in looks)])
    return max(1, style.characters // (longest + 6))


def _look(colour: str, lap: int, marker: str) -> dict[str, Any]:
    line = {"color": colour, "linestyle": _DASHES[lap % len(_DASHES)], "linewidth": 0.9}
    return line | {"marker": marker, "ms": 5.5, "mfc": colour, "mec": "white", "mew": 0.4}
