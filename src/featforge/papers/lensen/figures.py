"""The paper's figures: one for each dataset, its supplement, and the example mappings."""

import math
import os
import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from featforge.evaluation.verdicts.splits import finished
from featforge.papers.lensen import panels
from featforge.reporting import labels
from featforge.reporting.outputs import MAPPINGS, dataset_stems
from featforge.reporting.results import Results
from featforge.reporting.style import Look, Style, looks, save
from featforge.selection.catalogue import BUILT_IN


class Panel(NamedTuple):
    """A selector's points or, if a classifier is named, its ranking curves."""

    selector: str
    classifier: str | None = None


_PAPER = (Panel("ranking", "knn"), *map(Panel, ("tree", "sffs", "sfbs", "l1svc", "jmi")))
_ACROSS = 3


def draw_dataset(
    results: Results, dataset: str, folder: str | os.PathLike[str], style: Style
) -> None:
    """Save a dataset's figure and its supplement under `folder`/figures."""
    figures = dataset_figures(results, dataset, style)
    for figure, stem in zip(figures, dataset_stems(dataset), strict=True):
        save(figure, Path(folder, "figures", stem), style)


def dataset_figures(results: Results, dataset: str, style: Style) -> tuple[Figure, Figure]:
    """Build a dataset's figure and its supplement."""
    main, rest = choose_panels(results, dataset)
    with style.applied():
        return (
            _figure(results, dataset, main, style, supplement=False),
            _figure(results, dataset, rest, style, supplement=True),
        )


def choose_panels(results: Results, dataset: str) -> tuple[list[Panel], list[Panel]]:
    """Return the panels of the figure and of its supplement.

    The figure has the paper's six and one for each of the user's selectors. If that makes fewer
    than six, other selectors move up from the supplement.
    """
    selectors = results.selectors(dataset)
    curves = results.rows("curves", dataset)[["selector", "classifier"]].drop_duplicates()
    drawn = {Panel(*row) for row in curves.itertuples(index=False)}
    main = [panel for panel in _PAPER if panel.selector in selectors]
    main += [Panel(name) for name in selectors if name not in BUILT_IN]
    others = [Panel(name) for name in selectors if name != "ranking" and Panel(name) not in main]
    room = max(0, len(_PAPER) - len(main))
    rest = sorted(drawn - set(main), key=lambda panel: (selectors.index(panel.selector), panel))
    return main + others[:room], rest + others[room:]


def draw_mappings(folder: str | os.PathLike[str], style: Style) -> None:
    """Save Figure 1 under `folder`/figures."""
    save(mappings_figure(style), Path(folder, "figures", MAPPINGS), style)


def mappings_figure(style: Style) -> Figure:
    """Build Figure 1: mappings from a source to a created feature, and their gradients."""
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
        values.set(title="(a) Example mappings", xlabel="Source feature", ylabel="Created feature")
        gradients.set(title="(b) Their gradients", xlabel="Source feature", ylabel="Gradient")
        figure.legend(loc="outside lower center", ncols=len(mappings))
    return figure


