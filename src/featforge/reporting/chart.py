"""The chart that opens a report, as a figure."""

from matplotlib.figure import Figure

from featforge.reporting import labels
from featforge.reporting.blocks import Chart
from featforge.reporting.formats import number
from featforge.reporting.labels import ROLE_COLOURS
from featforge.reporting.style import GRID, Style, sheet


def chart_figure(chart: Chart, style: Style, title: str = "") -> Figure:
    """Draw a dot and an interval for each row, with its name at the left and value at the right."""
    rows = list(chart.rows.itertuples(index=False))
    with style.applied():
        figure, body = sheet(style, style.line * (1.35 * len(rows) + 3.5), title, [chart.caption])
        axes = body.subplots()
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
        axes.set_yticks(range(len(rows)), [_name(r.title, r.role) for r in rows])
        values = axes.secondary_yaxis("right")
        texts = [f"{number(row.value, chart.decimals)}  {row.note}".strip() for row in rows]
        values.set_yticks(range(len(rows)), texts)
        for side in (axes, values):
            side.tick_params(axis="y", length=0, pad=6, labelsize=style.font_size)
            for label, row in zip(side.get_yticklabels(), rows, strict=True):
                if row.role != "built-in":
                    label.set(color=ROLE_COLOURS[row.role])
        axes.spines["left"].set_visible(False)
        values.spines["right"].set_visible(False)
        axes.grid(axis="x", color=GRID, linewidth=0.5)
        axes.set_axisbelow(True)
    return figure


def _name(title: str, role: str) -> str:
    suffix = {"user": labels.YOURS, "baseline": " (baseline)"}.get(role, "")
    return labels.shortened(title.removesuffix(suffix), 28) + suffix
