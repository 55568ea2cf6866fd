"""What the second paper adds to a results folder and its report, from `combined/` alone."""

import os
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from featforge.data.catalogue import DATASETS
from featforge.evaluation.verdicts.statistics import corrected_t
from featforge.papers import bratu_potolea
from featforge.papers.bratu_potolea import FOLDS, LEARNERS, METHODS, SEARCHES, WORTHS
from featforge.papers.bratu_potolea.results import CombinedResults, paper_values
from featforge.reporting.blocks import Block, Chapter, Picture, Section
from featforge.reporting.export import write_table
from featforge.reporting.formats import Output, ShownTable, number, with_interval
from featforge.reporting.style import Style, save

Folder = str | os.PathLike[str]


def write_tables(folder: Folder) -> None:
    """Write `tables/combined_*`, if the folder has results for them."""
    results = CombinedResults.load(folder)
    if not results.settings:
        return
    tables = combined_tables(results)
    for name, table in tables.items():
        write_table(table, Path(folder, "tables", name))
    # A learner or the nested estimate may have left the config since these were written.
    for path in map(Path, bratu_potolea.combined_table_files(LEARNERS, nested=True)):
        if path.stem not in tables:
            Path(folder, path).unlink(missing_ok=True)


def draw_worths(folder: Folder, style: Style) -> None:
    """Draw `figures/combined_worths.*`, if the folder has results for it."""
    if (results := CombinedResults.load(folder)).settings:
        save(worths_figure(results, style), Path(folder, WORTHS), style)


def chapter(folder: Folder | None) -> Chapter:
    """Return what the page says of this paper, if it was run. Its files have rules of their own."""
    results = CombinedResults.load(folder)
    if not results.settings:
        return Chapter()
    tables = {name: table.shown for name, table in combined_tables(results).items()}
    first = [f"combined_{name}" for name in ("table6", "nested", "stability")]
    combination = [table for name in first for table in tables.pop(name, [])]
    blocks: list[Block] = [
        "In Bratu and Potolea's method, four searches select columns for the decision tree "
        "C4.5: greedy forward (gsf) and backward (gsb), and best-first forward (bfs) and in "
        "both directions (bfs_bid). A column's worth is the share of folds in which a search "
        "chose it. The combination averages the worths of the first three searches, and keeps "
        "the columns above the mean.",
        Picture("Each column's worth, by search.", partial(worths_figure, results), WORTHS),
        Section("The combination", combination, folded=True),
        Section("Each search with each learner", list(chain(*tables.values())), folded=True),
    ]
    return Chapter(sections=[Section("The second paper's tables", blocks)])


# --- The tables, with the paper's values beside ours ---


def combined_tables(results: CombinedResults) -> dict[str, Output]:
    """Return the tables that the results allow, by file name."""
    tables = {
        f"combined_table{place}": _beside_paper(results, place, learner, SEARCHES)
        for place, learner in enumerate(LEARNERS, start=1)
        if not results.accuracy("paper", learner).empty
    }
    tables["combined_table6"] = _beside_paper(results, 6, "c45", ("combination",))
    if not results.accuracy("nested").empty:
        tables |= {"combined_nested": _nested(results), "combined_stability": _stability(results)}
    return {name: table.at(f"tables/{name}") for name, table in tables.items()}


def stated(results: CombinedResults, setting: str) -> str:
    """Return a setting as text; datasets that were run apart may differ in it."""
    values = sorted({settings[setting] for settings in results.settings.values()})
    return " or ".join(map(str, values))


def _beside_paper(
    results: CombinedResults, place: int, learner: str, methods: tuple[str, ...]
) -> Output:
    subsets = ["initial", *methods]
    frame = results.accuracy("paper", learner)[subsets].stack().to_frame("accuracy")
    paper = paper_values()
    frame["paper_accuracy"] = paper[learner]
    frame["size"], frame["paper_size"] = results.sizes("paper").stack(), paper["size"]
    gap = (frame["accuracy"] - frame["paper_accuracy"]).drop("initial", level="subset").abs()

    def pairs(measure: str, decimals: int) -> pd.DataFrame:
        ours, theirs = (
            frame[name].map(number, decimals=decimals) for name in (measure, f"paper_{measure}")
        )
        return _titled((ours + " (" + theirs + ")").unstack()[subsets])

    title = LEARNERS[learner].title + (" (a reconstruction)" if learner in ("dst", "pane") else "")
    caption = (
        f"The second paper's Table {place}: percent accuracy of {title}, with the paper's in "
        f"brackets. Columns are selected with C4.5 on all rows (seed {stated(results, 'seed')}), "
        f"so these {stated(results, 'repeats')} x {FOLDS}-fold estimates are optimistic. On the "
        f"selected subsets, the gap from the paper is {gap.mean():.2f} points on average and "
        f"{gap.max():.2f} at most."
    )
    shown = [ShownTable(caption, pairs("accuracy", 2))]
    if learner == "c45":
        caption = f"The second paper's Table {place}: columns kept, with the paper's in brackets."
        note = " Its 17 for Labor counts the class." if "labor" in results.settings else ""
        shown.append(ShownTable(caption + note, pairs("size", 0)))
    return Output(frame.reset_index(), shown)


