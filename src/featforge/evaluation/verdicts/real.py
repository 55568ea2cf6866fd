"""Leaderboards and verdicts among all selectors, from the tidy rows of problems with real labels.

A seed's variants and sizes share its split, so they are averaged, and the seeds are what is
counted. Each table weighs the same. Only `across` takes the tables as a sample of others.
"""

import math
import shlex
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from featforge._errors import InputError
from featforge.evaluation.verdicts.splits import is_better
from featforge.evaluation.verdicts.statistics import ALPHA, MIN_SEEDS, corrected_t, holm, stability
from featforge.problems.measures import MEASURES, Measure, measures_of

_POINT = ["dataset", "variant", "selector", "k"]


class Across(NamedTuple):
    """Tests that take each table's mean score as one observation, as Demšar (2006) advises."""

    ranks: pd.DataFrame  # a row for each selector, best first: `mean_rank` and each table's rank
    p: float  # Friedman's, or NaN with under two tables or three selectors
    pairs: pd.DataFrame  # as from `pairs`, by Wilcoxon's signed ranks


def leaderboard(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each selector, best first, and then the baselines, which have no rank.

    `score` is the mean of the metric, and `low` and `high` bound its 95% interval by the
    corrected t.
    """
    metric, rows = _metric(scores), scores.groupby("selector", sort=False)
    estimates = {
        name: corrected_t(values).within(metric.bounds)[:3]
        for name, values in _by_seed(scores).items()
    }
    shown = [m.name for m in measures_of("real") if m.leaderboard and m.name in scores]
    board = pd.DataFrame(estimates, index=["score", "low", "high"]).T.assign(
        size=rows["n_selected"].mean(),
        **{
            name: rows[name].mean()
            for name in shown
            if name not in ("accuracy", "n_selected") and scores[name].notna().any()
        },
        failed=rows["status"].agg(lambda status: (status != "ok").sum()),
        problems=rows.size(),
        seconds=rows["seconds"].mean(),
        role=rows["role"].first(),
    )
    ascending = metric.better == "lower"
    ranked = board["score"].round(12).where(board["role"] != "baseline")
    board.insert(0, "rank", ranked.rank(method="min", ascending=ascending).astype("Int64"))
    board = board.sort_values(["rank", "score"], ascending=[True, ascending], kind="stable")
    return board.rename_axis("selector")


def pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """Compare every two selectors, baselines aside, on the seeds that both have.

    Each pair has two rows, and `difference` and `verdict` are said of `selector`. `p` is from the
    corrected t, adjusted by Holm's method over all the pairs. With too few seeds there is none.
    """
    wide, names = _by_seed(scores), list(combinations(_competing(scores), 2))
    tests = [corrected_t(wide[one] - wide[other]) for one, other in names]
    found = [(test.mean, test.p if test.n >= MIN_SEEDS else math.nan) for test in tests]
    return _judged(dict(zip(names, found, strict=True)), _metric(scores))


def curves(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each table, variant, selector and k, which is NaN if none was asked for.

    `score`, `low` and `high` are as on the leaderboard, and `size` is the mean number chosen.
    `stability` is Nogueira's, over the seeds. A variant has none, as each seed makes other columns.
    """
    bounds = _metric(scores).bounds
    rows = scores.assign(k=scores.get("k", math.nan), value=_counted(scores))
    points = [
        (
            *key,
            *corrected_t(own["value"]).within(bounds)[:3],
            own["n_selected"].mean(),
            _stable(own),
        )
        for key, own in rows.groupby(_POINT, sort=False, dropna=False)
    ]
    table = pd.DataFrame(points, columns=[*_POINT, "score", "low", "high", "size", "stability"])
    places = table.groupby(_POINT[:-1], sort=False).ngroup()
    return table.iloc[np.lexsort((table["k"], places))].reset_index(drop=True)


def across(scores: pd.DataFrame) -> Across:
    """Rank the selectors on each table, baselines aside, and test them across the tables.

    Only tables that every selector ran on count. No pair is decided on fewer than six.
    """
    from scipy.stats import friedmanchisquare, wilcoxon

    metric = _metric(scores)
    means = _by_table(scores).groupby("dataset", sort=False).mean()[_competing(scores)].dropna()
    ranks = means.round(12).rank(axis=1, ascending=metric.better == "lower")
    p = math.nan
    if len(ranks) >= 2 and ranks.shape[1] >= 3:
        tied = (ranks.nunique(axis=1) == 1).all()
        p = 1.0 if tied else float(friedmanchisquare(*ranks.to_numpy().T).pvalue)
    found = {}
    for one, other in combinations(means, 2):
        gaps = means[one] - means[other]
        if math.isinf(metric.bounds[1]):  # in each target's own units, so take it as a share
            gaps = (2 * gaps / (means[one] + means[other])).fillna(0.0)
        apart = gaps.round(12).loc[lambda gap: gap != 0]
        # The test goes by signed ranks, whose sum can lean against the mean.
        leaning = np.sign(apart) @ apart.abs().rank()
        agreed = leaning * gaps.mean() > 0
        found[one, other] = gaps.mean(), float(wilcoxon(apart).pvalue) if agreed else 1.0
    board = pd.concat([ranks.mean().rename("mean_rank"), ranks.T], axis=1)
    return Across(board.sort_values("mean_rank", kind="stable"), p, _judged(found, metric))


def _competing(scores: pd.DataFrame) -> list[str]:
    return list(scores.loc[scores["role"] != "baseline", "selector"].unique())


def _judged(found: dict[tuple[str, str], tuple[float, float]], metric: Measure) -> pd.DataFrame:
    """Give each pair, with its difference and p, two rows with verdicts."""
    rows, adjusted = [], holm([p for _, p in found.values()])
    for ((one, other), (gap, _)), p in zip(found.items(), adjusted, strict=True):
        for selector, rival, difference in ((one, other, gap), (other, one, 0 - gap)):
            side = "better" if is_better(difference, metric) else "worse"
            rows.append((selector, rival, difference, p, side if p < ALPHA else "undecided"))
    return pd.DataFrame(rows, columns=["selector", "rival", "difference", "p", "verdict"])


def _stable(rows: pd.DataFrame) -> float:
    done = rows[(rows["status"] == "ok") & (rows["variant"] == "original")]
    # Rows of format 1, which have no `own_size`, give positions in each seed's own shuffle.
    if done.empty or "own_size" not in rows:
        return math.nan
    chosen = [shlex.split(names) for names in done["columns"].fillna("")]
    places = {name: n for n, name in enumerate(sorted(set().union(*chosen)))}
    flags = np.zeros((len(chosen), int(done["n_columns"].max())), dtype=bool)
    for row, names in zip(flags, chosen, strict=True):
        row[[places[name] for name in names]] = True
    return stability(flags)


def _metric(scores: pd.DataFrame) -> Measure:
    names = scores["metric"].unique()
    if len(names) > 1:
        raise InputError(f"scores of different metrics can't be compared: {', '.join(names)}")
    return MEASURES["accuracy"].under(names[0])


def _counted(scores: pd.DataFrame) -> pd.Series:
    """Count a failure as 0, or as the table's worst score if that is worse, so it can't help."""
    seen = scores[["accuracy", "accuracy_constant"]].astype(float)
    if _metric(scores).better == "lower":
        worst = seen.max(axis=1).groupby(scores["dataset"]).transform("max")
    else:
        worst = seen.min(axis=1).groupby(scores["dataset"]).transform("min").fillna(0).clip(upper=0)
    return scores["accuracy"].where(scores["status"] == "ok", worst)


def _by_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each selector's mean for each table and seed."""
    keys = [scores[key] for key in ("dataset", "seed", "selector")]
    return _counted(scores).groupby(keys, sort=False).mean().unstack()


def _by_seed(scores: pd.DataFrame) -> pd.DataFrame:
    return _by_table(scores).groupby("seed").mean()
