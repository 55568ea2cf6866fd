"""The paper's figures: one for each dataset, its supplement, and the example mappings."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from featforge.evaluation.verdicts.splits import finished
from featforge.papers.lensen import panels
from featforge.problems.tasks import MODEL_TITLES
from featforge.reporting import labels
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.results import Results
from featforge.reporting.style import Look, Style, blank, looks, notice, sheet


class Panel(NamedTuple):
    """A selector's points or, if a classifier is named, its ranking curves."""

    selector: str
    classifier: str | None = None


_PAPER = (Panel("ranking", "knn"), *map(Panel, ("tree", "sffs", "sfbs", "l1svc", "jmi")))
_ACROSS = 3


def main_figure(results: Results, dataset: str, style: Style) -> Figure:
    """Build a dataset's figure, in the paper's layout."""
    return _figure(results, dataset, choose_panels(results, dataset)[0], style, supplement=False)


def supplement_figure(results: Results, dataset: str, style: Style) -> Figure:
    """Build the figure of a dataset's other panels, and of every selector's means."""
    return _figure(results, dataset, choose_panels(results, dataset)[1], style, supplement=True)


def choose_panels(results: Results, dataset: str) -> tuple[list[Panel], list[Panel]]:
    """Return the panels of the figure and of its supplement.

    The figure has the paper's six and one for each of the user's selectors. If that makes fewer
    than six, other selectors move up from the supplement. That has the curves of the ranking and of
    the user's selectors; `reporting.real.curves` draws everyone's.
    """
    cast = Cast.of(results, dataset)
    selectors, users = list(cast.roles), cast.having("user")
    curves = results.rows("curves", dataset)[["selector", "classifier"]].drop_duplicates()
    drawn = {Panel(*row) for row in curves.itertuples(index=False) if row[0] in ("ranking", *users)}
    main = [panel for panel in _PAPER if cast.roles.get(panel.selector) == "built-in"]
    main += map(Panel, users)
    others = [Panel(name) for name in selectors if name != "ranking" and Panel(name) not in main]
    room = max(0, len(_PAPER) - len(main))
    rest = sorted(drawn - set(main), key=lambda panel: (selectors.index(panel.selector), panel))
    return main + others[:room], rest + others[room:]


def mappings_figure(style: Style) -> Figure:
    """Build Figure 1: mappings from a source to a created column, and their gradients."""
    x = np.linspace(0, 1, 401)
    sine = 0.5 + 0.5 * np.sin(2 * np.pi * x)
    polynomial = x**3
    # As the paper describes it: the sine on one half, the polynomial's gradient on the other.
    piecewise = np.where(x < 0.5, sine, np.where(x > 0.5, polynomial - 0.125, np.nan))
    mappings = {
        "Linear": (0.6 * x + 0.1, "#0B63B6", "-"),
        "Linear, shifted": (0.6 * x + 0.35, "#56B4E9", (0, (4, 2))),
        "Sine": (sine, "#E68A00", "-"),
        "Polynomial": (polynomial, "#009E73", (0, (6, 1.5, 1, 1.5))),
        "Piecewise": (piecewise, "#111111", (0, (1, 1.5))),
    }
    with style.applied():
        figure = Figure((style.width, style.width * 0.36), layout="constrained")
        values, gradients = figure.subplots(1, 2)
        for name, (y, colour, dashes) in mappings.items():
            values.plot(x, y, color=colour, linestyle=dashes, label=name)
            gradients.plot(x, np.gradient(y, x), color=colour, linestyle=dashes)
        values.set(title="(a) Example mappings", xlabel="Source", ylabel="Created column")
        gradients.set(title="(b) Their gradients", xlabel="Source", ylabel="Gradient")
        figure.legend(loc="outside lower center", ncols=len(mappings))
    return figure