def _nested(results: CombinedResults) -> Output:
    optimistic, rows = results.accuracy("paper"), []
    for dataset, folds in results.trials("nested").groupby("dataset"):
        before = optimistic.loc[dataset]
        for subset in METHODS:
            gain = corrected_t(folds[subset] - folds["initial"], test_ratio=1 / (FOLDS - 1))
            flattered = before[subset], before[subset] - before["initial"]
            rows.append((dataset, subset, *flattered, folds[subset].mean(), *gain[:3]))
    nested = ["nested_gain", "nested_gain_low", "nested_gain_high"]
    names = ["optimistic_accuracy", "optimistic_gain", "nested_accuracy", *nested]
    frame = pd.DataFrame(rows, columns=["dataset", "subset", *names])
    ours = _with_mean(frame.query("subset == 'combination'").set_index("dataset").iloc[:, 1:])
    ours.loc["Mean", nested[1:]] = float("nan")
    combination = pd.DataFrame(
        {
            "Optimistic accuracy": ours["optimistic_accuracy"],
            "Nested accuracy": ours["nested_accuracy"],
            "Optimistic gain": ours["optimistic_gain"].map(number, signed=True),
            "Nested gain": [with_interval(*row, signed=True) for row in ours[nested].to_numpy()],
        }
    )
    gains = _with_mean(frame.pivot(index="dataset", columns="subset", values="nested_gain"))
    captions = (
        "C4.5 on the combination's columns, in percent. The optimistic estimate selects on all "
        "rows, as the paper does. The nested one selects inside each training set of one "
        f"{FOLDS}-fold split (seed {stated(results, 'seed')}). A gain is over all columns on the "
        "same folds, with its 95% corrected t interval.",
        "C4.5's nested gain over all columns with each method, in points.",
    )
    shown = (combination, gains[list(METHODS)].map(number, signed=True))
    return Output(frame, [ShownTable(c, _titled(f)) for c, f in zip(captions, shown, strict=True)])


def _stability(results: CombinedResults) -> Output:
    table = results.stability()
    caption = (
        f"Nogueira's stability of each method's final subset over the {FOLDS} nested training "
        f"sets (seed {stated(results, 'seed')}): 1 if it never changes, 0 for random subsets."
    )
    shown = ShownTable(caption, _titled(_with_mean(table)))
    return Output(table.reset_index(names="dataset"), [shown])


def _with_mean(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([frame, frame.mean().to_frame("Mean").T])


def _titled(frame: pd.DataFrame) -> pd.DataFrame:
    titles = {name: dataset.title for name, dataset in DATASETS.items()}
    headings = {"initial": "All columns", "combination": "Combination"}
    return frame.rename(index=titles, columns=headings).reset_index(names="Dataset")


# --- The heat map of worths ---


def worths_figure(results: CombinedResults, style: Style) -> Figure:
    """Draw a panel per dataset, with a row per method and a dot on each column that it keeps."""
    datasets = list(results.selections.query("protocol == 'paper'").groupby("dataset"))
    across = min(len(datasets), 3)
    down = -(-len(datasets) // across)
    with style.applied():
        height = style.font_size / 8 * (1.3 * down + 0.8)
        figure = Figure(figsize=(style.width, height), layout="constrained")
        panels = [figure.add_subplot(down, across, place + 1) for place in range(len(datasets))]
        for place, (panel, (name, rows)) in enumerate(zip(panels, datasets, strict=True)):
            by_method = [rows[rows["subset"] == method] for method in METHODS]
            worths = np.array([part["worth"] for part in by_method])
            kept = np.array([part["selected"] for part in by_method])
            edges = np.arange(worths.shape[1] + 1) + 0.5, np.arange(len(METHODS) + 1) - 0.5
            mesh = panel.pcolormesh(*edges, worths, cmap="Blues", clim=(0, 1), ec="white", lw=0.3)
            method, column = kept.nonzero()
            panel.scatter(column + 1, method, s=9, c="white", edgecolors="black", linewidths=0.5)
            panel.axhline(len(METHODS) - 1.5, color="white", lw=2)
            panel.set(title=DATASETS[name].title, ylim=(len(METHODS) - 0.5, -0.5))
            panel.set_xticks(range(1, worths.shape[1] + 1, 1 if worths.shape[1] < 10 else 2))
            panel.set_yticks(range(len(METHODS)), METHODS)
            panel.tick_params(length=0, labelleft=place % across == 0)
            panel.spines[:].set_visible(False)
            if place + across >= len(datasets):
                panel.set_xlabel("Column, in the file's order")
        label = (
            f"Worth: the share of {FOLDS} folds that chose the column "
            f"(seed {stated(results, 'seed')}). A dot marks a column that is kept."
        )
        size: dict[str, Any] = {"shrink": 0.5, "aspect": 40, "pad": 0.08 / down}
        figure.colorbar(mesh, ax=panels, location="bottom", label=label, **size)
    return figure
