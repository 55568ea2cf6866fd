"""Leaderboards and verdicts among all selectors, from the tidy rows of problems with real labels.

A seed's variants share its split, so they are averaged, and the seeds are what is counted.
"""

import math
from itertools import combinations

import pandas as pd

from featforge._errors import InputError
from featforge.evaluation.verdicts.splits import is_better
from featforge.evaluation.verdicts.statistics import ALPHA, MIN_SEEDS, corrected_t, holm
from featforge.problems.measures import MEASURES, Measure, measures_of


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
    metric, wide = _metric(scores), _by_seed(scores)
    names = list(combinations(scores.loc[scores["role"] != "baseline", "selector"].unique(), 2))
    tests = [corrected_t(wide[one] - wide[other]) for one, other in names]
    adjusted = holm([test.p if test.n >= MIN_SEEDS else math.nan for test in tests])
    rows = []
    for (one, other), test, p in zip(names, tests, adjusted, strict=True):
        for selector, rival, difference in ((one, other, test.mean), (other, one, 0 - test.mean)):
            side = "better" if is_better(difference, metric) else "worse"
            rows.append((selector, rival, difference, p, side if p < ALPHA else "undecided"))
    return pd.DataFrame(rows, columns=["selector", "rival", "difference", "p", "verdict"])


def _metric(scores: pd.DataFrame) -> Measure:
    names = scores["metric"].unique()
    if len(names) > 1:
        raise InputError(f"scores of different metrics can't be compared: {', '.join(names)}")
    return MEASURES["accuracy"].under(names[0])


def _by_seed(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each selector's mean for each seed.

    A failure counts as 0, or as the worst score of all if that is worse, so that it can't help.
    """
    seen = scores[["accuracy", "accuracy_constant"]].stack()
    worst = seen.max() if _metric(scores).better == "lower" else min(0.0, seen.min())
    values = scores["accuracy"].where(scores["status"] == "ok", worst)
    return values.groupby([scores["seed"], scores["selector"]]).mean().unstack()
