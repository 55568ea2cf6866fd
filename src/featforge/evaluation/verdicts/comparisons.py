"""Leaderboards and verdicts among all selectors, from one frame with a row for each selection.

Rows that share their data are averaged into one *unit*, and intervals and tests count the units.
The frame's `Kind` says what a unit is. Each challenge weighs the same, and so does each table
within a unit. Only `across` takes the tables as a sample of others.
"""

import math
import shlex
from collections.abc import Sequence
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from featforge._errors import InputError
from featforge.evaluation.verdicts.splits import is_better
from featforge.evaluation.verdicts.statistics import (
    ALPHA,
    FLIPS,
    MIN_SEEDS,
    TEST_RATIO,
    Friedman,
    corrected_t,
    holm,
    sign_flip_test,
    stability,
)
from featforge.problems.frozen import SUITES, Place, Track, track_measures
from featforge.problems.measures import MEASURES, Measure, measures_of

# Holm's bar for the first pair is ALPHA / pairs, and the least sampled p is 1 / flips.
FLIPS_A_PAIR = 100
_TAKEN = {"stand_in_share": "stand_ins", "decoy_share": "decoys", "false_share": "nulls"}
_POINT = ["dataset", "variant", "selector", "k"]


class Kind(Enum):
    """What a frame's problems are."""

    #: Fresh rows with a planted target. A unit is a problem, or all the points of its sweep.
    PLANTED = auto()
    #: A suite's tables with their real labels. A unit is a table.
    REAL_TRACK = auto()
    #: Random splits of tables with real labels. A unit is a seed, and units share rows.
    SPLITS = auto()


class Across(NamedTuple):
    """Tests that take each table's mean score as one observation, as Demšar (2006) advises."""

    ranks: pd.DataFrame  # a row for each selector, best first: `mean_rank` and each table's rank
    p: float  # Friedman's, or NaN with under two tables or three selectors
    pairs: pd.DataFrame  # as from `pairs`, by Wilcoxon's signed ranks


def kind_of(scores: pd.DataFrame) -> Kind:
    """Return the kind of some rows."""
    if "problem" not in scores:
        return Kind.SPLITS
    real = any(track.kind != "planted" for track in tracks_of(scores))
    return Kind.REAL_TRACK if real else Kind.PLANTED


def tracks_of(scores: pd.DataFrame) -> list[Track]:
    """Return the suites' tracks that the rows are from."""
    return [SUITES[suite].tracks[track] for suite, track in _places(scores) if suite in SUITES]


def tells_k(scores: pd.DataFrame) -> bool:
    """Say whether the rows are from anything but a track on which all choose their own size."""
    return any(track.tells_k for track in tracks_of(scores)) or not tracks_of(scores)


def metric_of(scores: pd.DataFrame) -> Measure:
    """Return the measure that selectors are ranked by."""
    if kind_of(scores) is not Kind.SPLITS:
        return MEASURES["score"]
    names = scores["metric"].unique()
    if len(names) > 1:
        raise InputError(f"scores of different metrics can't be compared: {', '.join(names)}")
    return MEASURES["accuracy"].under(names[0])


def measures_in(scores: pd.DataFrame) -> list[Measure]:
    """Return the measures that have values in the rows, and stand beside the score and the size."""
    declared = [measure for place in _places(scores) for measure in track_measures(*place)]
    if kind_of(scores) is Kind.SPLITS:
        declared = measures_of("real")
    return [
        measure
        for name, measure in {measure.name: measure for measure in declared}.items()
        if measure.leaderboard and name not in ("score", "accuracy", "n_selected")
        if name in scores and scores[name].notna().any()
    ]


