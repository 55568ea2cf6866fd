"""Scores drawn: a dot with an interval for each selector, lines along a quantity, or a scatter."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator
from matplotlib.transforms import Bbox

from featforge.reporting import labels
from featforge.reporting.blocks import Chart, Trend
from featforge.reporting.formats import number
from featforge.reporting.labels import ROLE_COLOURS, Selectors
from featforge.reporting.style import GRID, Style, blank, sheet

Looks = dict[str, dict[str, Any]]

# More lines than this can't be told apart, and their bands hide each other.
MOST_LINES = 7
_COLOURS = ("#0B63B6", "#009E73", "#6A3D9A", "#CC79A7", "#56B4E9", "#E68A00", "#7A4B1E", "#A6A61C")
_USERS_COLOURS = (ROLE_COLOURS["user"], "#111111", "#B2188A")
_MARKS = {"baseline": " (baseline)"}
_BASELINE, _FAINT = "#444444", "#CDD2D9"
# Of a name in a legend. A swept setting's value comes at its end.
_LONGEST = 48
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)))
# Where a point's name may go: to which side, and how many half lines higher. The nearest first.
_PLACES = [(side, rise) for rise in sorted(range(-9, 10), key=abs) for side in (-1, 1)]
# More points than this may crowd each other.
_FEW_POINTS = 8


def chart_figure(chart: Chart, style: Style) -> Figure:
    """Draw a chart as a figure of its own."""
    with sheet(style, style.line * (1.35 * len(chart.rows) + 5.5)) as body:
        draw_dots(body.subplots(), chart)
        add_key(body, chart.key)
    return body.figure


def draw_dots(axes: Axes, chart: Chart) -> None:
    """Draw a dot and an interval for each row, with its name at the left and value at the right."""
    rows = list(chart.rows.itertuples(index=False))
    for place, row in enumerate(rows):
        colour = ROLE_COLOURS[row.role]
        if row.role == "user":
            axes.axhspan(place - 0.5, place + 0.5, color="#FFF1E6", linewidth=0, zorder=0)
        axes.plot([row.low, row.high], [place] * 2, color=colour, lw=1.6, alpha=0.55)
        axes.plot(row.value, place, clip_on=False, **_dot(row.role))
    ranked = sum(row.role != "baseline" for row in rows)
    if 0 < ranked < len(rows):
        axes.axhline(ranked - 0.5, color=ROLE_COLOURS["baseline"], linewidth=0.6)
    axes.set(xlim=chart.limits, ylim=(max(len(rows), 1) - 0.5, -0.5), xlabel=chart.axis)
    names = labels.told_apart([row.title for row in rows], _LONGEST)
    names = [name + _MARKS.get(row.role, "") for name, row in zip(names, rows, strict=True)]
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


def add_key(where: SubFigure | Axes, key: Mapping[str, str], *more: Line2D) -> None:
    """Say what each role's colour stands for, above a figure's panels or inside one."""
    dots = [*(Line2D([], [], label=meaning, **_dot(role)) for role, meaning in key.items()), *more]
    if dots and isinstance(where, Axes):
        where.legend(handles=dots, fontsize="x-small", loc="best")
    elif dots:
        across = 3 if len(dots) > 4 else len(dots)
        where.legend(handles=dots, loc="outside upper left", ncols=across, fontsize="small")


def trends_figure(
    trends: Sequence[Trend],
    selectors: Selectors,
    y_axis: str,
    style: Style,
    *,
    limits: tuple[float, float] | None = None,
    title: str = "",
    notes: Iterable[str] = (),
) -> Figure:
    """Draw a panel for each trend. If they have choices, every selector is named."""
    sizes = trends[0].choices is not None
    looks = selector_looks(selectors) if sizes else highlights(selectors)
    across = 2 if len(trends) == 4 else min(len(trends), 2 if sizes else 3)
    if len(looks) > 12:  # Many lines need the whole width.
        across = 1
    down = math.ceil(len(trends) / across)
    names = [selectors.marked(name, _LONGEST) for name in looks]
    in_a_row = max(1, style.characters // (max([20, *map(len, names)]) + 6))
    height = down * style.width * (0.4 if across == 1 else 0.3)
    height += style.line * (1 + 1.2 * math.ceil((len(looks) + 1) / in_a_row))
    with sheet(style, height, title, notes) as body:
        panels = body.subplots(down, across, sharey=sizes, squeeze=False)
        titles = labels.told_apart([t.title for t in trends], style.characters // across - 6)
        for axes, trend, own in zip(panels.flat, trends, titles, strict=False):
            draw_trend(axes, trend, looks)
            axes.set_title(own)
            if limits:
                axes.set_ylim(limits[0] - 0.02, limits[1] + 0.02)
        for axes in panels[:, 0]:
            axes.set_ylabel(y_axis)
        for axes in panels.flat[len(trends) :]:
            axes.remove()
        lined = {name for trend in trends for name in trend.rows["selector"]}
        keys = [
            Line2D([], [], **(look if name in lined else look | {"linestyle": ""}))
            for name, look in looks.items()
        ]
        if any(name not in looks for name in lined):
            keys.append(Line2D([], [], color=_FAINT, linewidth=0.8))
            names.append("The other selectors")
        if keys:
            layout = {"fontsize": style.font_size - 1, "ncols": in_a_row, "handlelength": 3}
            body.legend(keys, names, loc="outside upper left", **layout)
    return body.figure


def draw_trend(axes: Axes, trend: Trend, looks: Looks) -> None:
    """Draw one panel. A selector that has no look is a faint line, and a baseline has no band."""
    for name, own in trend.rows.sort_values("x", kind="stable").groupby("selector", sort=False):
        if name not in looks:
            axes.plot(own["x"], own["score"], color=_FAINT, linewidth=0.5, zorder=1)
            continue
        size = 0 if trend.choices is not None else 4.5 if len(own) < 10 else 3
        look: dict[str, Any] = looks[name] | ({"ms": size} if size else {"marker": ""})
        axes.plot(own["x"], own["score"], label=name, **look)
        if "low" not in own or look["color"] == _BASELINE:
            continue
        if len(own) > 1:
            axes.fill_between(own["x"], own["low"], own["high"], fc=look["color"], alpha=0.1, lw=0)
        else:
            axes.vlines(own["x"], own["low"], own["high"], look["color"], alpha=0.5)
    axes.grid(color=GRID, linewidth=0.5)
    axes.set_axisbelow(True)
    axes.set_xlabel(trend.x_axis, parse_math=False)
    if trend.choices is not None:
        _draw_choices(axes, trend.choices, looks)
    elif trend.ticks:
        least = min(filter(None, trend.ticks), default=0)
        if 0 < 8 * least <= max(trend.ticks):
            # Logarithmic, but with a place for 0.
            axes.set_xscale("symlog", linthresh=least, linscale=0.5)
            axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xticks(list(trend.ticks), list(trend.ticks.values()), parse_math=False)
        axes.margins(x=0.12)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))


def highlights(selectors: Selectors) -> Looks:
    """Return the looks of the selectors that a figure names: all, or the user's and the best."""
    names = [*selectors.having("user"), *selectors.having("built-in", "rival")]
    return selector_looks(selectors.among([*names[:MOST_LINES], *selectors.having("baseline")]))


