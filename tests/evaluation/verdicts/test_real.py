"""Leaderboards and all pairs' verdicts, on made-up rows."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from featforge.evaluation.verdicts.comparisons import across, curves, leaderboard, pairs
from featforge.evaluation.verdicts.splits import ranks, verdicts

LEVELS = {"low": 0.5, "twin": 0.5, "high": 0.8, "all_columns": 0.9}


def rows(metric="accuracy", seeds=8):
    index = pd.MultiIndex.from_product(
        [LEVELS, range(seeds), ["original", "gpmvrfc"]], names=["selector", "seed", "variant"]
    )
    table = index.to_frame(index=False)
    return table.assign(
        accuracy=table.selector.map(LEVELS) + np.random.default_rng(0).normal(0, 0.03, len(table)),
        role=np.where(table.selector == "all_columns", "baseline", "user"),
        **dict.fromkeys(["surplus", "surplus_random", "recovery", "recovery_random"], 0.0),
        created_share_random=0.0,
        dataset="table",
        metric=metric,
        status="ok",
        accuracy_constant=0.4,
        n_selected=3,
        seconds=1.0,
    )


def test_variants_are_averaged_within_a_seed_and_the_t_is_corrected():
    means = rows().pivot_table("accuracy", "seed", "selector")
    inflation = np.sqrt(1 + 8 * 3 / 7)
    low, high = stats.t.interval(0.95, 7, means.high.mean(), stats.sem(means.high) * inflation)
    assert leaderboard(rows()).loc["high", ["low", "high"]].tolist() == pytest.approx([low, high])
    t = stats.ttest_rel(means.low, means.twin).statistic / inflation
    found = pairs(rows()).set_index(["selector", "rival"]).loc["low", "twin"]
    # Holm leaves the largest p as it is.
    assert found.p == pytest.approx(2 * stats.t.sf(abs(t), 7))
    assert (found.verdict, found.difference) == (
        "undecided",
        pytest.approx((means.low - means.twin).mean()),
    )


@pytest.mark.parametrize(("metric", "verdict", "rank"), [("r2", "better", 1), ("rmse", "worse", 3)])
def test_the_metric_gives_the_direction(metric, verdict, rank):
    table = rows(metric)
    board = leaderboard(table)
    assert (board.index[rank - 1], board.index[-1]) == ("high", "all_columns")
    assert board["rank"].tolist() == [1, 2, 3, pd.NA]
    found = pairs(table).set_index(["selector", "rival"])
    assert len(found) == 6 and found.difference["high", "low"] > 0
    assert found.verdict["high", "low"] == verdict
    assert {found.verdict["low", "high"], verdict} == {"better", "worse"}

    one = table.query("variant == 'original' and role == 'user'")
    assert verdicts(one, "low", metric=metric).set_index("selector").verdict["high"] == verdict
    assert ranks(one, "accuracy", {"table": 3 / 7}, {"table": metric}).at["table", "high"] == rank


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("r2", 1), ("rmse", -1)])
def test_failing_on_the_hardest_seed_does_not_help(metric, sign):
    table = rows(metric)
    hard = (table.selector == "high") & (table.seed == 0)
    table.loc[hard, "accuracy"] = {"accuracy": 0.1, "r2": -3, "rmse": 5}[metric]
    table.loc[table.seed.eq(0) & table.selector.eq("low"), "accuracy"] = table.accuracy[hard].min()
    failed = table.assign(
        status=table.status.mask(hard, "error"), accuracy=table.accuracy.mask(hard)
    )
    before, after = leaderboard(table).loc["high"], leaderboard(failed).loc["high"]
    assert sign * after.score <= sign * before.score
    assert (before.failed, after.failed) == (0, 2)


def test_an_interval_ends_where_the_metric_does():
    table = rows(seeds=2).assign(accuracy=lambda rows: 1 - 0.4 * rows.seed)
    assert leaderboard(table).loc["high", ["low", "high"]].tolist() == [0, 1]
    assert set(verdicts(table.query("variant == 'original'"), "low").high) == {1}


def test_few_seeds_or_one_selector_decide_nothing():
    assert set(pairs(rows(seeds=4)).verdict) == {"undecided"}
    assert pairs(rows().query("selector == 'high'")).empty


def sweep(tables=8, metric="accuracy"):
    """Rows at k = 2 and 1. `high` always takes the same columns, and the others take turns."""
    levels = [LEVELS, [f"t{n}" for n in range(tables)], range(6), [2, 1]]
    index = pd.MultiIndex.from_product(levels, names=["selector", "dataset", "seed", "k"])
    table = index.to_frame(index=False)
    names = ["petal width", "it's", "c", "d", "e", "f"] * 2
    first = table.seed.where(table.selector != "high", 0)
    noise = np.random.default_rng(0).normal(0, 0.03, len(table))
    return table.assign(
        accuracy=table.selector.map(LEVELS) - 0.1 / table.k + noise,
        columns=[shlex.join(names[n : n + k]) for n, k in zip(first, table.k, strict=True)],
        role=np.where(table.selector == "all_columns", "baseline", "user"),
        variant="original",
        metric=metric,
        status="ok",
        accuracy_constant=0.3,
        n_columns=6,
        own_size=False,
        n_selected=table.k,
        seconds=1.0,
    )


def test_a_curve_has_an_interval_and_a_stability_at_each_k():
    scores = sweep(2)
    found = curves(scores)
    assert found.k.tolist() == [1, 2] * 8
    found = found.set_index(["dataset", "selector", "k"])
    own = scores.query("dataset == 't1' and selector == 'high' and k == 2").accuracy
    interval = stats.t.interval(0.95, 5, own.mean(), stats.sem(own) * np.sqrt(1 + 6 * 3 / 7))
    point = found.loc["t1", "high", 2][["score", "low", "high", "size", "stability"]]
    assert point.tolist() == pytest.approx([own.mean(), *interval, 2, 1])
    # Selections that share as little as they can have the measure's least value, -1 / (seeds - 1).
    assert found.stability["t0", "low", 1] == pytest.approx(-1 / 5)
    assert curves(scores.drop(columns="own_size")).stability.isna().all()
    assert len(curves(scores.query("k == 1").drop(columns="k"))) == 8


def test_a_failure_lowers_a_curve():
    scores = sweep(1)
    scores.loc[0, ["status", "accuracy", "columns"]] = ["error", np.nan, ""]
    own = scores.query("selector == 'low' and k == 2").accuracy
    assert curves(scores).score[1] == pytest.approx(own.sum() / 6)


def test_tests_across_tables_are_scipys():
    scores = sweep()
    means = scores.pivot_table("accuracy", "dataset", "selector")
    ranks, p, found = across(scores)
    assert (ranks.index[0], ranks.mean_rank["high"], len(ranks)) == ("high", 1, 3)
    assert p == pytest.approx(stats.friedmanchisquare(means.low, means.twin, means.high).pvalue)
    found = found.set_index(["selector", "rival"])
    assert found.p["low", "twin"] == pytest.approx(stats.wilcoxon(means.low, means.twin).pvalue)
    assert found.p["high", "low"] == pytest.approx(3 * 2 / 2**8)
    assert found.verdict["high"].tolist() == ["better", "better"]
    assert across(sweep(metric="rmse")).ranks.index[-1] == "high"
    assert set(across(sweep(3)).pairs.verdict) == {"undecided"}
    assert np.isnan(across(sweep(1)).p)


def test_each_table_weighs_the_same_however_many_sizes_it_has():
    scores = sweep(2).query("dataset == 't0' or k == 1")
    expected = scores.pivot_table("accuracy", "dataset", "selector").high.mean()
    assert leaderboard(scores).score["high"] == pytest.approx(expected)
