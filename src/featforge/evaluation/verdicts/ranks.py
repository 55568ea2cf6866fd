"""Mean ranks across datasets, and stability across seeds."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from featforge.evaluation.verdicts.splits import OVER_CHANCE, beats_chance, finished, judged
from featforge.evaluation.verdicts.statistics import MIN_SEEDS, stability


def mean_ranks(
    scores: pd.DataFrame,
    measure: str,
    test_ratios: Mapping[str, float],
    metrics: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Rank the selectors on each dataset, 1 being best, and average the ranks.

    Ranks compare only within one field, so a selector that lacks a dataset is not ranked. On a
    redundancy measure, every selector that doesn't beat chance takes the last rank.

    Parameters
    ----------
    scores : DataFrame
        The rows of scores.csv for one variant.
    measure : str
        One of `splits.judged`.
    test_ratios : mapping
        Each dataset's test rows over training rows.
    metrics : mapping, optional
        Each dataset's metric, which says whether high or low is best. By default, accuracy.

    Returns
    -------
    DataFrame
        `selector`, `mean_rank`, and the number of `datasets` behind it; empty if no dataset has
        the measure.
    """
    fewest = MIN_SEEDS if measure in OVER_CHANCE else 1
    done = {name: finished(rows) for name, rows in scores.groupby("dataset", sort=False)}
    done = {
        name: rows
        for name, rows in done.items()
        if rows.loc[rows[measure].notna(), "seed"].nunique() >= fewest
    }
    selectors = list(scores["selector"].unique()) if done else []
    field = [s for s in selectors if all((rows["selector"] == s).any() for rows in done.values())]
    ranks = []
    for name, rows in done.items():
        rows = rows[rows["selector"].isin(field)]
        # Failing on the hard seeds must not lift a selector's mean.
        rows = rows[rows.groupby("seed")["selector"].transform("size") == len(field)]
        if rows["seed"].nunique() < fewest:
            continue
        means = rows.groupby("selector")[measure].mean().round(12)
        if measure in OVER_CHANCE:
            for selector, own in rows.groupby("selector"):
                if not beats_chance(own, measure, test_ratios[name]):
                    means[selector] = math.nan
        better = judged((metrics or {}).get(name, "accuracy"))[measure].better
        ranks.append(means.rank(ascending=better == "lower").fillna(len(field)))
    table = pd.DataFrame(ranks, columns=selectors, dtype=float)
    return pd.DataFrame(
        {"selector": selectors, "mean_rank": table.mean().array, "datasets": table.count().array}
    )


def group_stability(selections: pd.DataFrame, seeds: pd.Series, n_groups: int) -> float:
    """Return Nogueira's stability of the groups that one selector chose.

    A group counts as chosen if any of its columns is. Repeats of one seed share its split, so the
    measure is taken across seeds for each repeat, and then averaged.

    Parameters
    ----------
    selections : DataFrame
        The rows of selections.csv for one dataset, variant and selector.
    seeds : Series
        The seeds that finished, including any in which nothing was chosen.
    n_groups : int
        How many groups the variant has.
    """
    rows = pd.Index(seeds).get_indexer(selections["seed"])
    repeats, repeat_names = pd.factorize(selections["repeat"])
    groups, group_names = pd.factorize(selections["group"])
    if n_groups < len(group_names):
        return math.nan
    chosen = np.zeros((len(repeat_names), len(seeds), n_groups), dtype=bool)
    known = rows >= 0
    chosen[repeats[known], rows[known], groups[known]] = True
    return float(pd.Series([stability(matrix) for matrix in chosen], dtype=float).mean())