def selector_looks(selectors: Selectors) -> Looks:
    """Give each selector a colour, dashes and a marker that no other has all of."""
    looks = {}
    for name, colour in zip(selectors.having("user"), _USERS_COLOURS, strict=False):
        looks[name] = _look(colour, 0, "D") | {"linewidth": 1.8, "zorder": 4}
    others = [name for name in selectors.having(*labels.RANKED) if name not in looks]
    for i, (name, marker) in enumerate(zip(others, cycle("os^vP<>"))):
        lap, place = divmod(i, len(_COLOURS))
        looks[name] = _look(_COLOURS[place], lap, marker)
    for name, marker in zip(selectors.having("baseline"), cycle("osv")):
        looks[name] = _look(_BASELINE, 1, marker) | {"mfc": "white", "mec": _BASELINE, "mew": 0.8}
    return looks


def scatter_figure(
    points: pd.DataFrame, selectors: Selectors, titles: tuple[str, str], style: Style
) -> Figure:
    """Draw `draw_scatter` as a figure of its own."""
    if points.empty:
        return blank(style, "", "No selector finished a problem.")
    with sheet(style, style.width * scatter_aspect(len(points))) as body:
        add_key(body, labels.key(selectors.roles[name] for name in points.index))
        draw_scatter(body.subplots(), points, selectors, titles)
    return body.figure


def scatter_aspect(points: int) -> float:
    """Return a scatter's height over its width, which leaves room for each point's name."""
    return min(0.25 + 0.02 * points, 1.0)


