"""Leaderboards and verdicts, from the tidy rows of planted problems.

Where rows have challenges, every mean is the mean over challenges. The points of a sweep share
their draws, so intervals and tests count them as one problem.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from featforge.evaluation.verdicts.statistics import ALPHA, holm
from featforge.problems.frozen import planted_measures
from featforge.problems.measures import Measure
from featforge.problems.planting.draws import Draws

FLIPS = 20_000
# Holm's bar for the first pair is ALPHA / pairs, and the least p is 1 / flips.
FLIPS_A_PAIR = 100
BROKEN = 0.5  # a selector that scores less has lost most of the signal
_BATCH = 2000
_TAKEN = {"stand_in_share": "stand_ins", "decoy_share": "decoys", "false_share": "nulls"}
_OPPOSITE = {"better": "worse", "worse": "better", "undecided": "undecided"}


def leaderboard(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each selector, best first, and then the baselines, which have no rank.

    `low` and `high` bound the 95% interval of the mean score. Twins count towards
    `cost_of_redundancy` and `cost_of_decoys` alone.
    """
    own = scores[~scores["twin"]]
    rows = own.groupby("selector", sort=False)
    others = [m.name for m in measures_in(scores) if m.leaderboard and m.name != "score"]
    others += ["spread"] if "spread" in own and own["spread"].notna().any() else []
    board = pd.DataFrame(
        {
            **_estimates(own).drop(columns="problems"),
            "size": _means(own, "n_selected"),
            **{name: _means(own, name) for name in others if name in own},
            **_costs(scores),
            "own_size": rows["own_size"].any(),
            "failed": rows["status"].agg(lambda status: (status != "ok").sum()),
            "problems": rows.size(),
            "seconds": rows["seconds"].mean(),
            "role": rows["role"].first(),
        },
        index=rows.size().index,
    )
    ranked = board["score"].where(board["role"] != "baseline")
    board.insert(0, "rank", ranked.rank(method="min", ascending=False).astype("Int64"))
    return board.sort_values(["rank", "score"], ascending=[True, False], kind="stable")


def measures_in(scores: pd.DataFrame) -> list[Measure]:
    """Return the measures that the rows' suites and tracks have."""
    places = dict.fromkeys(zip(_text(scores, "suite"), _text(scores, "track"), strict=True))
    return list({m.name: m for place in places for m in planted_measures(*place)}.values())


def pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """Compare every two selectors, baselines aside, on the problems that both have.

    Each pair has two rows, and `difference` and `verdict` are said of `selector`. `p` is from a
    sign-flip test, adjusted by Holm's method over all the pairs.
    """
    wide = _by_unit(scores[~scores["twin"] & (scores["role"] != "baseline")], "score")
    names = list(combinations(wide.columns, 2))
    differences = pd.DataFrame({pair: wide[pair[0]] - wide[pair[1]] for pair in names}, wide.index)
    differences *= _weights(differences)
    flips = max(FLIPS, FLIPS_A_PAIR * len(names))
    adjusted = holm(sign_flip_test(differences.fillna(0).to_numpy(float), flips))
    rows = []
    for (one, other), difference, p in zip(
        names, differences.sum(min_count=1), adjusted, strict=True
    ):
        verdict = "undecided" if p >= ALPHA else "better" if difference > 0 else "worse"
        rows += [(one, other, difference, p, verdict)]
        rows += [(other, one, 0 - difference, p, _OPPOSITE[verdict])]
    return pd.DataFrame(rows, columns=["selector", "rival", "difference", "p", "verdict"])