def leaderboard(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each selector, best first, and then the baselines, which have no rank.

    `low` and `high` bound the 95% interval of the mean score. Twins count towards
    `cost_of_redundancy` and `cost_of_decoys` alone.
    """
    rows = headline(scores)
    others = [measure.name for measure in measures_in(scores)]
    others += ["spread"] if "spread" in rows and rows["spread"].notna().any() else []
    columns = {
        **estimates(rows).drop(columns="problems"),
        "size": _means(rows, "n_selected"),
        **{name: _means(rows, name) for name in others},
    }
    if kind_of(scores) is not Kind.SPLITS:
        for cause, both in with_twins(scores).items():
            columns[f"cost_of_{cause}"] = _means(both, "cost")
    selectors = rows.groupby("selector", sort=False)
    if kind_of(scores) is not Kind.SPLITS or "k" in rows:
        untold = rows["own_size"].astype(bool) & pd.notna(rows.get("k", True))
        columns["own_size"] = untold.groupby(rows["selector"]).any() & tells_k(scores)
    board = pd.DataFrame(columns, index=selectors.size().index).assign(
        failed=selectors["status"].agg(lambda status: (status != "ok").sum()),
        problems=selectors.size(),
        seconds=selectors["seconds"].mean(),
        role=selectors["role"].first(),
    )
    ascending = metric_of(scores).better == "lower"
    ranked = board["score"].round(12).where(board["role"] != "baseline")
    board.insert(0, "rank", ranked.rank(method="min", ascending=ascending).astype("Int64"))
    return board.sort_values(["rank", "score"], ascending=[True, ascending], kind="stable")


def pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """Compare every two selectors, baselines aside, on the units that both have.

    Each pair has two rows, and `difference` and `verdict` are said of `selector`. `p` is adjusted
    by Holm's method for the number of `comparisons`, which is that of all the pairs.
    """
    tests = _tests(headline(scores), list(combinations(_competing(scores), 2)))
    return _from_both_sides(_verdicts(tests, metric_of(scores)))


def compare(
    scores: pd.DataFrame, selector: str, rivals: Sequence[str], *, by_challenge: bool = False
) -> pd.DataFrame:
    """Return one selector's rows as in `pairs`, but adjusted for these comparisons alone.

    `by_challenge` makes each comparison on each `challenge`, and adjusts for all of those.
    """
    rows, names = headline(scores), [(selector, rival) for rival in rivals]
    if not by_challenge:
        return _verdicts(_tests(rows, names), metric_of(scores))
    challenges = rows.groupby("challenge", sort=False)
    tests = [_tests(own, names, len(challenges)).assign(challenge=name) for name, own in challenges]
    return _verdicts(pd.concat(tests, ignore_index=True), metric_of(scores))


def across(scores: pd.DataFrame) -> Across:
    """Rank the selectors on each table, baselines aside, and test them across the tables.

    Only tables that every selector ran on count. No pair is decided on fewer than six.
    """
    from scipy.stats import wilcoxon

    metric = metric_of(scores)
    means = by_table(scores)[_competing(scores)].dropna()
    test = Friedman(means.round(12).rank(axis=1, ascending=metric.better == "lower"))
    found = []
    for one, other in combinations(means, 2):
        gaps = means[one] - means[other]
        if math.isinf(metric.bounds[1]):  # in each target's own units, so take it as a share
            gaps = (2 * gaps / (means[one] + means[other])).fillna(0.0)
        apart = gaps.round(12).loc[lambda gap: gap != 0]
        # The test goes by signed ranks, whose sum can lean against the mean.
        leaning = np.sign(apart) @ apart.abs().rank()
        p = float(wilcoxon(apart).pvalue) if leaning * gaps.mean() > 0 else 1.0
        found.append((one, other, gaps.mean(), p))
    tests = pd.DataFrame(found, columns=["selector", "rival", "difference", "p"])
    ranks = pd.concat([test.ranks.mean().rename("mean_rank"), test.ranks.T], axis=1)
    ranks = ranks.sort_values("mean_rank", kind="stable")
    return Across(ranks, test.p, _from_both_sides(_verdicts(tests, metric)))


def curves(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each table, variant, selector and k, which is NaN if none was asked for.

    `score`, `low` and `high` are by the corrected t over the splits, and `size` is the mean number
    chosen. `stability` is Nogueira's. A variant has none, as each seed makes other columns.
    """
    if kind_of(scores) is Kind.REAL_TRACK:
        scores = _as_splits(scores)
    bounds, rows = metric_of(scores).bounds, headline(scores).assign(k=scores.get("k", math.nan))
    points = []
    for key, own in rows.groupby(_POINT, sort=False, dropna=False):
        score = corrected_t(own["score"]).within(bounds)
        points.append((*key, *score[:3], own["n_selected"].mean(), _stability(own)))
    table = pd.DataFrame(points, columns=[*_POINT, "score", "low", "high", "size", "stability"])
    places = table.groupby(_POINT[:-1], sort=False).ngroup()
    return table.iloc[np.lexsort((table["k"], places))].reset_index(drop=True)


def profile(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each selector's mean score on each challenge, in the leaderboard's order."""
    rows = headline(scores).query("challenge != ''")
    means = rows.groupby(["selector", "challenge"])["score"].mean().unstack()
    return means.reindex(index=leaderboard(scores).index, columns=rows["challenge"].unique())


def swept(scores: pd.DataFrame) -> list[str]:
    """Return the columns of the dials that were swept."""
    return list(dict.fromkeys(" ".join(_text(scores, "sweep").unique()).split()))


def along(scores: pd.DataFrame, dial: str) -> pd.DataFrame:
    """Return each selector's mean score and its 95% interval at each value of k or a swept dial.

    `dial` may also be "level", which gives them for each challenge.
    """
    axes, rows = ["challenge", dial] if dial == "level" else [dial], headline(scores)
    rows = rows[_text(rows, dial) != ""]
    columns = [*axes[:-1], "selector", dial, "score", "low", "high", "problems"]
    if rows.empty:
        return pd.DataFrame(columns=columns)
    points = {point: estimates(own) for point, own in rows.groupby(axes, sort=False)}
    found = pd.concat(points, names=axes).reset_index()
    return found.sort_values(dial, kind="stable", ignore_index=True)[columns]


def taken(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the shares of each selector's columns that are parents, stand-ins, decoys and null."""
    rows = headline(scores.reindex(columns=scores.columns.union(list(_TAKEN))))
    rows = rows[rows["n_selected"] > 0].dropna(subset=list(_TAKEN))
    shares = pd.DataFrame({kind: _means(rows, measure) for measure, kind in _TAKEN.items()})
    shares.insert(0, "parents", (1 - shares.sum(axis=1)).clip(lower=0))
    return shares.reindex(leaderboard(scores).index).dropna()


def with_twins(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the `headline` rows that have a twin, with `twin_score` and `cost`, by its cause.

    The twin of a problem with decoys lacks those, and any other twin its created columns.
    """
    keys = ["selector", "problem"]
    twins = scores.loc[scores["twin"], [*keys, "score"]].rename(columns={"score": "twin_score"})
    both = headline(scores).merge(twins, on=keys)
    both["cost"] = both["twin_score"] - both["score"]
    decoyed = pd.to_numeric(_text(both, "decoys"), errors="coerce") > 0
    return {"redundancy": both[~decoyed]} | ({"decoys": both[decoyed]} if decoyed.any() else {})


def headline(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the rows but the twins, each with a `score`, `table`, `challenge` and `unit`."""
    rows = scores.assign(challenge=_text(scores, "challenge"), table=_text(scores, "table"))
    if kind_of(scores) is not Kind.SPLITS:
        base = _text(rows, "base")
        return rows.assign(unit=base.where(base != "", rows["problem"]))[~rows["twin"]]
    # A failure counts as 0, or as the table's worst score if that is worse, so it can't help.
    seen = rows[["accuracy", "accuracy_constant"]].astype(float)
    if metric_of(scores).better == "lower":
        worst = seen.max(axis=1).groupby(rows["dataset"]).transform("max")
    else:
        worst = seen.min(axis=1).groupby(rows["dataset"]).transform("min").fillna(0).clip(upper=0)
    score = rows["accuracy"].where(rows["status"] == "ok", worst)
    return rows.assign(score=score, table=rows["dataset"], unit=rows["seed"])


def estimates(rows: pd.DataFrame, measure: str = "score") -> pd.DataFrame:
    """Return each selector's mean of some `headline` rows, its 95% interval, and its units."""
    wide = by_unit(rows, measure)
    mean, n = _means(rows, measure), wide.count()
    variance = (((wide - mean) * _weights(wide)) ** 2).sum() * n / (n - 1)
    if kind_of(rows) is Kind.SPLITS:
        variance *= 1 + n * TEST_RATIO  # as in `corrected_t`
    half = stdtrit(n - 1, 1 - ALPHA / 2) * np.sqrt(variance)
    least, most = metric_of(rows).bounds if measure != "cost" else (-1, 1)
    low, high = (mean - half).clip(lower=least), (mean + half).clip(upper=most)
    return pd.DataFrame({measure: mean, "low": low, "high": high, "problems": n})


def by_unit(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return a measure of some `headline` rows, with a row a unit and a column a selector."""
    keys = [rows[name] for name in ("challenge", "unit", "table", "selector")]
    means = rows[measure].astype(float).groupby(keys).mean()
    return means.groupby(["challenge", "unit", "selector"]).mean().unstack()


def by_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the mean score, with a row for each table and a column for each selector."""
    means = headline(scores).groupby(["table", "unit", "selector"], sort=False)["score"].mean()
    return means.groupby(["table", "selector"], sort=False).mean().unstack()


def _tests(rows: pd.DataFrame, names: list[tuple[str, str]], times: int = 1) -> pd.DataFrame:
    """Return each pair's mean difference and its plain p, in a family of `times` as many tests.

    Splits take the corrected t, which with too few seeds gives no p. Independent units take a
    sign-flip test.
    """
    wide = by_unit(rows, "score")
    gaps = pd.DataFrame({pair: wide[pair[0]] - wide[pair[1]] for pair in names}, wide.index)
    weighted = gaps * _weights(gaps)
    if kind_of(rows) is Kind.SPLITS:
        tests = [corrected_t(gaps[pair]) for pair in names]
        p = np.array([test.p if test.n >= MIN_SEEDS else math.nan for test in tests])
    else:
        flips = max(FLIPS, FLIPS_A_PAIR * len(names) * times)
        p = sign_flip_test(weighted.fillna(0).to_numpy(float), flips)
    found = pd.DataFrame(names, columns=["selector", "rival"])
    return found.assign(difference=weighted.sum(min_count=1).to_numpy(float), p=p)


def _verdicts(tests: pd.DataFrame, metric: Measure) -> pd.DataFrame:
    """Adjust a family of tests by Holm's method, and give each its verdict."""
    p = holm(tests["p"])
    sides = ["better" if is_better(gap, metric) else "worse" for gap in tests["difference"]]
    verdicts = np.where(p < ALPHA, sides, "undecided")
    return tests.assign(p=p, verdict=verdicts, comparisons=len(tests))


def _from_both_sides(verdicts: pd.DataFrame) -> pd.DataFrame:
    mirrored = verdicts.assign(
        selector=verdicts["rival"],
        rival=verdicts["selector"],
        difference=0 - verdicts["difference"],
        verdict=verdicts["verdict"].replace({"better": "worse", "worse": "better"}),
    )
    return pd.concat([verdicts, mirrored]).sort_index(kind="stable", ignore_index=True)


def _as_splits(scores: pd.DataFrame) -> pd.DataFrame:
    """Give a real track's rows the cells of splits, with the same number for a column in each."""
    from featforge.problems.designs import suite

    named = {
        problem.name: problem
        for place in scores[list(Place._fields)].drop_duplicates().itertuples()
        for problem in suite(place.suite, place.track, draw=place.draw)
    }
    # Each split shuffles its table's columns anew.
    columns = [
        " ".join(map(str, named[name].origins[[*map(int, chosen.split())]])) if chosen else ""
        for name, chosen in zip(scores["problem"], _text(scores, "columns"), strict=True)
    ]
    return scores.assign(dataset=scores["table"], variant="original", columns=columns)


def _stability(rows: pd.DataFrame) -> float:
    done = rows[(rows["status"] == "ok") & (rows["variant"] == "original")]
    # Rows of format 1, which have no `own_size`, give positions in each seed's own shuffle.
    if done.empty or not {"own_size", "n_columns"} <= set(rows):
        return math.nan
    chosen = [shlex.split(names) for names in done["columns"].fillna("")]
    places = {name: n for n, name in enumerate(sorted(set().union(*chosen)))}
    flags = np.zeros((len(chosen), int(done["n_columns"].max())), dtype=bool)
    for row, names in zip(flags, chosen, strict=True):
        row[[places[name] for name in names]] = True
    return stability(flags)


def _means(rows: pd.DataFrame, measure: str) -> pd.Series:
    return by_unit(rows, measure).groupby(level="challenge").mean().mean()


def _places(scores: pd.DataFrame) -> list[tuple[str, str]]:
    return list(dict.fromkeys(zip(_text(scores, "suite"), _text(scores, "track"), strict=True)))


def _competing(scores: pd.DataFrame) -> list[str]:
    return list(scores.loc[scores["role"] != "baseline", "selector"].unique())


def _weights(wide: pd.DataFrame) -> pd.DataFrame:
    """Return weights that sum to 1 in each column, and give each challenge an equal part."""
    shares = wide.notna() / wide.notna().groupby(level="challenge").transform("sum")
    return shares / shares.sum()


def _text(rows: pd.DataFrame, column: str) -> pd.Series:
    """Return a column that some problems lack, with "" for those."""
    cells = rows.get(column, pd.Series("", index=rows.index, name=column))
    return cells.astype(object).where(cells.notna(), "")