def draw_scatter(
    axes: Axes, points: pd.DataFrame, selectors: Selectors, titles: tuple[str, str]
) -> None:
    """Plot each selector's `x` and `y`, with a line through those that none to the left beats.

    One that has no `x` is a dashed line at its `y`. One so far below a crowd that it would squeeze
    the rest is an arrow at the bottom, with its value.
    """
    points = points.assign(text=points.index.map(selectors.marked))
    lower, upper = points["y"].quantile([0.25, 0.75])
    far = points["y"] < lower - 3 * (upper - lower)
    far &= len(points) > _FEW_POINTS and lower < upper
    near = points.loc[~far, "y"]
    points["text"] += points["y"].map(": {:.2f}".format).where(far, "")
    points.loc[far, "y"] = near.min() - 0.12 * np.ptp(near)
    placed = points.dropna()
    front = placed[~placed.index.isin(selectors.having("baseline"))]
    front = front.sort_values(["x", "y"], ascending=[True, False], kind="stable")
    axes.step(front["x"], front["y"].cummax(), where="post", c="#B8C0CA", lw=1)
    for name, x, y in points[["x", "y"]].itertuples():
        if pd.isna(x):
            axes.axhline(y, color=selectors.colour(name), linestyle=_DASHES[1], linewidth=0.8)
        else:
            axes.plot(x, y, **_dot(selectors.roles[name], "v" if far[name] else ""))
    axes.set(xscale="log", xlabel=titles[0], ylabel=titles[1])
    powers = np.log10(placed["x"])
    spare = max(0.15, 0.08 * np.ptp(powers))
    axes.set_xlim(10 ** (powers.min() - spare), 10 ** (powers.max() + spare))
    axes.margins(y=0.08)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if np.ptp(powers) < 2.5 else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(color=GRID, linewidth=0.5)
    if far.any():  # The arrows are not to scale.
        ticks = [tick for tick in axes.get_yticks() if tick > near.min() - 0.04 * np.ptp(near)]
        axes.set(yticks=ticks, ylim=axes.get_ylim())
    axes.figure.figure.draw_without_rendering()  # The names need the final layout.
    _name_points(axes, points.fillna({"x": axes.get_xlim()[0]}), selectors)


def _draw_choices(axes: Axes, choices: pd.DataFrame, looks: Looks) -> None:
    for name, size, score in choices[["selector", "x", "score"]].to_numpy():
        point: dict[str, Any] = looks[name] | {"linestyle": ""}
        point["zorder"] = point.get("zorder", 2) + 3
        axes.plot(max(size, 1), score, label=name, **point)  # A logarithmic axis has no 0.
    widest = max(2.0, axes.dataLim.x1)
    axes.set_xlim(0.9, 1.15 * widest)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if widest < 500 else (1,)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_locator(NullLocator())


def _name_points(axes: Axes, points: pd.DataFrame, selectors: Selectors) -> None:
    """Put each name in the nearest place that is clear of points, names and their lines."""
    size, pixels = min(float(axes.xaxis.label.get_fontsize()), 8), axes.figure.dpi / 72
    dots = axes.transData.transform(points[["x", "y"]].to_numpy())
    taken = [Bbox([dot - 3 * pixels, dot + 3 * pixels]) for dot in dots]
    lines: list[Path] = []
    # Those with the nearest neighbours have the least choice, and go first.
    gaps = np.sort(np.linalg.norm(dots[:, None] - dots, axis=2))[:, :4].sum(axis=1)
    for place in np.argsort(gaps, kind="stable"):
        (x, y, name), dot = points.iloc[place][["x", "y", "text"]], dots[place]
        own = selectors.roles[points.index[place]] == "user"
        text = axes.annotate(name, (x, y), (0, 0), textcoords="offset points", parse_math=False)
        text.set(size=size, color=ROLE_COLOURS["user"] if own else "#222222", in_layout=False)
        width, height = text.get_window_extent().size
        others, options = [box for box in taken if not box.contains(*dot)], []
        for side, rise in _PLACES:
            offset = side * (4.5 + 2 * abs(rise)), rise * size * 0.6
            end = dot + pixels * np.array(offset)
            box = Bbox.from_bounds(end[0] - width * (side < 0), end[1] - height / 2, width, height)
            line = Path([dot, end])
            covered = box.count_overlaps(taken) + 4 - axes.bbox.count_contains(box.corners())
            crossed = sum(line.intersects_bbox(other, filled=False) for other in others)
            crossed += sum(other.intersects_bbox(box, filled=False) for other in lines)
            options.append(((covered, crossed), offset, box, line))
            if not covered and not crossed:
                break
        _, offset, box, line = min(options, key=lambda option: option[0])
        taken.append(box.padded(pixels))
        # A line behind it would strike it through.
        text.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 0.3})
        text.set(position=offset, ha="left" if offset[0] > 0 else "right", va="center")
        if offset[1]:
            lines.append(line)
            look = {"arrowstyle": "-", "color": "#888888", "lw": 0.4, "shrinkA": 0, "shrinkB": 2}
            axes.annotate("", (x, y), offset, textcoords="offset points", arrowprops=look)


def _dot(role: str, marker: str = "") -> dict[str, Any]:
    colour, marker = ROLE_COLOURS[role], marker or ("D" if role == "user" else "o")
    face = "white" if role == "baseline" else colour
    return {"color": colour, "marker": marker, "mfc": face, "ms": 4.5, "linestyle": ""}


def _look(colour: str, lap: int, marker: str) -> dict[str, Any]:
    line = {"color": colour, "linestyle": _DASHES[lap % len(_DASHES)], "linewidth": 0.9}
    return line | {"marker": marker, "ms": 5.5, "mfc": colour, "mec": "white", "mew": 0.4}