def _figure(
    results: Results, dataset: str, chosen: list[Panel], style: Style, *, supplement: bool
) -> Figure:
    variants = looks(results.variants(dataset))
    name = labels.shortened(results.title(dataset), style.characters // 2)
    seeds = context.seed_count(results.rows("scores", dataset))
    title = f"{name}{', supplement' if supplement else ''}: {seeds}"
    down = math.ceil(len(chosen) / _ACROSS)
    heights = [down * (style.width * 0.2 + 4.5 * style.line)] if chosen else []
    if has_overview := supplement and any(variant != "original" for variant in variants):
        rows = len(results.selectors(dataset)) * max(1.1, 0.25 * len(variants))
        heights.append(style.line * (5 + rows))
    if not heights:
        return blank(style, title, "This run has nothing more to show.")
    entries = _legend(variants, chosen)
    keys_across = max(1, min(len(entries), style.characters // 19))
    keys_height = style.line * 1.5 * math.ceil(len(entries) / keys_across)
    with style.applied():
        notes = context.footer(results, dataset)
        figure, body = sheet(style, sum(heights) + keys_height, title, notes)
        spacing = {"ncols": keys_across, "handletextpad": 0.3, "columnspacing": 1.2}
        body.legend(list(entries.values()), list(entries), loc="outside upper left", **spacing)
        parts = body.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
        grid = parts[0].add_gridspec(max(down, 1), _ACROSS)
        for i, panel in enumerate(chosen):
            axes = parts[0].add_subplot(grid[i])
            words = _draw_panel(axes, results, dataset, panel, variants)
            panels.entitle(axes, i, *words, room=style.characters // 4)
            if i % _ACROSS == 0:
                axes.set_ylabel(f"Test {context.metric_title(results, dataset)}")
        if has_overview:
            _draw_overview(parts[-1], results, dataset, len(chosen), style)
    return figure


def _legend(variants: dict[str, Look], chosen: list[Panel]) -> dict[str, Line2D]:
    entries = {
        labels.variant_title(name): Line2D(
            [], [], color=look.colour, marker=look.marker, ms=5 * look.scale, mew=0, ls="none"
        )
        for name, look in variants.items()
    }
    if "original" in variants and any(panel.classifier for panel in chosen):
        entries["Original, mean curve"] = Line2D([], [], color=panels.RED, marker="o", ms=2.5)
    return entries


def _draw_panel(
    axes: Axes, results: Results, dataset: str, panel: Panel, variants: dict[str, Look]
) -> tuple[str, str]:
    """Draw a panel, and return its selector's name and the rest of its title."""
    scores = results.rows("scores", dataset)
    rows = scores[scores["selector"] == panel.selector]
    done = rows[rows["status"] == "ok"]
    name = Cast.of(results, dataset).marked(panel.selector, 60)
    detail = f", {MODEL_TITLES.get(panel.classifier, panel.classifier)}" if panel.classifier else ""
    if done.empty:
        skipped = panel.selector in context.skipped(results, dataset)
        failed = context.failures(rows)
        notice(axes, f"Failed: {failed}" if failed else "Skipped" if skipped else "No result", 24)
        return name, detail
    if panel.classifier:
        curves = results.rows("curves", dataset)
        curves = curves[
            (curves["selector"] == panel.selector) & (curves["classifier"] == panel.classifier)
        ]
        # The paper leaves GPRFC out of these, and its wide tables would squeeze the other curves.
        present = set(curves["variant"])
        shown = present - {"gprfc"} if "gpmvrfc" in present else present
        panels.ranking(axes, curves, {v: look for v, look in variants.items() if v in shown})
    else:
        panels.points(axes, done, variants)
    fewer = done["seed"].nunique() < scores.loc[scores["status"] == "ok", "seed"].nunique()
    return name, f"{detail} ({context.seed_count(done)})" if fewer else detail


def _draw_overview(
    part: SubFigure, results: Results, dataset: str, first: int, style: Style
) -> None:
    trio, cast = part.subplots(1, 3), Cast.of(results, dataset)
    variants = looks(results.variants(dataset))
    scores = results.rows("scores", dataset)
    augmented = {name: look for name, look in variants.items() if name != "original"}
    done = pd.concat([finished(scores[scores["variant"] == name]) for name in augmented])
    measures = {
        "accuracy_change": (f"Change in {context.metric_title(results, dataset)}", "the original"),
        "surplus_avoided": ("Surplus avoided", "random subsets"),
        "recovery_gain": ("Recovery gain", "random subsets"),
    }
    for i, (axes, measure) in enumerate(zip(trio, measures, strict=True)):
        means = done.groupby(["selector", "variant"])[measure].mean().unstack()
        means = means.reindex(index=results.selectors(dataset), columns=list(augmented))
        panels.overview(axes, means, augmented)
        title, baseline = measures[measure]
        panels.entitle(axes, first + i, title, "", room=style.characters // 5)
        axes.set_xlabel(f"Against {baseline}")
    names = [cast.marked(name, style.characters // 4) for name in results.selectors(dataset)]
    trio[0].set_yticks(range(len(names)), names)
