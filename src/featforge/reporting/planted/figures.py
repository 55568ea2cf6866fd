"""The figures of planted problems."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter
from matplotlib.transforms import Bbox

from featforge.reporting.chart import chart_figure
from featforge.reporting.labels import ROLE_COLOURS
from featforge.reporting.planted.answer import chart
from featforge.reporting.planted.tables import costs
from featforge.reporting.standings import Standings
from featforge.reporting.style import GRID, Style, blank, lay_out, sheet

NO_TWINS = "These problems have no twins, so the cost of redundancy was not measured."
# A logarithmic axis has no place for a time of 0.
_QUICKEST = 1e-4
# Where a point's name may go, in steps of a line of text, the nearest first.
_PLACES = [(side, rise) for rise in sorted(range(-9, 10), key=abs) for side in (-1, 1)]


def leaderboard_figure(planted: Standings, style: Style) -> Figure:
    """Draw the chart that opens the report."""
    return chart_figure(chart(planted), style)


def redundancy_figure(planted: Standings, style: Style) -> Figure:
    """Draw a line for each selector, from its score on the twins to its score on the problems."""
    rows = costs(planted).query("variant == 'all'").set_index("selector")
    rows = rows.loc[[name for name in planted.ranked if name in rows.index]]
    if rows.empty:
        return blank(style, "The cost of redundancy", NO_TWINS)
    with style.applied():
        figure, body = sheet(style, style.line * (1.25 * len(rows) + 5), "")
        axes = body.subplots()
        for place, (name, row) in enumerate(rows.iterrows()):
            colour = planted.cast.colour(name)
            axes.plot([row["twin_score"], row["score"]], [place] * 2, color=colour, lw=1.2)
            axes.plot(row["twin_score"], place, "o", color=colour, mfc="white", ms=5)
            axes.plot(row["score"], place, "o", color=colour, ms=4)
        axes.set_yticks(range(len(rows)), [planted.cast.marked(name) for name in rows.index])
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Mean score")
        axes.tick_params(axis="y", length=0, labelsize=style.font_size)
        axes.grid(color=GRID, linewidth=0.5)
        keys = [Line2D([], [], color="#444444", marker="o", ls="", mfc=f) for f in ("#444444", "w")]
        names = ["On the problem", "On its twin, without created columns"]
        body.legend(keys, names, loc="outside upper center", ncols=2)
    return figure


def time_figure(planted: Standings, style: Style) -> Figure:
    """Plot score against time, with a line through those that no quicker selector outscores."""
    board = planted.board.loc[planted.ranked].query("failed < problems").dropna(subset="seconds")
    if board.empty:
        return blank(style, "Score against time", "No selector finished a problem.")
    board = board.assign(seconds=board["seconds"].clip(lower=_QUICKEST))
    by_time = board.sort_values(["seconds", "score"], ascending=[True, False], kind="stable")
    with style.applied():
        figure, body = sheet(style, style.width * (0.52 if len(board) > 8 else 0.36), "")
        axes = body.subplots()
        axes.step(by_time["seconds"], by_time["score"].cummax(), where="post", c="#B8C0CA", lw=1)
        for row in board.itertuples():
            marker = "D" if row.role == "user" else "o"
            axes.plot(row.seconds, row.score, marker, color=ROLE_COLOURS[row.role], ms=4)
        axes.set(xscale="log", xlabel="Mean seconds for a problem", ylabel="Mean score")
        seconds = np.log10(board["seconds"])
        spare = max(0.6, 0.18 * np.ptp(seconds))
        axes.set_xlim(10 ** (seconds.min() - spare), 10 ** (seconds.max() + spare))
        axes.margins(y=0.1)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(color=GRID, linewidth=0.5)
        lay_out(figure, style)
        points = {name: (row["seconds"], row["score"]) for name, row in board.iterrows()}
        _name_points(axes, points, planted, style)
    return figure


def _name_points(
    axes: Axes, points: dict[str, tuple[float, float]], planted: Standings, style: Style
) -> None:
    """Put each name in the nearest place that covers no point and no other name."""
    size = style.font_size - 1
    pixels = axes.transData.transform(list(points.values()))
    taken = [Bbox([point - 3, point + 3]) for point in pixels]
    for name, point in points.items():
        colour = ROLE_COLOURS["user"] if planted.cast.roles[name] == "user" else "#222222"
        text = axes.annotate(
            planted.cast.marked(name), point, (0, 0), textcoords="offset points", va="center"
        )
        text.set(size=size, color=colour)
        for side, rise in _PLACES:
            offset = (side * (5 + 2 * abs(rise)), rise * size * 0.6)
            text.set(position=offset, ha="left" if side > 0 else "right")
            box = text.get_window_extent()
            if axes.bbox.count_contains(box.corners()) == 4 and not box.count_overlaps(taken):
                break
        taken.append(box)
        if abs(rise) > 1:
            line = {"arrowstyle": "-", "color": "#888888", "lw": 0.4, "shrinkA": 0, "shrinkB": 2}
            axes.annotate("", point, offset, textcoords="offset points", arrowprops=line)


FIGURES: dict[str, Callable[[Standings, Style], Figure]] = {
    "leaderboard": leaderboard_figure,
    "redundancy": redundancy_figure,
    "time": time_figure,
}
