"""The kinds of panel in a dataset's figures."""

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from featforge._seeds import derive_seed
from featforge.reporting.labels import shortened
from featforge.reporting.style import Look

RED = "#D7191C"
# In columns, and as a share of the metric. The second is under a test row of the smaller datasets.
_JITTER = (0.25, 0.002)
_SMALLEST_TITLE = 0.75


def entitle(axes: Axes, index: int, name: str, detail: str, room: int) -> None:
    """Give a panel its letter and title. A long one is set smaller, and then its name is cut.

    `room` is how many characters fit at full size.
    """
    letter = f"({chr(ord('a') + index % 26) * (index // 26 + 1)}) "
    name = shortened(name, max(8, int(room / _SMALLEST_TITLE) - len(letter + detail)))
    title = letter + name + detail
    # With y given, Matplotlib doesn't measure the whole panel to place the title.
    axes.set_title(title, y=1, size=rcParams["font.size"] * min(1, room / len(title)))


def ranking(axes: Axes, curves: pd.DataFrame, looks: dict[str, Look]) -> None:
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
            axes.add_collection(
                LineCollection(lines, colors=look.colour, linewidths=0.4, alpha=alpha)
            )
        axes.plot(
            by_seed.mean(axis=1),
            color=RED if variant == "original" else look.colour,
            linewidth=1.2,
            marker=look.marker,
            markersize=2.8,
            markeredgewidth=0,
            markevery=0.15 if len(by_seed) > 1 else None,
            zorder=4 if variant == "original" else 3,
        )
    _finish(axes, "Top n columns")


def points(axes: Axes, scores: pd.DataFrame, looks: dict[str, Look]) -> None:
    """Draw accuracy against subset size, one jittered point per variant and seed."""
    few = scores["seed"].nunique() <= 10
    for variant, look in looks.items():
        rows = scores[scores["variant"] == variant].sort_values("seed")
        jitter = np.random.default_rng(derive_seed(0, "jitter", variant))
        shift = jitter.uniform(-1, 1, (len(rows), 2)) * _JITTER
        axes.plot(
            rows["n_selected"].to_numpy() + shift[:, 0],
            rows["accuracy"].to_numpy() * (1 + shift[:, 1]),
            linestyle="none",
            marker=look.marker,
            markersize=(4.6 if few else 3.4) * look.scale,
            markerfacecolor=look.colour,
            markeredgecolor="white",
            markeredgewidth=0.25,
            alpha=0.85,
            zorder=3 if variant == "original" else 2,
        )
    # Keep the jitter small, when every selection has one size.
    low, high = axes.get_xlim()
    axes.set_xlim(
        min(low, scores["n_selected"].min() - 0.9), max(high, scores["n_selected"].max() + 0.9)
    )
    _finish(axes, "Columns chosen")


def overview(axes: Axes, means: pd.DataFrame, looks: dict[str, Look]) -> None:
    """Draw a row of dots for each selector, from a table of selectors by variants."""
    rows = np.arange(len(means))
    for row in rows[::2]:
        axes.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
    axes.axvline(0, color="#555555", linewidth=0.6)
    step = min(0.25, 0.7 / len(looks))
    for i, (variant, look) in enumerate(looks.items()):
        axes.plot(
            means[variant].to_numpy(),
            rows + step * (i - (len(looks) - 1) / 2),
            linestyle="none",
            marker=look.marker,
            markersize=4 * look.scale,
            markeredgewidth=0,
            color=look.colour,
        )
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
