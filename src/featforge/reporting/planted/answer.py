"""What planted problems show, in a few sentences and a chart."""

import math

import pandas as pd
from scipy.special import ndtri

from featforge.evaluation.verdicts.planted import strengths
from featforge.evaluation.verdicts.statistics import ALPHA
from featforge.reporting import labels
from featforge.reporting.blocks import Answer, Chart
from featforge.reporting.formats import number
from featforge.reporting.planted.profile import taken_sentence
from featforge.reporting.planted.tables import units
from featforge.reporting.standings import MOST_USERS, Standings

# The chance of a verdict that the advice on how many problems to run aims for.
_POWER = 0.8
_CAUSES = {"cost_of_redundancy": "Redundant columns", "cost_of_decoys": "Decoys"}


def answer(planted: Standings) -> Answer:
    """Say who leads, where the user's selectors stand, and how much is decided."""
    if planted.judged:
        return _of_real_track(planted)
    tables = labels.count(planted.headline["table"].nunique(), "table")
    about = (
        "Which feature selector copes best with redundant columns? Each was given "
        f"{labels.count(planted.n_problems, 'planted problem')}: fresh rows modelled on "
        f"{tables}, with a target that we made from k of the columns, its parents. The other "
        "columns are redundant or irrelevant. The score is 1 if the chosen columns, k or fewer, "
        "carry all that the parents do, and 0 if they carry nothing."
    )
    findings = list(planted.findings("score", 2, lambda: _what_would_decide(planted)))
    users = planted.cast.having("user")
    for name in users[: MOST_USERS if len(users) <= MOST_USERS else 1]:
        profile = strengths(planted.rows, name).replace(name, planted.cast.title(name), 1)
        findings += filter(None, [profile, taken_sentence(planted, name)])
    costs = planted.board.reindex(index=planted.ranked, columns=list(_CAUSES))
    for column, cause in _CAUSES.items():
        if len(cost := costs[column].dropna()) > 1 and round(cost.max(), 2) > 0:
            findings.append(
                f"{cause} cost the median selector {number(cost.median())} of its score, and "
                f"{planted.cast.title(cost.idxmax())} the most, {number(cost.max())}."
            )
    return Answer(about, findings, chart(planted))


def _of_real_track(track: Standings) -> Answer:
    sizes = labels.listed(f"{k:g}" for k in sorted(track.rows["k"].unique()))
    about = (
        "Which feature selector is best on real labels? Each chose k columns on the training rows "
        f"of {track.basis}, in {labels.count(track.n_problems, 'problem')} with a k of {sizes}. "
        "Two unlike learners were fitted on those columns, and predicted the test rows. The score "
        "is their mean Cohen's kappa, where 0 is chance and 1 is perfect. It is scaled down for "
        "more than k columns."
    )
    advice = "Each table counts once, so only a gap that holds on most of them can be decided."
    return Answer(about, list(track.findings("score", 3, lambda: advice)), chart(track))


def chart(planted: Standings) -> Chart:
    """Return the leaderboard as a chart."""
    board, rows = planted.board, planted.chart_rows()
    own_size = board["own_size"].astype(bool) & (board["role"] != "baseline")
    unsaid = own_size & ~board.index.isin(planted.cast.own_size)
    rows["note"] = (rows["note"] + unsaid.map({True: ", own size at times", False: ""})).str.lstrip(
        ", "
    )
    caption = [
        "A bar is the mean's 95% interval.",
        labels.BASELINES if planted.cast.having("baseline") else "",
        "Own size: it chose how many columns to keep, and loses score for more than k."
        if own_size.any()
        else "",
        "A failed problem scores 0." if board["failed"].any() else "",
    ]
    axis = f"Mean score on {planted.basis} (higher is better)"
    stems = (f"{kind}/{planted.prefix}leaderboard" for kind in ("figures", "tables"))
    return Chart(labels.sentences(caption), rows, axis, (0.0, 1.0), planted.decimals, *stems)


def _what_would_decide(planted: Standings) -> str:
    best, worst = planted.ranked[0], planted.ranked[-1]
    rows = planted.headline
    wide = rows.pivot_table("score", units(rows), "selector")
    needed = problems_needed(wide[best] - wide[worst], len(planted.pairs) // 2)
    if math.isinf(needed):
        return "Their scores are the same, so try other tables, shapes or kinds of redundancy."
    return (
        f"More problems would decide it. If the gap between {planted.cast.title(best)} and "
        f"{planted.cast.title(worst)} holds, about {needed:,.0f} would show it."
    )


def problems_needed(differences: pd.Series, n_pairs: int) -> float:
    """Estimate how many problems would decide a gap like this one, among so many pairs."""
    gap, bar = abs(differences.mean()), ALPHA / n_pairs
    if not gap > 1e-9:
        return math.inf
    # Flipping signs gives the mean the spread of the differences about 0, not about their mean.
    spread = math.sqrt((differences**2).mean()), differences.std(ddof=0)
    normal = ((ndtri(1 - bar / 2) * spread[0] + ndtri(_POWER) * spread[1]) / gap) ** 2
    return float(math.ceil(max(normal, differences.count() + 1) / 10) * 10)
