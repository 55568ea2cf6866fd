"""The paper's figures: one for each dataset, its supplement, and the example mappings."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from featforge._seeds import derive_seed
from featforge.evaluation.verdicts.splits import finished
from featforge.problems.tasks import MODEL_TITLES
from featforge.reporting import labels, notes
from featforge.reporting.results import DatasetResults
from featforge.reporting.style import Look, Style, blank, looks, notice, sheet


class Subplot(NamedTuple):
    """A selector's points or, if a classifier is named, its ranking curves."""

    selector: str
    classifier: str | None = None


_PAPER = (Subplot("ranking", "knn"), *map(Subplot, ("tree", "sffs", "sfbs", "l1svc", "jmi")))
_METHODS = ("gpmvrfc", "gprfc")
_ACROSS = 3


def dataset_figure(dataset: DatasetResults, style: Style, supplement: bool = False) -> Figure:
    """Build a dataset's figure, in the paper's layout and with the paper's series.

    Its `supplement` has the other panels and every selector's means, for all variants. If the
    figure leaves out a variant, its panels are drawn again there.
    """
    (chosen, rest), shown = choose_panels(dataset), _main_variants(dataset)
    if supplement:
        chosen, shown = rest if shown == dataset.variants else chosen + rest, dataset.variants
    variants = looks(shown)
    name = labels.shortened(dataset.title, style.characters // 2)
    seeds = notes.seed_count(dataset.scores)
    title = f"{name}{', supplement' if supplement else ''}: {seeds}"
    down = math.ceil(len(chosen) / _ACROSS)
    heights = [down * (style.width * 0.2 + 4.5 * style.line)] if chosen else []
    if has_overview := supplement and any(variant != "original" for variant in variants):
        rows = len(dataset.selectors.roles) * max(1.1, 0.25 * len(variants))
        heights.append(style.line * (5 + rows))
    if not heights:
        return blank(style, title, "This run has nothing more to show.")
    entries = _legend(variants, chosen)
    keys_across = max(1, min(len(entries), style.characters // 19))
    keys_height = style.line * 1.5 * math.ceil(len(entries) / keys_across)
    footer = [notes.of_variants([name]) for name in shown if name not in _METHODS]
    with sheet(style, sum(heights) + keys_height, title, footer + notes.footer(dataset)) as body:
        spacing = {"ncols": keys_across, "handletextpad": 0.3, "columnspacing": 1.2}
        body.legend(list(entries.values()), list(entries), loc="outside upper left", **spacing)
        parts = body.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
        grid = parts[0].add_gridspec(max(down, 1), _ACROSS)
        for i, panel in enumerate(chosen):
            axes = parts[0].add_subplot(grid[i])
            words = _draw_panel(axes, dataset, panel, variants)
            _set_title(axes, i, *words, room=style.characters // 4)
            if i % _ACROSS == 0:
                axes.set_ylabel(f"Test {dataset.metric.title}")
        if has_overview:
            _draw_overview(parts[-1], dataset, len(chosen), style)
    return body.figure


def _main_variants(dataset: DatasetResults) -> list[str]:
    """Return the original and the paper's two methods, or every variant if the run has neither."""
    if not any(name in _METHODS for name in dataset.variants):
        return dataset.variants
    return [name for name in dataset.variants if name in ("original", *_METHODS)]


def choose_panels(dataset: DatasetResults) -> tuple[list[Subplot], list[Subplot]]:
    """Return the panels of the figure and of its supplement.

    The figure has the paper's six and one for each of the user's selectors. If that makes fewer
    than six, other selectors move up from the supplement. That has the curves of the ranking and of
    the user's selectors; `reporting.real_labels` draws everyone's.
    """
    roles, users = dataset.selectors.roles, dataset.selectors.having("user")
    curves = dataset.rows("curves")[["selector", "classifier"]].drop_duplicates()
    drawn = {Subplot(*row) for row in curves.to_numpy() if row[0] in ("ranking", *users)}
    main = [panel for panel in _PAPER if roles.get(panel.selector) == "built-in"]
    main += map(Subplot, users)
    others = [Subplot(name) for name in roles if name != "ranking" and Subplot(name) not in main]
    room = max(0, len(_PAPER) - len(main))
    rest = sorted(drawn - set(main), key=lambda panel: (list(roles).index(panel.selector), panel))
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


def _legend(variants: dict[str, Look], chosen: list[Subplot]) -> dict[str, Line2D]:
    entries = {labels.variant_title(v): Line2D([], [], **variants[v].marks(5)) for v in variants}
    if "original" in variants and any(panel.classifier for panel in chosen):
        entries["Original, mean curve"] = Line2D([], [], color=RED, marker="o", ms=2.5)
    if "gpmvrfc" in variants and any(panel.classifier for panel in chosen):
        colour = variants["gpmvrfc"].colour
        entries["GPMVRFC, one seed"] = Line2D([], [], color=colour, linewidth=0.4, alpha=0.6)
    return entries


def _draw_panel(
    axes: Axes, dataset: DatasetResults, panel: Subplot, variants: dict[str, Look]
) -> tuple[str, str]:
    """Draw a panel, and return its selector's name and the rest of its title."""
    scores = dataset.scores
    rows = scores[(scores["selector"] == panel.selector) & scores["variant"].isin(variants)]
    done = rows[rows["status"] == "ok"]
    name = dataset.selectors.marked(panel.selector, 60)
    detail = f", {MODEL_TITLES.get(panel.classifier, panel.classifier)}" if panel.classifier else ""
    if done.empty:
        skipped, failed = panel.selector in dataset.skipped, notes.failures(rows)
        notice(axes, f"Failed: {failed}" if failed else "Skipped" if skipped else "No result", 24)
        return name, detail
    if panel.classifier:
        own = "selector == @panel.selector and classifier == @panel.classifier"
        curves = dataset.rows("curves").query(own)
        # The paper leaves GPRFC out of these, and its wide tables would squeeze the other curves.
        present = set(curves["variant"])
        shown = present - {"gprfc"} if "gpmvrfc" in present else present
        _draw_curves(axes, curves, {v: look for v, look in variants.items() if v in shown})
    else:
        _draw_points(axes, done, variants)
    fewer = done["seed"].nunique() < scores.loc[scores["status"] == "ok", "seed"].nunique()
    return name, f"{detail} ({notes.seed_count(done)})" if fewer else detail


def _draw_overview(part: SubFigure, dataset: DatasetResults, first: int, style: Style) -> None:
    trio, selectors = part.subplots(1, 3), list(dataset.selectors.roles)
    augmented = looks([name for name in dataset.variants if name != "original"])
    done = pd.concat([finished(dataset.rows("scores", name)) for name in augmented])
    measures = {
        "accuracy_change": (f"Change in {dataset.metric.title}", "the original"),
        "surplus_avoided": ("Surplus avoided", "random subsets"),
        "recovery_gain": ("Recovery gain", "random subsets"),
    }
    for i, (axes, measure) in enumerate(zip(trio, measures, strict=True)):
        means = done.groupby(["selector", "variant"])[measure].mean().unstack()
        means = means.reindex(index=selectors, columns=list(augmented))
        _draw_means(axes, means, augmented)
        title, baseline = measures[measure]
        _set_title(axes, first + i, title, "", room=style.characters // 5)
        axes.set_xlabel(f"Against {baseline}")
    names = [dataset.selectors.marked(name, style.characters // 4) for name in selectors]
    trio[0].set_yticks(range(len(names)), names)


# --- The kinds of panel ---

RED = "#D7191C"
# In columns, and as a share of the metric. The second is under a test row of the smaller datasets.
_JITTER = (0.25, 0.002)
_SMALLEST_TITLE = 0.75


def _set_title(axes: Axes, index: int, name: str, detail: str, room: int) -> None:
    """Give a panel its letter and title. A long one is set smaller, and then its name is cut.

    `room` is how many characters fit at full size.
    """
    letter = f"({chr(ord('a') + index % 26) * (index // 26 + 1)}) "
    name = labels.shortened(name, max(8, int(room / _SMALLEST_TITLE) - len(letter + detail)))
    title = letter + name + detail
    # With y given, Matplotlib doesn't measure the whole panel to place the title.
    axes.set_title(title, y=1, size=rcParams["font.size"] * min(1, room / len(title)))


def _draw_curves(axes: Axes, curves: pd.DataFrame, looks: dict[str, Look]) -> None:
    """Draw each variant's mean accuracy against n, the original's in red.

    As in the paper, GPMVRFC (or else the first variant) also has a faint line per seed.
    """
    augmented = [variant for variant in looks if variant != "original"]
    spread = "gpmvrfc" if "gpmvrfc" in looks else next(iter(augmented), None)
    for variant, look in looks.items():
        by_seed = curves[curves["variant"] == variant].pivot_table("accuracy", "n", "seed")
        by_seed = by_seed.dropna()  # an order may stop sooner in some seeds
        if variant == spread and by_seed.shape[1] > 1:
            lines = [np.column_stack([by_seed.index, by_seed[seed]]) for seed in by_seed]
            alpha = min(0.4, 1.1 / np.sqrt(len(lines)))
            axes.add_collection(LineCollection(lines, colors=look.colour, lw=0.4, alpha=alpha))
        every = 0.15 if len(by_seed) > 1 else None
        line = look.marks(2.8 / look.scale, ls="-", lw=1.2, markevery=every, zorder=3)
        if variant == "original":
            line.update(color=RED, zorder=4)
        axes.plot(by_seed.mean(axis=1), **line)
    _finish(axes, "Top n columns")


def _draw_points(axes: Axes, scores: pd.DataFrame, looks: dict[str, Look]) -> None:
    """Draw accuracy against subset size, one jittered point per variant and seed."""
    few = scores["seed"].nunique() <= 10
    for variant, look in looks.items():
        rows = scores[scores["variant"] == variant].sort_values("seed")
        jitter = np.random.default_rng(derive_seed(0, "jitter", variant))
        shift = jitter.uniform(-1, 1, (len(rows), 2)) * _JITTER
        x = rows["n_selected"].to_numpy() + shift[:, 0]
        y = rows["accuracy"].to_numpy() * (1 + shift[:, 1])
        marks = look.marks(4.6 if few else 3.4, mec="white", mew=0.25, alpha=0.85)
        axes.plot(x, y, zorder=3 if variant == "original" else 2, **marks)
    # Keep the jitter small, when every selection has one size.
    (low, high), sizes = axes.get_xlim(), scores["n_selected"]
    axes.set_xlim(min(low, sizes.min() - 0.9), max(high, sizes.max() + 0.9))
    _finish(axes, "Columns chosen")


def _draw_means(axes: Axes, means: pd.DataFrame, looks: dict[str, Look]) -> None:
    """Draw a row of dots for each selector, from a table of selectors by variants."""
    rows = np.arange(len(means))
    for row in rows[::2]:
        axes.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
    axes.axvline(0, color="#555555", linewidth=0.6)
    step = min(0.25, 0.7 / len(looks))
    for i, (variant, look) in enumerate(looks.items()):
        y = rows + step * (i - (len(looks) - 1) / 2)
        axes.plot(means[variant].to_numpy(), y, **look.marks(4))
    axes.set_ylim(len(means) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.set_yticks([])
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _finish(axes: Axes, label: str) -> None:
    axes.set_xlabel(label)
    low, high = axes.get_ylim()
    # A narrower range would magnify the jitter into a difference.
    spare = max(0, 0.03 * abs(high) - (high - low)) / 2
    axes.set_ylim(low - spare, high + spare)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.grid(axis="y", color="#E8E8E8", linewidth=0.5)
    axes.set_axisbelow(True)
