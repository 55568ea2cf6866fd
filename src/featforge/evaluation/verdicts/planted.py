"""Leaderboards and verdicts, from the tidy rows of planted problems."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from featforge.evaluation.verdicts.statistics import ALPHA, holm
from featforge.problems.measures import measures_of
from featforge.problems.planting.draws import Draws

FLIPS = 20_000
# Holm's bar for the first pair is ALPHA / pairs, and the least p is 1 / flips.
FLIPS_A_PAIR = 100
_BATCH = 2000
_OPPOSITE = {"better": "worse", "worse": "better", "undecided": "undecided"}


def leaderboard(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each selector, best first, and then the baselines, which have no rank.

    `low` and `high` bound the 95% interval of the mean score. Twins count towards
    `cost_of_redundancy` alone.
    """
    rows = scores[~scores["twin"]].groupby("selector", sort=False)
    mean, problems = rows["score"].mean(), rows.size()
    half = stdtrit(problems - 1, 1 - ALPHA / 2) * rows["score"].sem()
    others = [m.name for m in measures_of("planted") if m.leaderboard and m.name != "score"]
    costs = _by_problem(scores, twins=True) - _by_problem(scores)
    board = pd.DataFrame(
        {
            "score": mean,
            "low": (mean - half).clip(lower=0),
            "high": (mean + half).clip(upper=1),
            "size": rows["n_selected"].mean(),
            **{name: rows[name].mean() for name in others if name in scores},
            "cost_of_redundancy": costs.mean().reindex(mean.index),
            "own_size": rows["own_size"].any(),
            "failed": rows["status"].agg(lambda status: (status != "ok").sum()),
            "problems": problems,
            "seconds": rows["seconds"].mean(),
            "role": rows["role"].first(),
        }
    )
    ranked = board["score"].where(board["role"] != "baseline")
    board.insert(0, "rank", ranked.rank(method="min", ascending=False).astype("Int64"))
    return board.sort_values(["rank", "score"], ascending=[True, False], kind="stable")


def pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """Compare every two selectors, baselines aside, on the problems that both have.

    Each pair has two rows, and `difference` and `verdict` are said of `selector`. `p` is from a
    sign-flip test, adjusted by Holm's method over all the pairs.
    """
    wide = _by_problem(scores[scores["role"] != "baseline"])
    names = list(combinations(wide.columns, 2))
    differences = pd.DataFrame({pair: wide[pair[0]] - wide[pair[1]] for pair in names})
    flips = max(FLIPS, FLIPS_A_PAIR * len(names))
    adjusted = holm(sign_flip_test(differences.fillna(0).to_numpy(float), flips))
    rows = []
    for (one, other), difference, p in zip(names, differences.mean(), adjusted, strict=True):
        verdict = "undecided" if p >= ALPHA else "better" if difference > 0 else "worse"
        rows += [(one, other, difference, p, verdict)]
        rows += [(other, one, 0 - difference, p, _OPPOSITE[verdict])]
    return pd.DataFrame(rows, columns=["selector", "rival", "difference", "p", "verdict"])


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


def _by_problem(scores: pd.DataFrame, twins: bool = False) -> pd.DataFrame:
    rows = scores[scores["twin"] == twins]
    return rows.pivot(index="problem", columns="selector", values="score")
