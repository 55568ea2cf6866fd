"""The second paper's tables, with the paper's values beside ours."""

import pandas as pd

from featforge.data.catalogue import DATASETS
from featforge.evaluation.verdicts.statistics import corrected_t
from featforge.papers.bratu_potolea.names import FOLDS, LEARNERS, METHODS, SEARCHES
from featforge.papers.bratu_potolea.results import CombinedResults, paper_values
from featforge.reporting.formats import Output, ShownTable, number, with_interval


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
    return {
        name: Output(frame, [table._replace(stem=f"tables/{name}") for table in shown])
        for name, (frame, shown) in tables.items()
    }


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
            rows.append(
                {
                    "dataset": dataset,
                    "subset": subset,
                    "optimistic_accuracy": before[subset],
                    "optimistic_gain": before[subset] - before["initial"],
                    "nested_accuracy": folds[subset].mean(),
                    "nested_gain": gain.mean,
                    "nested_gain_low": gain.low,
                    "nested_gain_high": gain.high,
                }
            )
    frame = pd.DataFrame(rows)
    ours = _with_mean(frame.query("subset == 'combination'").set_index("dataset").iloc[:, 1:])
    ours.loc["Mean", ["nested_gain_low", "nested_gain_high"]] = float("nan")
    intervals = ours[["nested_gain", "nested_gain_low", "nested_gain_high"]].to_numpy()
    combination = pd.DataFrame(
        {
            "Optimistic accuracy": ours["optimistic_accuracy"],
            "Nested accuracy": ours["nested_accuracy"],
            "Optimistic gain": ours["optimistic_gain"].map(number, signed=True),
            "Nested gain": [with_interval(*row, signed=True) for row in intervals],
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