def _figure(
    results: Results, dataset: str, chosen: list[Panel], style: Style, *, supplement: bool
) -> Figure:
    scores = results.rows("scores", dataset)
    variants = looks(results.variants(dataset))
    selectors = results.selectors(dataset)
    line = style.font_size * 1.3 / 72
    # About how many characters fit across the figure.
    characters = int(style.width * 72 / (0.58 * style.font_size))

    heading = f"{results.title(dataset)}{', supplement' if supplement else ''}"
    heading = f"{panels.shortened(heading, characters * 2 // 3)}: {labels.seed_count(scores)}"
    notes = [labels.shortfall(results, dataset), labels.gaps(results, dataset)]
    notes.append(labels.protocol(results, dataset))
    footer = [part for note in notes for part in textwrap.wrap(note, int(characters * 1.4))]
    entries = _legend(variants, chosen)
    legend_across = min(len(entries), max(1, characters // 19))
    legend_rows = math.ceil(len(entries) / max(1, legend_across))

    # In inches from the top: the heading and legend, rows of panels, the overview, the notes.
    rows = math.ceil(len(chosen) / _ACROSS)
    has_overview = supplement and any(variant != "original" for variant in variants)
    top, bottom = line * (2 + 1.1 * legend_rows), line * (0.5 + 0.85 * len(footer))
    grid = rows * (style.width * 0.2 + 4.5 * line)
    overview = line * (5 + len(selectors) * max(1.1, 0.25 * len(variants))) * has_overview
    height = top + max(grid + overview, 3 * line) + bottom
    figure = Figure((style.width, height))
    edge = 0.4 * line
    figure.text(
        edge / style.width,
        1 - edge / height,
        heading,
        va="top",
        size=style.font_size + 3,
    )
    if entries:
        figure.legend(
            list(entries.values()),
            list(entries),
            loc="upper left",
            bbox_to_anchor=(0, 1 - 1.5 * line / height),
            borderaxespad=0.2,
            ncols=legend_across,
            handletextpad=0.3,
            columnspacing=1.2,
        )
    figure.text(
        edge / style.width,
        edge / height,
        "\n".join(footer),
        va="bottom",
        color="#444444",
        size=style.font_size * 0.75,
    )

    def place(left: float, right: float, above: float, tall: float) -> Axes:
        """Add a panel, leaving room over it for a title and under it for an axis."""
        base = 1 - (above + tall - 2.9 * line) / height
        span = (right - left) / style.width
        return figure.add_axes((left / style.width, base, span, (tall - 4.5 * line) / height))

    # Placing panels by hand is several times quicker than a layout engine's measuring them.
    across = (style.width - 2 * line) / _ACROSS
    for i, panel in enumerate(chosen):
        row, column = divmod(i, _ACROSS)
        left = line + column * across
        axes = place(left + 2.8 * line, left + across, top + row * grid / rows, grid / rows)
        name, detail = _draw_panel(axes, results, dataset, panel, variants)
        panels.entitle(axes, i, name, detail)
        if column == 0:
            axes.set_ylabel(f"Test {labels.metric_title(results, dataset)}")
    if has_overview:
        names = [panels.shortened(labels.selector_title(s), characters // 4) for s in selectors]
        margin = line * (1 + 0.42 * max(map(len, names)))
        across = (style.width - margin) / _ACROSS
        lefts = margin + across * np.arange(_ACROSS)
        trio = [place(left, left + across - line, top + grid, overview) for left in lefts]
        _draw_overview(trio, results, dataset, variants, len(chosen))
        trio[0].set_yticks(range(len(names)), names)
    elif not chosen:
        figure.text(0.5, 0.5, "This run has nothing more to show.", ha="center")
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
    name = "Ranking" if panel.selector == "ranking" else labels.selector_title(panel.selector)
    detail = f", {labels.classifier_title(panel.classifier)}" if panel.classifier else ""
    if done.empty:
        skipped = panel.selector in labels.skipped(results, dataset)
        failed = labels.failures(rows)
        panels.notice(
            axes, f"Failed: {failed}" if failed else "Skipped" if skipped else "No result"
        )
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
    return name, f"{detail} ({labels.seed_count(done)})" if fewer else detail


def _draw_overview(
    trio: list[Axes], results: Results, dataset: str, variants: dict[str, Look], first: int
) -> None:
    scores = results.rows("scores", dataset)
    augmented = {name: look for name, look in variants.items() if name != "original"}
    done = pd.concat([finished(scores[scores["variant"] == name]) for name in augmented])
    measures = {
        "accuracy_change": (f"Change in {labels.metric_title(results, dataset)}", "the original"),
        "surplus_avoided": ("Surplus avoided", "random subsets"),
        "recovery_gain": ("Recovery gain", "random subsets"),
    }
    for i, (axes, measure) in enumerate(zip(trio, measures, strict=True)):
        means = done.groupby(["selector", "variant"])[measure].mean().unstack()
        means = means.reindex(index=results.selectors(dataset), columns=list(augmented))
        panels.overview(axes, means, augmented)
        title, baseline = measures[measure]
        panels.entitle(axes, first + i, title)
        axes.set_xlabel(f"Against {baseline}")
