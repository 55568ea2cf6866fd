"""Each selector against a reference, over the splits of one dataset, and its rank there."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from featforge.evaluation.verdicts.statistics import (
    ALPHA,
    MIN_SEEDS,
    TEST_RATIO,
    corrected_t,
    holm,
    stability,
)
from featforge.problems.measures import MEASURES, Measure, measures_of

# Raw surplus, recovery and size get no verdict: choosing nothing wins on the first and last, and
# choosing everything on the second. These gains over random subsets do, within these bounds.
OVER_CHANCE = {"surplus_avoided": (-math.inf, math.inf), "recovery_gain": (-1.0, 1.0)}
COLUMNS = (
    *("measure", "selector", "seeds", "mean", "low", "high", "beats_chance", "reference", "pairs"),
    *("difference", "difference_low", "difference_high", "p", "p_adjusted", "verdict", "note"),
)
# How rarely random subsets may have as little surplus as a selector that beats chance.
LUCK = 0.005
# A random subset can be at its best in most seeds, and so steadily top its own mean by a little.
SURPLUS_MARGIN = 1.0
RECOVERY_MARGIN = 0.05


def finished(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of one dataset and variant that have a result, with `OVER_CHANCE`."""
    rows = scores[scores["status"] == "ok"]
    # With no created column there is nothing to remove, and any choice recovers itself.
    redundant = 1.0 if (rows["created_share_random"] > 0).any() else math.nan
    return rows.assign(
        surplus_avoided=(rows["surplus_random"] - rows["surplus"]) * redundant,
        recovery_gain=(rows["recovery"] - rows["recovery_random"]) * redundant,
    )


def tested_measures(metric: str = "accuracy") -> dict[str, Measure]:
    """Return the measures that get a verdict in a run with this metric, by name."""
    declared = {m.name: m.under(metric) for m in measures_of("real") if m.verdict}
    return declared | {
        name: MEASURES["recovery"]._replace(name=name, title=name.replace("_", " "), bounds=bounds)
        for name, bounds in OVER_CHANCE.items()
    }


def beats_chance(rows: pd.DataFrame, measure: str, test_ratio: float = TEST_RATIO) -> bool:
    """Tell whether one selector's `finished` rows show more than random subsets of its size do."""
    gain = corrected_t(rows["recovery_gain"], test_ratio)
    if measure == "recovery_gain":
        return gain.n >= MIN_SEEDS and gain.low > RECOVERY_MARGIN
    # A t-test against 0 won't do: a small random subset often has no surplus in any seed, and a
    # constant sample passes it. Surplus is a count, so take the Poisson tail of its total.
    luck = gammaincc(rows["surplus"].sum() + 1, rows["surplus_random"].sum())
    # That tail is far too wide for a large subset, whose surplus is mostly forced.
    steady = corrected_t(rows["surplus_avoided"], test_ratio).low > SURPLUS_MARGIN
    return bool((luck < LUCK or steady) and gain.mean >= 0)


def verdicts(
    scores: pd.DataFrame, reference: str, test_ratio: float = TEST_RATIO, metric: str = "accuracy"
) -> pd.DataFrame:
    """Compare every selector with the reference.

    Parameters
    ----------
    scores : DataFrame
        The rows of scores.csv for one dataset and variant.
    reference : str
        A selector's name.
    test_ratio : float
        Test rows over training rows.
    metric : str
        What the column `accuracy` holds. A difference is in its units, so with RMSE a negative
        one is better.

    Returns
    -------
    DataFrame
        A row per measure and selector. `verdict` is "better", "worse", "undecided", "reference",
        or empty where none is given, and then `note` says why.
    """
    done = finished(scores).set_index("seed")
    by_selector = {name: done[done["selector"] == name] for name in scores["selector"].unique()}
    baseline = by_selector.get(reference, done.iloc[:0])
    table = []
    for measure in tested_measures(metric).values():
        column = measure.name
        if not (measure.follows_metric or (column in done and done[column].notna().any())):
            continue
        family = [
            {"measure": column, "selector": name, "reference": reference}
            | _tested(rows, None if name == reference else baseline, measure, test_ratio)
            for name, rows in by_selector.items()
        ]
        adjusted = holm([row["p"] for row in family])
        for row, p_adjusted in zip(family, adjusted, strict=True):
            row["p_adjusted"] = p_adjusted
            row["verdict"], row["note"] = _decide(row, measure, has_reference=not baseline.empty)
        table += family
    return pd.DataFrame(table, columns=list(COLUMNS)).astype({"pairs": "Int64"})


def ranks(
    scores: pd.DataFrame,
    measure: str,
    test_ratios: Mapping[str, float],
    metrics: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Rank one variant's selectors on one of `tested_measures`, with a row for each dataset.

    Ranks compare only within one field, so a selector that lacks a dataset is not ranked. On a
    redundancy measure, every selector that doesn't beat chance takes the last rank. Each dataset
    has its test rows over training rows in `test_ratios`, and in `metrics` any but accuracy.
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
    found = []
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
        better = tested_measures((metrics or {}).get(name, "accuracy"))[measure].better
        found.append(means.rank(ascending=better == "lower").fillna(len(field)).rename(name))
    return pd.DataFrame(found, columns=selectors, dtype=float)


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


def is_better(difference: float, measure: Measure) -> bool:
    """Tell whether a difference that isn't 0 is in the measure's good direction."""
    return (difference > 0) == (measure.better == "higher")


def _tested(
    rows: pd.DataFrame, reference: pd.DataFrame | None, measure: Measure, test_ratio: float
) -> dict[str, Any]:
    """Return one selector's own mean, and its difference from any reference."""
    name, chance = measure.name, ""
    own = corrected_t(rows[name], test_ratio).within(measure.bounds)
    if name in OVER_CHANCE and own.n >= MIN_SEEDS:
        chance = "yes" if beats_chance(rows, name, test_ratio) else "no"
    found = own._asdict() | {"seeds": own.n, "p": math.nan, "beats_chance": chance}
    if reference is not None:
        # Subtraction aligns on the seed, and leaves NaN where either didn't finish.
        gap = corrected_t(rows[name] - reference[name], test_ratio)
        found.update(difference=gap.mean, difference_low=gap.low, difference_high=gap.high)
        found.update(pairs=gap.n, p=gap.p if gap.n >= MIN_SEEDS else math.nan)
    return found


def _decide(row: dict[str, Any], measure: Measure, *, has_reference: bool) -> tuple[str, str]:
    if row["selector"] == row["reference"]:
        return "reference", ""
    if not has_reference:
        return "", "the reference has no result"
    if row["pairs"] < MIN_SEEDS:
        return "", f"fewer than {MIN_SEEDS} paired seeds"
    if row["p_adjusted"] >= ALPHA:
        return "undecided", ""
    if not is_better(row["difference"], measure):
        return "worse", ""
    # A reference can be worse than chance, as ranking often is. Passing it then shows nothing.
    if row["beats_chance"] == "no":
        return "undecided", "ahead of the reference, but not of random subsets"
    return "better", ""
