"""Scores along one quantity: a challenge's levels, a dial, a selector's own setting, or k."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from featforge.reporting import labels
from featforge.reporting.blocks import Block, Draw, Picture, Section
from featforge.reporting.chart import Looks, add_legend, draw_lines, legend_height, selector_looks
from featforge.reporting.formats import Output, ShownTable, intervals
from featforge.reporting.labels import Cast
from featforge.reporting.standings import Standings
from featforge.reporting.style import Style, sheet

# More lines than this can't be told apart, and their bands hide each other.
_MOST_LINES = 7
_HOW = "A band is the mean's 95% interval."
_FAINT = f"{_MOST_LINES} selectors are named, the user's and then the best. The rest are grey."


class Trend(NamedTuple):
    """One panel of lines."""

    #: What a user calls the quantity.
    name: str
    title: str
    #: selector, x, score, low and high.
    rows: pd.DataFrame
    x_axis: str
    y_axis: str = "Mean score"
    #: The label of each x, unless any whole number will do.
    ticks: Mapping[float, str] = {}


def placed(rows: pd.DataFrame, values: pd.Series) -> tuple[pd.DataFrame, dict[float, str]]:
    """Give some rows an `x` and its ticks: their values if these are numbers, or else places."""
    texts = values.map(lambda value: f"{value:g}" if isinstance(value, float) else str(value))
    x = pd.to_numeric(texts, errors="coerce").replace([math.inf, -math.inf], math.nan)
    if x.isna().any():
        x = pd.Series(pd.factorize(texts)[0], index=rows.index)
    return rows.assign(x=x), dict(sorted(zip(x, texts, strict=True)))


def setting_trends(standings: Standings, y_axis: str = "Mean score") -> Iterator[Trend]:
    """Yield a trend for each of the selectors' own settings that was swept."""
    if "param" not in standings.rows:
        return
    swept = standings.rows[["selector", "param_of", "param", "param_value"]].dropna()
    swept = swept[swept["param"] != ""].drop_duplicates("selector")
    swept = swept.join(standings.board[["score", "low", "high"]], on="selector")
    for name, own in swept.groupby("param", sort=False):
        rows = own[["param_of", "score", "low", "high"]].rename(columns={"param_of": "selector"})
        if own["param_value"].nunique() > 1:
            rows, ticks = placed(rows, own["param_value"])
            yield Trend(name, f"The setting {name}", rows, name, y_axis, ticks)


def cast_of(trends: Sequence[Trend], standings: Standings) -> Cast:
    """Return the selectors of some trends, best first. A swept one goes by its own name."""
    present = {name for trend in trends for name in trend.rows["selector"]}
    rows = standings.rows
    swept = dict(zip(rows["selector"], rows.get("param_of", rows["selector"]), strict=True))
    roles = {
        name: role
        for selector, role in standings.cast.roles.items()
        for name in (selector, swept[selector])
        if name in present
    }
    return Cast(roles, standings.cast.own_size)


def highlights(cast: Cast) -> Looks:
    """Return the looks of the selectors that a figure names: all, or the user's and the best."""
    names = [*cast.having("user"), *cast.having("built-in", "rival")]
    return selector_looks(cast, [*names[:_MOST_LINES], *cast.having("baseline")])


def draw_trend(axes: Axes, trend: Trend, looks: Looks) -> None:
    """Draw one panel."""
    draw_lines(axes, trend.rows, "x", looks)
    axes.set_xlabel(trend.x_axis, parse_math=False)
    axes.set_ylabel(trend.y_axis)
    if not trend.ticks:
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
        return
    least = min(filter(None, trend.ticks), default=0)
    if 0 < 8 * least <= max(trend.ticks):
        # Logarithmic, but with a place for 0.
        axes.set_xscale("symlog", linthresh=least, linscale=0.5)
        axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(list(trend.ticks), list(trend.ticks.values()), parse_math=False)
    axes.margins(x=0.12)


def trends_figure(trends: Sequence[Trend], standings: Standings, style: Style) -> Figure:
    """Draw a panel for each trend."""
    cast = cast_of(trends, standings)
    looks, across = highlights(cast), 2 if len(trends) == 4 else min(len(trends), 3)
    down = math.ceil(len(trends) / across)
    height = down * style.width * (0.4 if across == 1 else 0.3) + legend_height(looks, cast, style)
    with style.applied():
        figure, body = sheet(style, height, "")
        grid = body.add_gridspec(down, across)
        for place, trend in enumerate(trends):
            axes = body.add_subplot(grid[place])
            draw_trend(axes, trend, looks)
            axes.set_title(labels.shortened(trend.title, style.characters // across - 6))
            if trend.y_axis == "Mean score":
                axes.set_ylim(-0.02, 1.02)
            if place % across:
                axes.set_ylabel("")
        add_legend(body, looks, cast, style)
    return figure


def _table(trends: Sequence[Trend], standings: Standings, stem: str, decimals: int) -> Output:
    """Return the numbers of `trends_figure`, with a table for each panel."""
    cast, frames, tables = cast_of(trends, standings), [], []
    for trend in trends:
        at = [trend.ticks.get(x, f"{x:g}").replace("\n", " ") for x in trend.rows["x"]]
        rows = trend.rows.assign(along=trend.name, panel=trend.title, at=at).sort_values(
            "x", kind="stable"
        )
        first = ["along", "panel", "at", "selector"]
        frames.append(rows[[*first, *trend.rows.columns.drop(["selector", "x"])]])
        cells = intervals(rows, decimals)
        wide = rows.assign(cell=cells).pivot(index="selector", columns="at", values="cell")
        order = [selector for selector in cast.roles if selector in wide.index]
        shown = wide.loc[order, rows["at"].unique()].reset_index(drop=True)
        shown.insert(0, "Selector", pd.Series(map(cast.title, order)), allow_duplicates=True)
        text = f"{trend.title}. {trend.y_axis} with its 95% interval, by {trend.x_axis or 'level'}."
        roles = [cast.roles[selector] for selector in order]
        tables.append(ShownTable(text, shown, decimals, stem, roles))
    return Output(pd.concat(frames, ignore_index=True), tables)


class TrendFiles(NamedTuple):
    """Some trends as a figure and a table of one `name`. With no trends there is neither."""

    name: str
    trends: Sequence[Trend]
    standings: Standings
    decimals: int = 2

    def figures(self) -> dict[str, Draw]:
        """Return the figure, by stem."""
        draw = partial(trends_figure, self.trends, self.standings)
        return {f"figures/{self.standings.prefix}{self.name}": draw} if self.trends else {}

    def tables(self) -> dict[str, Output]:
        """Return the table, by stem."""
        stem = f"tables/{self.standings.prefix}{self.name}"
        return (
            {stem: _table(self.trends, self.standings, stem, self.decimals)} if self.trends else {}
        )

    def blocks(self) -> list[Block]:
        """Return the figure, and under it the folded tables."""
        crowded = len(cast_of(self.trends, self.standings).having(*labels.RANKED)) > _MOST_LINES
        caption = labels.sentences([_HOW, _FAINT * crowded])
        return [
            *(Picture(caption, draw, stem) for stem, draw in self.figures().items()),
            *(Section("The numbers", each.shown, folded=True) for each in self.tables().values()),
        ]