def profile(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each selector's mean score on each challenge, in the leaderboard's order."""
    rows = scores.assign(challenge=_text(scores, "challenge"))
    rows = rows[~rows["twin"] & (rows["challenge"] != "")]
    means = rows.groupby(["selector", "challenge"])["score"].mean().unstack()
    return means.reindex(index=leaderboard(scores).index, columns=rows["challenge"].unique())


def swept(scores: pd.DataFrame) -> list[str]:
    """Return the columns of the dials that were swept."""
    return list(dict.fromkeys(" ".join(_text(scores, "sweep").unique()).split()))


def along(scores: pd.DataFrame, dial: str) -> pd.DataFrame:
    """Return each selector's mean score and its 95% interval at each value of a swept dial.

    `dial` may also be "level", which gives them for each challenge.
    """
    axes = ["challenge", dial] if dial == "level" else [dial]
    rows = scores[~scores["twin"] & (_text(scores, dial) != "")]
    columns = [*axes[:-1], "selector", dial, "score", "low", "high", "problems"]
    if rows.empty:
        return pd.DataFrame(columns=columns)
    points = {point: _estimates(own) for point, own in rows.groupby(axes, sort=False)}
    found = pd.concat(points, names=axes).reset_index()
    return found.sort_values(dial, kind="stable", ignore_index=True)[columns]


def taken(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the shares of each selector's columns that are parents, stand-ins, decoys and null."""
    rows = scores.reindex(columns=scores.columns.union(list(_TAKEN)))
    rows = rows[~rows["twin"] & (rows["n_selected"] > 0)].dropna(subset=list(_TAKEN))
    shares = pd.DataFrame({kind: _means(rows, measure) for measure, kind in _TAKEN.items()})
    shares.insert(0, "parents", (1 - shares.sum(axis=1)).clip(lower=0))
    return shares.reindex(leaderboard(scores).index).dropna()


def strengths(scores: pd.DataFrame, selector: str) -> str:
    """Say on which challenges a selector is strong and where it breaks, if there are several."""
    means = profile(scores[(scores["role"] != "baseline") | (scores["selector"] == selector)])
    if means.shape[1] < 2:
        return ""
    own, best = means.loc[selector], means.drop(index=selector).max()
    # Challenges differ in difficulty, so it is measured against the best other selector.
    lead = own - best.fillna(0)

    def on(challenge: str) -> str:
        other = f", where the best other has {best[challenge]:.2f}" if len(means) > 1 else ""
        return f"{challenge.replace('_', ' ')} ({own[challenge]:.2f}{other})"

    steps = along(scores[scores["selector"] == selector], "level")
    held = steps["level"].where(steps["score"] >= BROKEN, 0).groupby(steps["challenge"]).max()
    broken = steps[steps["level"] > steps["challenge"].map(held)].drop_duplicates("challenge")
    places = [
        f"from level {level:g} of {', '.join(rows['challenge']).replace('_', ' ')}"
        for level, rows in broken.groupby("level")
    ]
    breaks = (
        f"It breaks, scoring under {BROKEN}, {'; '.join(places)}."
        if places
        else f"It breaks nowhere, with {BROKEN} or more at the top level of each challenge."
    )
    ends = f"strongest on {on(lead.idxmax())} and weakest on {on(lead.idxmin())}"
    return f"{selector} is {ends}. {breaks}"


def sign_flip_test(differences: np.ndarray, flips: int = FLIPS) -> np.ndarray:
    """Return the two-sided p of each column's mean being 0, with a row for each problem.

    If two selectors are equally good, a difference is as likely to have had the other sign. Unlike
    a t-test, this stays honest when nearly all the differences are 0.
    """
    # A flipped sum that ties the observed one counts, however the two were rounded.
    observed, draws = np.abs(differences.sum(axis=0)) - 1e-10, Draws(0, "sign flips")
    as_large = np.ones(differences.shape[1])
    for done in range(0, flips, _BATCH):
        signs = draws.signs(min(_BATCH, flips - done), len(differences))
        as_large += (np.abs(signs @ differences) >= observed).sum(axis=0)
    return as_large / (flips + 1)


def _costs(scores: pd.DataFrame) -> dict[str, pd.Series]:
    """Return how much more each selector scores on the twins of each kind."""
    twins = scores.loc[scores["twin"], ["selector", "problem", "score"]]
    both = scores[~scores["twin"]].merge(twins, on=["selector", "problem"], suffixes=("", "_twin"))
    both["cost"] = both["score_twin"] - both["score"]
    decoyed = pd.to_numeric(_text(both, "decoys"), errors="coerce") > 0
    costs = {"cost_of_redundancy": _means(both[~decoyed], "cost")}
    return costs | ({"cost_of_decoys": _means(both[decoyed], "cost")} if decoyed.any() else {})


def _estimates(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each selector's mean score, its interval, and how many problems that rests on."""
    wide = _by_unit(rows, "score")
    mean, n = _means(rows, "score"), wide.count()
    error = np.sqrt((((wide - mean) * _weights(wide)) ** 2).sum() * n / (n - 1))
    half = stdtrit(n - 1, 1 - ALPHA / 2) * error
    low, high = (mean - half).clip(lower=0), (mean + half).clip(upper=1)
    return pd.DataFrame({"score": mean, "low": low, "high": high, "problems": n})


def _means(rows: pd.DataFrame, measure: str) -> pd.Series:
    return _by_unit(rows, measure).groupby(level="challenge").mean().mean()


def _by_unit(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return a measure with a column for each selector, and a row for each independent problem."""
    base = _text(rows, "base")
    axes = [_text(rows, "challenge"), base.where(base != "", rows["problem"]), rows["selector"]]
    return rows[measure].astype(float).groupby(axes).mean().unstack()


def _weights(wide: pd.DataFrame) -> pd.DataFrame:
    """Return weights that sum to 1 in each column, and give each challenge an equal part."""
    shares = wide.notna() / wide.notna().groupby(level="challenge").transform("sum")
    return shares / shares.sum()


def _text(rows: pd.DataFrame, column: str) -> pd.Series:
    """Return a column that some problems lack, with "" for those."""
    cells = rows.get(column, pd.Series("", index=rows.index, name=column))
    return cells.astype(object).where(cells.notna(), "")
