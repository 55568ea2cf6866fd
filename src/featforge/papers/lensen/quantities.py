"""What the first paper's claims are about, each as one value for each seed of a run."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from featforge.reporting.results import Results

# Takes the results, a dataset and a variant, and returns one value per seed that has it.
Quantity = Callable[[Results, str, str], pd.Series]


def _of(results: Results, table: str, dataset: str, variant: str) -> pd.DataFrame:
    rows = results.rows(table, dataset)
    return rows[rows["variant"] == variant]


def score(
    measure: str, selectors: tuple[str, ...], results: Results, dataset: str, variant: str
) -> pd.Series:
    """Return a measure's mean over some selectors, with accuracy in percent."""
    rows = _of(results, "scores", dataset, variant)
    table = rows[rows["status"] == "ok"].pivot(index="seed", columns="selector", values=measure)
    scale = 100 if measure == "accuracy" else 1
    return scale * table.reindex(columns=list(selectors)).mean(axis=1, skipna=False)


def _curves(results: Results, dataset: str, variant: str) -> pd.DataFrame:
    rows = _of(results, "curves", dataset, variant)
    rows = rows[(rows["selector"] == "ranking") & (rows["classifier"] == "knn")]
    return 100 * rows.pivot(index="seed", columns="n", values="accuracy")


def top_accuracy(first: int, last: int, results: Results, dataset: str, variant: str) -> pd.Series:
    """Return KNN's accuracy on the ranking's top n columns, averaged over a range of n."""
    curves = _curves(results, dataset, variant).reindex(columns=range(first, last + 1))
    return curves.mean(axis=1, skipna=False)


def last_third(results: Results, dataset: str, variant: str) -> pd.Series:
    """Return what the last third of the ranking adds to KNN's accuracy."""
    curves = _curves(results, dataset, variant)
    if curves.empty:
        return pd.Series(dtype=float)
    width = curves.columns.max()
    return curves[width] - curves[round(2 * width / 3)]


def audited(measure: str, results: Results, dataset: str, variant: str) -> pd.Series:
    """Return the mean of one of the audit's measures over the created columns."""
    return _of(results, "audit", dataset, variant).groupby("seed")[measure].mean()


def doublings(results: Results, dataset: str, variant: str) -> pd.Series:
    """Return the base-2 logarithm of the seconds that making the table took."""
    seconds = _of(results, "generation", dataset, variant).set_index("seed")["seconds"]
    return np.log2(seconds[seconds > 0])
